"""The values that components exchange."""
