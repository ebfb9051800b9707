"""Clustering with must-link and cannot-link constraints, some of which may be wrong."""
