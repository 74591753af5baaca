"""Choose a model's grain, and keep the two grains nested where a dictionary has its say."""

from collections.abc import Mapping

import numpy as np

from jiexi.bundle.stages import COARSE, FINE, Stage
from jiexi.errors import ModelError
from jiexi.text.batch import ranges
from jiexi.text.matches import Matches
from jiexi.text.rules import FORCED


def grains_of(stages: Mapping[str, Stage]) -> tuple[str, ...]:
    """The grains that a model offers, the default first. A model with only one calls it fine."""
    learnt = getattr(stages["cut"].config, "grains", ()) if "cut" in stages else ()
    return (COARSE, FINE) if COARSE in learnt or "join" in stages else (FINE,)


def choose_grain(model: str, stages: Mapping[str, Stage], grain: str | None) -> str:
    if grain not in (None, COARSE, FINE):
        raise ValueError(f"grain must be {COARSE!r} or {FINE!r}, not {grain!r}")
    offered = grains_of(stages)
    if grain and grain not in offered:
        raise ModelError(
            f"the model {model} has no {grain} grain, only the words of its own corpus: "
            "leave the grain out, or use zh or zh-open"
        )
    return grain or offered[0]


def constrain_coarse(
    matches: Matches, gaps: np.ndarray, scores: np.ndarray, veto: np.ndarray
) -> None:
    """Write the winning entries into `gaps`, but let none break a sure coarse word that holds it.

    With the entry 知识, 知识产权 stays whole.
    """
    odds = scores + gaps
    matches.constrain(gaps)
    if np.count_nonzero((odds < veto) & (gaps == FORCED)):
        entries = matches.won()
        sure = odds.take(entries) < veto
        n_boundaries = (odds > 0).cumsum()
        inside = n_boundaries.take(entries[0]) == n_boundaries.take(entries[1] - 1)
        gaps[entries[sure & inside]] = 0
        gaps[entries[:, ~inside]] = FORCED  # two entries may share an end


def dictionary_breaks(matches: Matches | None, n_chars: int) -> np.ndarray:
    """[n]: the gaps that no join may close, at an entry's ends or in a word that must split."""
    breaks = np.zeros(n_chars, bool)
    if matches:
        breaks[matches.won()] = True
        if matches.to_split is not None:
            starts, ends = matches.to_split
            breaks[ranges(starts + 1, ends - starts - 1)[0]] = True
    return breaks
