"""Read the recipe in a checkpoint of format 1, where every kind of stage stored the same keys."""

from typing import Any

from jiexi_training.systems.table import SYSTEMS

_CONSTANTS = {"decay": True, "encoder_learning_rate": 2e-5}  # these were keys


def migrate_recipe(table: dict[str, Any]) -> dict[str, Any]:
    """The recipe with only those keys that apply to each stage."""
    stages = {}
    for task, stage in table["stages"].items():
        settings = SYSTEMS[stage["kind"]].settings
        idle = settings.idle_keys(task)
        kept = {k: v for k, v in stage.items() if k in settings.model_fields and k not in idle}
        kept["network"] = {k: v for k, v in stage["network"].items() if f"network.{k}" not in idle}
        if stage["optimizer"] == "sgd":
            del kept["optimizer"]
        stages[task] = kept
    return {**table, "stages": stages}


def retired_options(stage: dict[str, Any]) -> list[str]:
    """The keys that a stored stage sets to something that training no longer does."""
    changed = [key for key, value in _CONSTANTS.items() if stage.get(key, value) != value]
    return changed + ["optimizer"] * (stage["optimizer"] == "sgd")
