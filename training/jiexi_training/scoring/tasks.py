"""Each task, with what it learns from and the measure that it is judged by."""

from collections.abc import Mapping
from typing import NamedTuple


class Task(NamedTuple):
    learns_from: str  # what a corpus must have: words, tags, trees, names, keywords or relations
    measures: tuple[str, ...]  # the first that a stage is scored on picks its best epoch

    def measure(self, scores: Mapping[str, float]) -> str:
        return next(name for name in self.measures if name in scores)


TASKS = {
    # A segmenter may tag too, and one whose words are whole names finds names.
    "cut": Task("words", ("name_f1", "tag_f1", "word_f1")),
    "join": Task("tags", ()),  # it is counted, so there is no epoch to pick
    "tag": Task("tags", ("tag_f1",)),
    "parse": Task("trees", ("las", "uas")),
    "entities": Task("names", ("name_f1",)),
    "keywords": Task("keywords", ("keyword_f1",)),
    # Labels with a direction are scored as in SemEval; for others there is only micro_f1.
    "relate": Task("relations", ("macro_f1", "micro_f1")),
}
HEADLINES = frozenset(name for task in TASKS.values() for name in task.measures)
