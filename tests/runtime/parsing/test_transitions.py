from itertools import product

import numpy as np
import pytest

from jiexi.parsing.transitions import SLOTS, ParserStates
from jiexi_training.corpora.examples import is_tree
from jiexi_training.systems.parser.oracle import oracle, projectivise, replay

TREES = [list(h) for n in range(1, 6) for h in product(range(n + 1), repeat=n) if is_tree(h)]


def is_projective(heads):
    arcs = [sorted(arc) for arc in enumerate(heads, 1)]
    return not any(a < c < b < d for a, b in arcs for c, d in arcs)


def test_the_oracle_rebuilds_every_projective_tree():
    trees = list(filter(is_projective, TREES))
    relations = [[i % 3 for i in range(len(heads))] for heads in trees]
    actions = [oracle(heads, own, 3) for heads, own in zip(trees, relations, strict=True)]
    parsers = ParserStates(np.cumsum([0, *map(len, trees)]), 3)
    for step, states in enumerate(parsers.steps()):
        gold = np.array([actions[i][step] for i in parsers.order[: len(states)]])
        assert parsers.choose(np.eye(7)[gold]).tolist() == gold.tolist()
        parsers.apply(gold)
    heads, labels = parsers.arcs()
    assert heads.tolist() == [head for tree in trees for head in tree]
    assert labels.tolist() == ((np.concatenate(relations) + 1) * (heads > 0)).tolist()


def test_projectivising_changes_only_crossing_trees():
    for heads in TREES:
        lifted = projectivise(heads)
        assert is_tree(lifted)
        assert is_projective(lifted)
        assert (lifted == heads) == is_projective(heads)


@pytest.mark.parametrize("values", [[0.0], [np.nan, 1], [-np.inf], [np.inf, -np.inf, 0], range(9)])
def test_any_scores_give_trees(values):
    rng = np.random.default_rng(0)
    firsts = np.cumsum([0, *rng.integers(1, 30, 50)])
    parsers = ParserStates(firsts, 2)
    for states in parsers.steps():
        parsers.apply(parsers.choose(rng.choice(np.float32(values), (len(states), 5))))
    assert all(is_tree(heads.tolist()) for heads in np.split(parsers.arcs()[0], firsts[1:-1]))


def test_features_are_the_papers():
    heads = [2, 4, 4, 0, 4, 4, 6]  # the state before the last action has all but one arc
    words, labels, _ = replay([oracle(heads, range(7), 7)], 7)
    seen = {slot: word for slot, word in zip(SLOTS, words[-1].tolist(), strict=True) if word != -2}
    assert seen == {
        **{"s0": 5, "s1": 3, "s2": -1, "s0.r1": 6},
        **{"s1.l1": 1, "s1.l2": 2, "s1.ll": 0, "s1.r1": 4},
    }
    assert labels[-1].tolist() == np.maximum(words[-1, 6:] + 1, 0).tolist()
