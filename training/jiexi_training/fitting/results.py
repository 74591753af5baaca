"""What a training run has come to."""

import os
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True, kw_only=True)
class Progress:
    """One stage's state, saved after each epoch. Format 1 has only `epoch` and `best`."""

    epoch: int = 0  # how many are done
    best: float = -1.0  # the best score on the dev data
    measure: str = "score"
    start: float | None = None  # the score before the first epoch
    digests: dict[str, str] = field(default_factory=dict, repr=False)  # of all that it reads

    @property
    def learnt(self) -> bool:
        """Whether any epoch did better on the dev data than the stage did at its start."""
        return self.best > (self.start or 0.0)


@dataclass(frozen=True)
class Run:
    """What `jiexi_training.train` returns. It can stand for its folder wherever a path is due.

    Attributes:
        folder: The checkpoint.
        stages: By task, how each trained stage did on the dev data: its `measure`, its score at
            the `start`, and its `best`. Stages that were only copied are left out.
        was_finished: Whether the folder held the whole run already, so that nothing was done.
    """

    folder: Path
    stages: dict[str, Progress]
    was_finished: bool = False

    @property
    def learnt(self) -> bool:
        """Whether any stage did better on the dev data than it did at its start."""
        return any(stage.learnt for stage in self.stages.values())

    def __fspath__(self) -> str:
        return os.fspath(self.folder)
