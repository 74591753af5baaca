from itertools import product

import numpy as np
import pytest

from jiexi.parsing.projective import LONGEST, best_trees
from jiexi_training.corpora.examples import is_tree


def is_projective_tree(heads):
    """For heads that count from 0, with a root as its own."""
    numbers = [0 if head == word else head + 1 for word, head in enumerate(heads)]
    arcs = [sorted(arc) for arc in enumerate(numbers, 1)]
    return is_tree(numbers) and not any(a < c < b < d for a, b in arcs for c, d in arcs)


ASSIGNMENTS = {n: np.array(list(product(range(n), repeat=n))) for n in range(1, 6)}
TREES = {n: own[list(map(is_projective_tree, own.tolist()))] for n, own in ASSIGNMENTS.items()}


def padded(scores, lengths):
    """As a network gives them: no word prefers padding."""
    return np.where(np.arange(scores.shape[2]) < lengths[:, None, None], scores, -1e4)


def test_no_projective_tree_scores_higher():
    rng = np.random.default_rng(0)
    lengths = rng.integers(1, 6, 500)
    scores = padded(rng.integers(-200, 200, (500, 6, 6)) / np.float32(64), lengths)
    for own, heads, n in zip(scores, best_trees(scores, lengths), lengths, strict=True):
        assert is_projective_tree(heads[:n].tolist())
        assert own[np.arange(n), heads[:n]].sum() == own[np.arange(n), TREES[n]].sum(1).max()


@pytest.mark.parametrize("n", ASSIGNMENTS)
def test_the_best_heads_are_kept_exactly_when_they_make_a_projective_tree(n):
    wished = ASSIGNMENTS[n]
    found = best_trees(np.eye(n, dtype=np.float32)[wished], np.full(len(wished), n))
    assert wished[(found == wished).all(1)].tolist() == TREES[n].tolist()


@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize("values", [[0.0], [np.nan, 1], [-np.inf], [np.inf, -1e30, 0], range(99)])
def test_any_scores_give_trees(values):
    rng = np.random.default_rng(0)
    lengths = np.array([LONGEST, *rng.integers(1, 30, 9)])
    scores = rng.choice(np.float32(values), (10, LONGEST, LONGEST))
    for heads, n in zip(best_trees(scores, lengths), lengths, strict=True):
        assert is_projective_tree(heads[:n].tolist())
