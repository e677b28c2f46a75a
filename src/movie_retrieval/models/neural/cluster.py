"""This process's place among the machines that `TF_CONFIG` names."""

import json
import os


def is_chief() -> bool:
    """Whether this process keeps the run's files. A process on its own does."""
    config = json.loads(os.environ.get("TF_CONFIG") or "{}")
    task = config.get("task", {})
    first = "chief" if "chief" in config.get("cluster", {}) else "worker"
    return bool(task.get("type", first) == first and task.get("index", 0) == 0)


def join() -> None:
    """Meet the other workers, if there are any. Call it before any TensorFlow operation."""
