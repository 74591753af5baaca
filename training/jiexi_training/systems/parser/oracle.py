"""Turn a gold tree into the actions that build it, and those into training states."""

from collections.abc import Sequence

import numpy as np

from jiexi.parsing.transitions import LABEL_COLUMNS, SHIFT, WORD_COLUMNS, ParserStates


def projectivise(heads: Sequence[int]) -> list[int]:
    """Lift crossing arcs to the grandparent, the shortest first (Nivre and Nilsson, 2005)."""
    lifted = [0, *heads]

    def dominates(head: int, word: int) -> bool:
        while word not in (head, 0):
            word = lifted[word]
        return word == head

    def crosses(word: int) -> bool:
        low, high = sorted((word, lifted[word]))
        return not all(dominates(lifted[word], between) for between in range(low + 1, high))

    while crossing := [word for word in range(1, len(lifted)) if crosses(word)]:
        word = min(crossing, key=lambda word: abs(word - lifted[word]))
        lifted[word] = lifted[lifted[word]]
    return lifted[1:]


def oracle(heads: Sequence[int], relations: Sequence[int], n_relations: int) -> list[int]:
    """The shortest-stack actions for a projective tree: each arc is made as soon as it can be."""
    missing = np.bincount(heads, minlength=len(heads) + 1).tolist()  # children not yet attached
    actions, stack = [], [1]
    front = 2
    while len(stack) > 1 or front <= len(heads):
        top, second = stack[-1], stack[-2] if len(stack) > 1 else None
        if second and heads[second - 1] == top:
            actions.append(1 + relations[stack.pop(-2) - 1])
            missing[top] -= 1
        elif second and heads[top - 1] == second and not missing[top]:
            actions.append(1 + n_relations + relations[stack.pop() - 1])
            missing[second] -= 1
        elif front <= len(heads):
            actions.append(SHIFT)
            stack.append(front)
            front += 1
        else:
            raise ValueError("the tree is not projective")
    return actions


def replay(actions: Sequence[Sequence[int]], n_relations: int) -> tuple[np.ndarray, ...]:
    """Run the runtime's parsers along the gold actions, and record what they see.

    Returns, for all steps in sentence order, the words [n, 18] counted within their sentence
    (-2 for null and -1 for the root), the labels [n, 12] and the actions [n].
    """
    n_steps = np.array([len(own) for own in actions])
    gold = np.array([action for own in actions for action in own], np.int64)
    firsts = np.concatenate([[0], (n_steps // 2 + 1).cumsum()])
    parsers = ParserStates(firsts, n_relations)
    step_starts, word_starts = (n_steps.cumsum() - n_steps)[parsers.order], firsts[parsers.order]
    all_words, all_labels = np.empty((len(gold), 18), np.int32), np.empty((len(gold), 12), np.int16)
    for step, states in enumerate(parsers.steps()):
        words, labels = states[:, WORD_COLUMNS], states[:, LABEL_COLUMNS]
        places = step_starts[: len(words)] + step
        own = words - word_starts[: len(words), None]
        all_words[places] = np.where(words >= parsers.null, words - parsers.null - 2, own)
        all_labels[places] = labels
        parsers.apply(gold[places])
    return all_words, all_labels, gold
