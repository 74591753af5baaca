"""Let corpora that disagree on what is a name teach one convention.

CLUENER, for one, leaves most countries unmarked. A model that learnt from it as it is would find
美国 in one sentence and not in the next.
"""

import re
from collections import Counter
from collections.abc import Sequence

from jiexi_training.systems.names.lessons import DERIVED, Lesson, Targets, overlaps

_LEAST_COUNT, _LEAST_SHARE = 3, 0.8


def usual_names(lessons: Sequence[Lesson]) -> re.Pattern[str]:
    """Matches the strings that nearly always lie in a name, and have often been one."""
    counts = Counter(
        own.text[start:end]
        for own in lessons
        for start, end, label in own.names
        if label not in DERIVED and end - start > 1
    )
    common = _any_of([name for name, count in counts.items() if count >= _LEAST_COUNT])
    seen, marked = Counter[str](), Counter[str]()
    for own in lessons:
        for match in common.finditer(own.text):
            seen[match[0]] += 1
            marked[match[0]] += overlaps(*match.span(), own.names)
    return _any_of([name for name, count in seen.items() if marked[name] >= _LEAST_SHARE * count])


def excused(lesson: Lesson, usual: re.Pattern[str], targets: Targets) -> Lesson:
    """The lesson, which now says nothing of the usual names that it leaves unmarked."""
    own = list(lesson.targets)
    for start, end in map(re.Match.span, usual.finditer(lesson.text)):
        if not overlaps(start, end, lesson.names):
            own[start:end] = targets.anything * (end - start)
    return lesson._replace(targets="".join(own))


def _any_of(strings: list[str]) -> re.Pattern[str]:
    longest_first = sorted(strings, key=len, reverse=True)
    return re.compile("|".join(map(re.escape, longest_first)) or "(?!)")
