"""The recipe behind `jiexi train --init MODEL`: go on training a bundle on a user's own corpus."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jiexi.bundle.loading import Bundle
from jiexi.document.tagsets import OUTSIDE
from jiexi.errors import InputError
from jiexi_training.corpora.readers import read_corpus
from jiexi_training.fitting.recipe import Recipe, make_recipe

# Small batches, so that a few hundred sentences give enough steps.
_SETTINGS: dict[str, dict[str, Any]] = {
    "window": {"learning_rate": 0.01, "batch_size": 500, "epochs": 10},
    "joint": {"learning_rate": 0.002, "batch_size": 500, "epochs": 10},  # a deeper window network
    "bilstm": {"learning_rate": 0.0005, "batch_size": 500, "epochs": 6},
    "parser": {"learning_rate": 0.0005, "batch_size": 300, "epochs": 10, "clip": 5},
    "relations": {"learning_rate": 0.002, "batch_size": 500, "epochs": 10, "clip": 5},
}


def fine_tuning_recipe(
    model: str, folders: Sequence[Path], name: str, overrides: Sequence[str] = ()
) -> Recipe:
    """Train each stage that the corpus has labels for, and keep the others as they are.

    The corpus is the files named train*. Those named dev* or valid* choose the best epoch;
    without any, the last tenth of the corpus does.
    """
    stages = {task: own.to_json() for task, own in Bundle(model).manifest.stages.items()}
    files = [path for folder in folders for path in sorted(folder.glob("train*"))]
    if not files:
        raise InputError(f"there is no file named train* in {' or '.join(map(str, folders))}")
    dev = [p for p in ("dev*", "valid*") if any(any(folder.glob(p)) for folder in folders)]
    corpora = {
        "train": {"path": "train*", "part": [0, 1 if dev else 0.9]},
        "dev": {"path": dev[0]} if dev else {"path": "train*", "part": [0.9, 1]},
    }
    taught = {"relate"} if "relate" in stages else _taught_tasks(files, stages)
    if not taught & stages.keys():
        raise InputError(f"{files[0]} has none of the labels that {model} learns from")
    plan = {}
    for task, config in stages.items():
        plan[task] = {"kind": config["kind"], "init": model}
        if task in taught:
            joint = config["network"].get("output") == "joint"
            plan[task] |= {"train": ["train"], "dev": "dev", "max_rows": config["n_rows"] + 50_000}
            plan[task] |= {
                "feature_dropout": 0.05,
                **_SETTINGS["joint" if joint else config["kind"]],
            }
    if "relate" in plan:
        plan["relate"]["network"] = {"freeze_words": False}  # new words have no vectors yet
    table = {"name": name, "description": f"{Path(model).name}, fine-tuned.", "stages": plan}
    return make_recipe({**table, "corpora": corpora, "score_on": ["dev"]}, "--init", overrides)


def _taught_tasks(files: Sequence[Path], stages: dict[str, Any]) -> set[str]:
    examples = [example for path in files for example in read_corpus(path)]
    if any(OUTSIDE in (example.tags or []) for example in examples):
        return {"entities"}
    tagged, parsed = (all(getattr(e, name) for e in examples) for name in ("tags", "heads"))
    if not tagged and stages.get("cut", {}).get("tags"):
        raise InputError(f"this model segments and tags at once, so {files[0]} needs tags")
    return {"cut", *["tag"] * tagged, *["parse"] * parsed}
