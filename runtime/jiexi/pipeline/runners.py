"""What runs each kind of stage."""

from collections.abc import Callable, Mapping
from typing import Any, Protocol

import numpy as np

from jiexi.bundle.stages import (
    BilstmStage,
    CascadeStage,
    JoinerStage,
    NamesStage,
    ParserStage,
    Stage,
    StageConfig,
    WindowStage,
)
from jiexi.parsing.parser import parser_for
from jiexi.tagging.bilstm import BilstmSegmenter
from jiexi.tagging.cascade import CascadeSegmenter
from jiexi.tagging.joining import Joiner
from jiexi.tagging.names import NameScorer
from jiexi.tagging.scores import Scores
from jiexi.tagging.window import WindowSegmenter, WindowTagger
from jiexi.text.batch import Batch

# By the stage's type, then by task. A relations stage is not part of a pipeline, and
# RelationClassifier runs it.
RUNNERS: dict[type[StageConfig], dict[str, Callable[[Stage], Any]]] = {
    WindowStage: {"cut": WindowSegmenter, "tag": WindowTagger, "entities": WindowSegmenter},
    BilstmStage: {"cut": BilstmSegmenter, "entities": BilstmSegmenter},
    NamesStage: {"entities": NameScorer},
    CascadeStage: {"cut": CascadeSegmenter},
    JoinerStage: {"join": lambda stage: Joiner(stage.arrays, stage.config.tags)},
    ParserStage: {"parse": parser_for},
}


class Segmenter(Protocol):
    """What a pipeline asks of whatever runs "cut"."""

    tags: tuple[str, ...]  # empty unless it tags as it segments
    margin: int  # how many blanks keep one text out of the sight of the next
    batch_chars: int
    mixed_script: bool  # whether it learnt where letters join Chinese, as in T恤

    def score(self, batch: Batch, gaps: np.ndarray, *, split: bool = True) -> Scores: ...


def runner(stages: Mapping[str, Stage], task: str) -> Any:
    """Set up the stage of a task."""
    return RUNNERS[type(stages[task].config)][task](stages[task])
