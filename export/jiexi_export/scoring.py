"""Score a new bundle, and refuse one that quantization has harmed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch

from jiexi.bundle.hardware import Hardware
from jiexi.bundle.loading import Bundle
from jiexi.bundle.manifest import Manifest
from jiexi.errors import ModelError
from jiexi_export.graphs.verify import ExportError
from jiexi_training.corpora.data import Data
from jiexi_training.scoring.evaluation import score_corpus
from jiexi_training.systems.model import Model

_GUARDED = ("word_f1", "tag_f1", "uas", "las", "name_f1", "keyword_f1", "micro_f1")
_MAX_DROP = 1.0  # in points
_CHANCE_SENTENCES = 3  # rounding turns a few close calls, which weigh more in a small corpus


@dataclass(frozen=True)
class Trial:
    """The corpora that a bundle is scored on."""

    data: Data
    names: Sequence[str]
    all_tasks: bool  # if not, a corpus for a task that was left out is skipped


def scored(
    manifest: Manifest,
    folder: Path,
    trial: Trial,
    in_floats: Mapping[str, Model] | None,
    max_drop: float | None,
) -> Manifest:
    """The manifest with the folder's scores, and those of the networks before quantization.

    PyTorch is slow, so each measure is compared on the first corpus that has it.
    """
    stages = Bundle(folder).stages(Hardware(threads=torch.get_num_threads()))
    scores, float_scores = {}, {}
    unchecked = set(_GUARDED)
    for name in trial.names:
        try:
            scores[name] = score_corpus(stages, trial.data, name)
        except ModelError:
            if trial.all_tasks:
                raise
            continue
        if in_floats and unchecked & scores[name].keys():
            unchecked -= scores[name].keys()
            in_torch = {task: model.stage() for task, model in in_floats.items()}
            float_scores[name] = score_corpus(in_torch, trial.data, name)
            usual = max(_MAX_DROP, 100 * _CHANCE_SENTENCES / trial.data.size(name))
            limit = usual if max_drop is None else max_drop
            _check_drop(name, float_scores[name], scores[name], limit)
    return replace(manifest, scores=scores, float_scores=float_scores)


def _check_drop(
    corpus: str, before: Mapping[str, float], after: Mapping[str, float], limit: float
) -> None:
    for measure in _GUARDED:
        if measure in after and round(before[measure] - after[measure], 2) > limit:
            raise ExportError(
                f"quantization lowers {measure} on {corpus} from {before[measure]} to "
                f"{after[measure]}, and a drop of {limit:.2f} is allowed. No bundle was written. "
                "Export with --float, or accept the loss with --max-drop"
            )
