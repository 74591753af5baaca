"""Viterbi decoding over the lattice of word boundaries and tags, many lanes at a time.

A character's state is (whether it begins a word, whether it ends one, the word's tag), numbered
`(2 * begins + ends) * n_tags + tag`, so that its position runs M, E, B, S. Segmentation alone is
the lattice with one tag.
"""

import numpy as np

M, E, B, S = range(4)

_STEP_FLOATS = 1 << 18  # lanes are decoded in groups whose step stays in the cache


def legal_transitions(n_tags: int) -> np.ndarray:
    """[n_states + 1, n_states] bool: which state may follow which. The last row is the start."""
    positions, tags = np.divmod(np.arange(4 * n_tags), n_tags)
    begins, ends = positions >= B, positions % 2 == 1
    inside = ~ends[:, None] & ~begins & (tags[:, None] == tags)
    return np.vstack([(ends[:, None] & begins) | inside, begins])


def constrain(scores: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    """Add the constraint on the gap before each character to its [n, n_states] scores.

    The disfavoured side is lowered, and the other never raised, so that infinities cannot cancel.
    """
    penalties = np.minimum(gaps[:, None] * np.array([-1, 1], np.float32), 0)  # [n, begins]
    by_begins = scores.reshape(len(scores), 2, scores.shape[1] // 2)
    return (by_begins + penalties[:, :, None]).reshape(scores.shape)


def best_path(scores: np.ndarray, transitions: np.ndarray, firsts: np.ndarray) -> np.ndarray:
    """The [n] states of the best legal path through each lane.

    scores: [n, n_states]. transitions: [n_states + 1, n_states], the last row for a lane's start;
    illegal ones are ignored. firsts: where each lane starts, then n.
    """
    n_tags = scores.shape[1] // 4
    transitions = np.where(legal_transitions(n_tags), transitions, -np.inf).astype(np.float32)
    lengths = firsts[1:] - firsts[:-1]
    order = np.argsort(-lengths, kind="stable")[: np.count_nonzero(lengths)]
    path = np.empty(len(scores), np.intp)
    size = max(_STEP_FLOATS // (2 * n_tags) ** 2, 16)
    for group in range(0, len(order), size):
        lanes = order[group : group + size]
        # The longest lane is first, so those still running at a step are always a prefix.
        n_running = np.searchsorted(-lengths[lanes], -np.arange(lengths[lanes[0]])).tolist()
        starts = firsts[lanes]
        places = [starts[:n] + step for step, n in enumerate(n_running)]
        _trace_back(_forward(scores, transitions, places), transitions, places, path)
    return path


def _forward(
    scores: np.ndarray, transitions: np.ndarray, places: list[np.ndarray]
) -> list[np.ndarray]:
    """For each step, [n_states, n_lanes]: the best score of a path that ends in each state.

    The step is factored: tags meet each other only between words, and inside one a tag persists.
    """
    n_tags = scores.shape[1] // 4
    blocks = transitions[:-1].reshape(2, 2, n_tags, 2, 2, n_tags)
    between = np.ascontiguousarray(blocks[:, 1, :, 1]).reshape(2, n_tags, 2 * n_tags, 1)
    within = np.einsum("atet->aet", blocks[:, 0, :, 0])[..., None]  # [began, ends, tag, 1]
    best = [np.add(scores.take(places[0], axis=0).T, transitions[-1][:, None], order="C")]
    for here in places[1:]:
        n_lanes = len(here)
        last = best[-1].reshape(2, 2, n_tags, -1)[..., :n_lanes]  # [began, ended, tag, lane]
        step = np.empty((2, 2 * n_tags, n_lanes), np.float32)  # [begins, ends and tag, lane]
        inside = (last[:, :1] + within).reshape(2, 2 * n_tags, n_lanes)
        np.maximum(inside[0], inside[1], out=step[0])
        across = (last[:, 1, :, None] + between).reshape(2 * n_tags, 2 * n_tags, n_lanes)
        np.maximum.reduce(across, axis=0, out=step[1])
        flat = step.reshape(-1, n_lanes)
        flat += scores.take(here, axis=0).T
        best.append(flat)
    return best


def _trace_back(
    best: list[np.ndarray], transitions: np.ndarray, places: list[np.ndarray], path: np.ndarray
) -> None:
    """Recompute the one back-pointer that each step needs, which is cheaper than storing all."""
    n_states = transitions.shape[1]
    closing = np.where(np.arange(n_states) // (n_states // 4) % 2, 0, -np.inf).astype(np.float32)
    into = np.vstack([transitions[:-1].T, closing])  # [next state or the lane's end, state]
    states = np.full(len(places[0]), n_states)
    for step, here in zip(reversed(best), reversed(places), strict=True):
        running = states[: len(here)]
        path[here] = running[:] = (step.T + into.take(running, axis=0)).argmax(axis=1)
