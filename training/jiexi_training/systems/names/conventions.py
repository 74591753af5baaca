"""Let corpora that disagree on what is a name teach one convention.

CLUENER, for one, leaves most countries unmarked. A model that learnt from it as it is would find
美国 in one sentence and not in the next.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from jiexi_training.systems.names.lessons import DERIVED, Lesson, Targets, overlaps

_LEAST_COUNT, _LEAST_SHARE = 3, 0.8


class Strings:
    """Strings of two characters or more, to be looked for in texts."""

    def __init__(self, strings: Iterable[str]) -> None:
        self._by_start = defaultdict[str, list[str]](list)
        for string in sorted(strings, key=len, reverse=True):
            self._by_start[string[:2]].append(string)

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        """The longest that starts at each place."""
        for start in range(len(text)):
            for string in self._by_start.get(text[start : start + 2], ()):
                if text.startswith(string, start):
                    yield start, start + len(string)
                    break


def usual_names(lessons: Sequence[Lesson]) -> Strings:
    """The strings that nearly always lie in a name, and have often been one."""
    counts = Counter(
        own.text[start:end]
        for own in lessons
        for start, end, label in own.names
        if label not in DERIVED and end - start > 1
    )
    common = Strings(name for name, count in counts.items() if count >= _LEAST_COUNT)
    seen, marked = Counter[str](), Counter[str]()
    for own in lessons:
        for start, end in common.spans(own.text):
            seen[own.text[start:end]] += 1
            marked[own.text[start:end]] += overlaps(start, end, own.names)
    return Strings(name for name, count in seen.items() if marked[name] >= _LEAST_SHARE * count)


def excused(lesson: Lesson, usual: Strings, targets: Targets) -> Lesson:
    """The lesson, which now says nothing of the usual names that it leaves unmarked."""
    own = list(lesson.targets)
    for start, end in usual.spans(lesson.text):
        if not overlaps(start, end, lesson.names):
            own[start:end] = targets.anything * (end - start)
    return lesson._replace(targets="".join(own))
