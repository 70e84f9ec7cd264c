"""Finds the Jsonnet library and the sample that come with the package."""

from pathlib import Path

CONFIGS = "training_configs"


def shipped_configs() -> Path:
    """Returns their folder, which a wheel has inside the package, and a checkout beside it."""
    package = Path(__file__).resolve().parents[1]
    return package / CONFIGS if (package / CONFIGS).is_dir() else package.parent / CONFIGS
