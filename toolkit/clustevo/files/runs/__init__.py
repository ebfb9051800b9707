"""Saved runs: fitted estimators on disk."""
