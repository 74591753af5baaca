"""The runner of the parser that scores arcs, over graphs that follow a fixed rule."""

from itertools import pairwise

import numpy as np
import pytest

from jiexi.bundle.stages import ParserStage, Stage
from jiexi.parsing.arcs import ArcParser
from jiexi.parsing.projective import LONGEST
from jiexi.text.batch import code_points


def chain(lengths, rows, tags):
    """Each word prefers the next one as its head, and the last itself."""
    assert tags.shape[1] <= LONGEST
    wished = np.minimum(np.arange(tags.shape[1]) + 1, lengths[:, None] - 1)
    return np.eye(tags.shape[1], dtype=np.float32)[wished], tags


def parse(*sentences):
    """One character a word. Gives each sentence's heads and relations."""
    config = ParserStage(
        decoder="arcs",
        n_rows=2,
        network={},
        tags=("X",),
        relations=("nmod", "parataxis"),
        templates=("word",),
        slots=("s0",),
        contextual=True,
        vector_width=0,
    )
    arrays = {"folds": np.zeros((0, 2), int), "keys": np.zeros(0, np.uint32)}
    graphs = {"arcs": chain, "labels": lambda roles, heads: [np.eye(2)[roles]]}
    parser, codes = ArcParser(Stage(config, arrays, graphs)), code_points("".join(sentences))
    starts, firsts = np.arange(len(codes)), np.cumsum([0, *map(len, sentences)])
    heads, labels = parser.parse(codes, starts, starts + 1, 0 * starts, firsts, None)
    pairs = [(head, parser.deprels[label]) for head, label in zip(heads, labels, strict=True)]
    return [pairs[first:end] for first, end in pairwise(firsts)]


@pytest.mark.parametrize("lengths", [[], [1], [3, LONGEST, 1, 40, *[2] * 600, 41]], ids=len)
def test_sentences_of_any_lengths_come_back_in_order(lengths):
    expected = [[*((head, "nmod") for head in range(2, n + 1)), (0, "root")] for n in lengths]
    assert parse(*("字" * n for n in lengths)) == expected


def test_a_sentence_too_long_to_search_is_broken_after_a_pause_and_has_one_root():
    before, long, after = parse("你好", "字" * 99 + "，" + "字" * (LONGEST + 5), "你好")
    assert before == after == [(2, "nmod"), (0, "root")]
    tops = {number: arc for number, arc in enumerate(long, 1) if arc != (number + 1, "nmod")}
    joined = dict.fromkeys([100 + LONGEST, 105 + LONGEST], (100, "parataxis"))
    assert tops == {100: (0, "root"), **joined}
