"""A portable graph's input: its code points, their shapes, and the constraint on each gap."""

from typing import NamedTuple

import numpy as np

from jiexi.text import shapes as s
from jiexi.text.rules import pair_table
from jiexi_export.portable.values import Value

SEPARATOR = len(s.TABLE)  # one past the last code point; a run of these stands between two texts
# The caller adds one of these to a code point, to constrain the gap before it.
FORCE, FORBID, PREFER = (number << 24 for number in (1, 2, 3))

# A constraint is added to a gap's log-odds. Each of these outweighs the model and those before it.
_UNIT = 256.0
_PREFERENCE, _RULE, _CALLER, _WHITESPACE = 1, 4, 16, 64
_BLANK = ord("\n")


class Text(NamedTuple):
    """Each array has the n items of the input, and then one for a blank that ends the last word."""

    codes: Value
    shapes: Value
    gaps: Value  # float32: the constraint on a boundary before each character

    def padded(self, n_blanks: int) -> Value:
        """The codes with this many more blanks on either side."""
        blanks = self.codes.builder.constant([_BLANK] * n_blanks, np.int32)
        return self.codes.builder.concatenate([blanks, self.codes, blanks])


def read_input(given: Value, *, mixed_script: bool) -> Text:
    """Any int32 is accepted, so that no input can make the graph read outside a table."""
    graph = given.builder
    given = graph.concatenate([given, graph.constant([_BLANK], np.int32)])
    codes = (given & FORCE - 1).minimum(SEPARATOR)
    table = graph.concatenate([graph.paged(s.TABLE), graph.constant([s.SPACE], np.uint8)])
    shapes = table.take(codes).astype(np.int32)
    wishes = graph.constant(_UNIT * np.array([0, _CALLER, -_CALLER, _PREFERENCE]), np.float32)
    return Text(codes, shapes, _rules(shapes, mixed_script) + wishes.take(given >> 24 & 3))


def _rules(shapes: Value, mixed_script: bool) -> Value:
    """`rules.constraints`, but for its patterns."""
    graph = shapes.builder
    table = (np.sign(pair_table(mixed_script)) * _RULE).astype(np.int8).reshape(256, 256)
    table[s.SPACE] = table[:, s.SPACE] = _WHITESPACE
    pairs = graph.paged(table).astype(np.float32) * _UNIT
    lefts = graph.concatenate([graph.constant([s.SPACE], np.int32), shapes[:-1]])
    gaps = pairs.take((shapes << 8) + lefts)

    # After a run of marks, the rule is that of the character that they extend.
    marks = (shapes > s.EXTENDER - 1).nonzero()
    before = lefts.take(marks)
    bases = before.take((before < s.EXTENDER).nonzero())
    nexts = marks.take((shapes.take(marks + 1) < s.EXTENDER).nonzero()) + 1
    pair = (shapes.take(nexts) << 8) + bases
    joined = pair.equals(s.PICTURE * 257).both(lefts.take(nexts).equals(s.JOINER))
    forbidden = graph.constant(-_RULE * _UNIT, np.float32)
    through = pairs.take(pair).minimum(_RULE * _UNIT)  # a mark on whitespace is not whitespace
    return gaps.put(nexts, joined.apply("Where", forbidden, through, dtype=np.float32))
