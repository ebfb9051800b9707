"""The clustering methods, composed from components."""
