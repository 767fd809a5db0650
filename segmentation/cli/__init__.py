"""The command line."""

from segmentation.cli.commands import main

__all__ = ["main"]
