"""Tells PyInstaller, through an entry point, where the hook that bundles jiexi's data is."""

from pathlib import Path


def hook_dirs() -> list[str]:
    return [str(Path(__file__).parent)]
