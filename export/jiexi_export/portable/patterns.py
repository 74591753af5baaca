"""The runtime's patterns, which no graph can run, as data for a caller that has an engine."""

import re
from typing import Any

import numpy as np

from jiexi.text import shapes as s
from jiexi.text.rules import PATTERN_FACTS, PATTERNS

# An escape and a class are kept as they are. What is left of these is a comment or whitespace.
_VERBOSE = re.compile(r"(\\.|\[(?:\\.|[^\]\\])*\])|#.*|\s+", re.ASCII)


def pattern_data() -> dict[str, Any]:
    """The patterns in JavaScript's syntax, and the shapes that they read, one character a shape."""
    patterns = {name: _for_javascript(pattern) for name, pattern in PATTERNS.items()}
    patterns["nameEnd"] = patterns["nameEnd"].replace("0", r"\d")  # it reads digits made zeros
    facts = PATTERN_FACTS | {"letters": s.LETTERS, "digits": s.DIGITS}
    facts |= {"han": bytes([s.HAN]), "extender": bytes([s.EXTENDER])}
    firsts = np.flatnonzero(np.diff(s.TABLE, prepend=0))
    return {
        **patterns,
        **{name: v.decode("latin-1") if isinstance(v, bytes) else v for name, v in facts.items()},
        "runLengths": np.diff(firsts, append=len(s.TABLE)).tolist(),
        "runShapes": s.TABLE[firsts].tolist(),
    }


def _for_javascript(pattern: re.Pattern[bytes]) -> str:
    source = pattern.pattern.decode("latin-1")
    if pattern.flags & re.VERBOSE:
        source = _VERBOSE.sub(lambda found: found[1] or "", source)
    return re.sub(r"\(\?P=(\w+)\)", r"\\k<\1>", source).replace("(?P<", "(?<")
