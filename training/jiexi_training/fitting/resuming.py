"""How far each stage of a run has come, and whether it may go on from there."""

from pathlib import Path

from jiexi.bundle.loading import Bundle
from jiexi.errors import InputError
from jiexi_training.corpora.data import Data
from jiexi_training.fitting.checkpoint import INDEX, Checkpoint
from jiexi_training.fitting.digests import bundle_digest
from jiexi_training.fitting.results import Progress
from jiexi_training.systems.settings import StageSettings


def saved_progress(folder: Path) -> dict[str, Progress]:
    """For each stage that has finished an epoch in this folder."""
    if not (folder / INDEX).exists():
        return {}
    checkpoint = Checkpoint(folder)
    saved = ((task, checkpoint.load(task, "latest")) for task in checkpoint.recipe.stages)
    return {task: Progress(**latest[1]) for task, latest in saved if latest}


def input_digests(stage: StageSettings, data: Data) -> dict[str, str]:
    """The content of a stage's corpora and starting model, by the words that name each."""
    names = [*stage.corpora(), *stage.dev_corpora()]
    digests = {f"the corpus {name}": data.digest(name) for name in names}
    if stage.init:
        digests[f"the model {stage.init}"] = bundle_digest(Bundle(stage.init))
    return digests


def check_same_inputs(folder: Path, task: str, saved: Progress, digests: dict[str, str]) -> None:
    for name, digest in digests.items():
        if saved.digests.get(name, digest) != digest:
            raise InputError(
                f"{name} has changed since the {task} stage in {folder} was trained: "
                f"choose another folder, or delete its {task}.* files"
            )
