"""The folder for all that can be computed again."""

import os
from pathlib import Path

import platformdirs


def cache_directory() -> Path:
    """Returns `$CLAR_CACHE`, or else the user's cache folder. It may be absent, or read-only."""
    return Path(os.environ.get("CLAR_CACHE") or platformdirs.user_cache_dir("clar_allennlp"))
