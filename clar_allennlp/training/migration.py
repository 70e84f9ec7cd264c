"""Lets a run that version 0.1.0 began go on, although its config names parts that are gone."""

import logging
from pathlib import Path
from typing import Any

logger = logging.getLogger(__name__)


def drop_self_training(config: dict[str, Any], run: Path) -> bool:
    """
    Takes self-training and its unlabelled files out of a config, in place.

    # Returns

    Whether there were unlabelled files. Their words may be in the run's vocabulary, so the config
    then reads that from the run's folder, and doesn't build it again.
    """
    callbacks = config.get("trainer", {}).get("callbacks") or []
    for place, callback in enumerate(callbacks):
        if isinstance(callback, dict) and callback.get("type") == "self_training":
            # A checkpoint knows callbacks by position, and this one ignores the state it is given.
            callbacks[place] = {"type": "exact_recovery"}
    for option in "first_epochs", "factors":
        streams = config.get("data_loader", {}).get(option) or {}
        for stream in [stream for stream in streams if stream.endswith(":unlabelled")]:
            del streams[stream]
    data: Any = config.get("train_data_path")
    dropped = []
    for language, entries in data.items() if isinstance(data, dict) else []:
        data[language] = []
        for entry in entries if isinstance(entries, list) else [entries]:
            if isinstance(entry, dict) and entry.pop("unlabelled", False):
                dropped.append(entry["path"])
            else:
                data[language].append(entry)
    if dropped:
        logger.warning("Self-training is gone, so the run goes on without %s.", ", ".join(dropped))
        config["vocabulary"] = {"type": "from_files", "directory": str(run / "vocabulary")}
    return bool(dropped)
