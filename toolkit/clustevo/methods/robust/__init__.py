"""Robust clustering: the partition that survives perturbation."""
