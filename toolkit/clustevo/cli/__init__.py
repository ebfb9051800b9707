"""The `clustevo` command."""

from clustevo.cli.group import main

__all__ = ["main"]
