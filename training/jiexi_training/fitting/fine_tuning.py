"""The recipe behind `jiexi train --init MODEL`: go on training a bundle on a user's own corpus."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from jiexi.bundle.loading import Bundle
from jiexi.bundle.stages import StageConfig
from jiexi.document.tagsets import OUTSIDE
from jiexi.errors import InputError
from jiexi_training.corpora.readers import read_corpus
from jiexi_training.fitting.recipe import Recipe, make_recipe
from jiexi_training.systems.table import SYSTEMS


def fine_tuning_recipe(
    model: str, folders: Sequence[Path], name: str, overrides: Sequence[str] = ()
) -> Recipe:
    """Train each stage that the corpus has labels for, and keep the others as they are.

    The corpus is the files named train*. Those named dev* or valid* choose the best epoch;
    without any, the last tenth of the corpus does.
    """
    stages = Bundle(model).manifest.stages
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
    plan: dict[str, dict[str, Any]] = {}
    for task, config in stages.items():
        plan[task] = {"kind": config.kind, "init": model}
        if task in taught:
            plan[task] |= {"train": ["train"], "dev": "dev"}
            plan[task] |= SYSTEMS[config.kind].settings.fine_tuning(config)
    table = {"name": name, "description": f"{Path(model).name}, fine-tuned.", "stages": plan}
    return make_recipe({**table, "corpora": corpora, "score_on": ["dev"]}, "--init", overrides)


def _taught_tasks(files: Sequence[Path], stages: Mapping[str, StageConfig]) -> set[str]:
    examples = [example for path in files for example in read_corpus(path)]
    if any(OUTSIDE in (example.tags or []) for example in examples):
        return {"entities"}
    tagged, parsed = (all(getattr(e, name) for e in examples) for name in ("tags", "heads"))
    if not tagged and "cut" in stages and stages["cut"].tags:
        raise InputError(f"this model segments and tags at once, so {files[0]} needs tags")
    return {"cut", *["tag"] * tagged, *["parse"] * parsed}
