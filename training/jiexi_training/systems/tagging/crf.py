"""The two ways to train a lattice: sentence-level likelihood, and the perceptron's update.

Scores are [n, n_states] for lanes laid end to end, and transitions are as the runtime takes them.
"""

import numpy as np
import torch
from torch import Tensor

from jiexi.tagging.lattice import best_path, legal_transitions


def path_score(
    scores: Tensor, transitions: Tensor, path: np.ndarray, lengths: np.ndarray
) -> Tensor:
    """The summed score of one path through each lane."""
    previous = np.roll(path, 1)
    previous[lengths.cumsum() - lengths] = len(transitions) - 1
    states, before = (torch.as_tensor(a, device=scores.device) for a in (path, previous))
    return scores.gather(1, states[:, None]).sum() + transitions[before, states].sum()


class _LogPartition(torch.autograd.Function):
    """The forward-backward algorithm, on probabilities that are rescaled at each step.

    The gradient of the log partition is the marginals, so autograd need not follow the loop.
    """

    @staticmethod
    def forward(ctx, scores: Tensor, transitions: Tensor, lengths: np.ndarray) -> Tensor:  # type: ignore[no-untyped-def]
        n_tags = scores.shape[1] // 4
        legal = torch.as_tensor(legal_transitions(n_tags), device=scores.device)
        weights = transitions.double().exp() * legal
        start, steps = weights[-1], weights[:-1]
        # Time-major, the longest lane first: each step's lanes are a prefix of the last step's.
        order = np.argsort(-lengths, kind="stable")
        running = np.arange(lengths.max())[:, None] < lengths[order]
        places = ((lengths.cumsum() - lengths)[order] + np.arange(len(running))[:, None])[running]
        sizes = running.sum(axis=1).tolist()
        packed = torch.as_tensor(places, device=scores.device)
        peaks = scores.max(dim=1, keepdim=True).values
        emissions = (scores - peaks).double().exp()
        inside = (torch.arange(4 * n_tags, device=scores.device) // n_tags) % 2 == 0
        emissions[torch.as_tensor(lengths.cumsum() - 1, device=scores.device)] *= ~inside
        emitted = emissions[packed].split(sizes)

        alphas: list[Tensor] = []
        totals = []
        for emission in emitted:
            alpha = emission * (alphas[-1][: len(emission)] @ steps if alphas else start)
            totals.append(alpha.sum(dim=1, keepdim=True))
            alphas.append(alpha / totals[-1])
        betas = torch.ones_like(emissions)
        by_step, onward = betas.split(sizes), []
        for step in range(len(sizes) - 1, 0, -1):
            onward.append(by_step[step] * emitted[step] / totals[step])
            torch.mm(onward[-1], steps.T, out=by_step[step - 1][: sizes[step]])

        marginals = torch.empty_like(emissions)
        marginals[packed] = torch.cat(alphas) * betas
        usage = torch.zeros_like(weights)
        usage[-1] = (alphas[0] * by_step[0]).sum(dim=0)
        if onward:
            sources = torch.cat([alpha[:n] for alpha, n in zip(alphas, sizes[1:], strict=False)])
            usage[:-1] = steps * (sources.T @ torch.cat(onward[::-1]))
        ctx.save_for_backward(marginals.to(scores.dtype), usage.to(scores.dtype))
        return (torch.cat(totals).log().sum() + peaks.sum()).to(scores.dtype)

    @staticmethod
    def backward(ctx, gradient: Tensor) -> tuple[Tensor, Tensor, None]:  # type: ignore[no-untyped-def]
        marginals, usage = ctx.saved_tensors
        return gradient * marginals, gradient * usage, None


def log_partition(scores: Tensor, transitions: Tensor, lengths: np.ndarray) -> Tensor:
    """The log of the summed exponentiated scores of all legal paths, added over the lanes."""
    return _LogPartition.apply(scores, transitions, lengths)


def lattice_loss(
    method: str, scores: Tensor, transitions: Tensor, gold: np.ndarray, lengths: np.ndarray
) -> Tensor:
    """The loss per character."""
    if method == "likelihood":
        rival = log_partition(scores, transitions, lengths)
    else:
        firsts = np.concatenate([[0], lengths.cumsum()])
        best = best_path(scores.detach().cpu().numpy(), transitions.detach().cpu().numpy(), firsts)
        rival = path_score(scores, transitions, best, lengths)
    return (rival - path_score(scores, transitions, gold, lengths)) / len(gold)
