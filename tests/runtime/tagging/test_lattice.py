"""The decoder and the likelihood against brute force, for every way of scoring a path."""

from itertools import pairwise, product

import numpy as np
import pytest
import torch

from jiexi.tagging import lattice
from jiexi.tagging.lattice import B, E, M, S
from jiexi_training.systems.tagging.crf import log_partition, path_score
from jiexi_training.systems.tagging.heads import ChainHead, MfmHead, TlpHead

N_TAGS = 3


def analyses(length):
    """Every way to cut and tag a lane, as (position, tag) for each character."""
    for inner in product([False, True], repeat=length - 1):
        edges = [0, *(i + 1 for i, cut in enumerate(inner) if cut), length]
        for tags in product(range(N_TAGS), repeat=len(edges) - 1):
            shapes = [[S] if b - a == 1 else [B, *[M] * (b - a - 2), E] for a, b in pairwise(edges)]
            yield [(z, tag) for shape, tag in zip(shapes, tags, strict=True) for z in shape]


def states(analysis):
    return np.array([z * N_TAGS + tag for z, tag in analysis])


def by_definition(kind, head, hidden, shared, analysis):
    """A path's score as each model defines it, without the lattice."""
    output = head.output(hidden)
    labels = [
        4 * t + z if kind == "chain" else {M: 0, B: 1, E: 2 + 2 * t, S: 3 + 2 * t}[z]
        for z, t in analysis
    ]
    if kind in ("chain", "crf"):
        steps = sum(head.transitions[a + 1, b] for a, b in pairwise([-1, *labels]))
        return steps + sum(output[i, label] for i, label in enumerate(labels))
    total = sum(shared[a + 1, b] for a, b in pairwise([-1, *(z for z, _ in analysis)]))
    words = [(i, tag) for i, (z, tag) in enumerate(analysis) if z in (E, S)]
    if kind == "mfm":
        total += sum(head.transitions[a + 1, b] for a, b in pairwise([-1, *(t for _, t in words)]))
        return total + sum(output[i, label] for i, label in enumerate(labels))
    total += sum(head.position(hidden)[i, z] for i, (z, _) in enumerate(analysis))
    given_word, given_next = output.softmax(1), head.transitions.softmax(0)
    for (i, tag), (_, following) in pairwise(words):
        joint = given_next[:, following] * given_word[i]
        total += (joint[tag] / joint.sum()).log()
    return total + given_word[words[-1]].log()


@pytest.mark.parametrize("kind", ["chain", "crf", "mfm", "tlp"])
@pytest.mark.parametrize("length", [1, 2, 4])
def test_heads(kind, length):
    torch.manual_seed(length)
    makers = {"mfm": MfmHead, "tlp": TlpHead}
    head = (
        makers[kind](5, N_TAGS)
        if kind in makers
        else ChainHead(5, N_TAGS, tag_inside=kind == "chain")
    )
    torch.nn.init.normal_(head.transitions)
    hidden, shared = torch.randn(length, 5, requires_grad=True), torch.randn(5, 4)
    scores, transitions = head(hidden[None], shared)
    every = list(analyses(length))
    expected = torch.stack([by_definition(kind, head, hidden, shared, a) for a in every])
    lengths, best = np.array([length]), states(every[expected.argmax()])

    arrays = scores[0].detach().numpy(), transitions.detach().numpy()
    assert lattice.best_path(*arrays, np.array([0, length])).tolist() == best.tolist()
    loss = log_partition(scores[0], transitions, lengths) - path_score(
        scores[0], transitions, best, lengths
    )
    wanted = expected.logsumexp(0) - expected.max()
    torch.testing.assert_close(loss, wanted, atol=1e-4, rtol=1e-4)
    inputs = [hidden, head.output.weight] + [head.transitions] * (length > 1)
    gradients = torch.autograd.grad(loss, inputs), torch.autograd.grad(wanted, inputs)
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_many_lanes_under_constraints(seed):
    rng = np.random.default_rng(seed)
    firsts = np.cumsum([0, *rng.integers(1, 5, 12)])
    transitions = rng.normal(size=(4 * N_TAGS + 1, 4 * N_TAGS)).astype(np.float32)
    scores = rng.normal(size=(firsts[-1], 4 * N_TAGS)).astype(np.float32)
    gaps = rng.choice(np.array([0, 0, 1.5, np.inf, -np.inf], np.float32), firsts[-1])
    gaps[firsts[:-1]] = np.inf
    path = lattice.best_path(lattice.constrain(scores, gaps), transitions, firsts)
    total = 0
    for a, b in pairwise(firsts):
        paths = np.array([states(analysis) for analysis in analyses(b - a)])
        before = np.hstack([np.full((len(paths), 1), -1), paths[:, :-1]])
        free = (scores[np.arange(a, b), paths] + transitions[before, paths]).sum(1)
        begins = paths >= B * N_TAGS
        allowed = ~np.where(begins, gaps[a:b] == -np.inf, gaps[a:b] == np.inf).any(1)
        leaning = (begins * np.where(np.isfinite(gaps[a:b]), gaps[a:b], 0)).sum(1)
        assert path[a:b].tolist() == paths[allowed][(free + leaning)[allowed].argmax()].tolist()
        total += np.logaddexp.reduce(free)
    found = log_partition(torch.tensor(scores), torch.tensor(transitions), np.diff(firsts))
    assert float(found) == pytest.approx(total, rel=1e-4)
