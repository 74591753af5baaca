"""Fit the cascade's linear scorer: logistic regression over n-grams, by AdaGrad."""

import numpy as np
import torch
from torch import Tensor

from jiexi.features.vocabulary import UNKNOWN
from jiexi.tagging.cascade import AFTER, BEFORE, N_GAPS
from jiexi_training.features.vocabulary import FeatureDropout
from jiexi_training.systems.cascade.network import LARGEST
from jiexi_training.systems.cascade.settings import CascadeSettings

RUN = 32  # neighbouring gaps share their n-grams, so they are taken in runs of this many
_MOST_RUNS, _FEWEST_STEPS = 1024, 32  # in a step, and in an epoch
_FIRST_SQUARES = 0.3  # it keeps the first small gradient of a row from making a full step


def fit_linear(
    start: Tensor,
    rows: np.ndarray,
    gold: np.ndarray,
    runs: np.ndarray,
    drop: FeatureDropout,
    recipe: CascadeSettings,
    rng: np.random.Generator,
) -> Tensor:
    """New weights [n_rows, N_GAPS * n_grains], fitted to the RUN gaps from each of `runs` on.

    `rows` is as for `LinearScorer.sums`, and `gold` [n, n_grains] says which gaps are boundaries.
    """
    weights, squares = start.clone(), torch.full_like(start, _FIRST_SQUARES)
    slopes = torch.zeros_like(start)
    n_steps = min(max(len(runs) // _MOST_RUNS, _FEWEST_STEPS), len(runs))
    for _ in range(recipe.linear_epochs if n_steps else 0):
        for firsts in np.array_split(rng.permutation(runs), n_steps):
            places = firsts[:, None] + np.arange(BEFORE + RUN + AFTER)
            own = torch.from_numpy(drop(rows.take(places, 0, mode="clip"), rng)).long()
            # [n_orders, n_runs * (BEFORE + RUN + AFTER)]
            own = own.flatten(0, 1).T.contiguous()
            lanes = weights.index_select(0, own.ravel()).view(len(own), *places.shape, N_GAPS, -1)
            lanes = lanes.sum(0)
            reads = [slice(N_GAPS - 1 - lane, N_GAPS - 1 - lane + RUN) for lane in range(N_GAPS)]
            scores = sum(lanes[:, read, lane] for lane, read in enumerate(reads))
            wanted = torch.from_numpy(gold.take(places[:, :RUN], 0, mode="clip"))
            errors = torch.sigmoid(scores) - wanted.float()  # type: ignore[arg-type]
            lanes.zero_()
            for lane, read in enumerate(reads):
                lanes[:, read, lane] = errors
            for column in own:
                slopes.index_add_(0, column, lanes.view(len(column), -1))
            _step(weights, squares, slopes, own.ravel(), recipe.linear_rate)
    # To a fit on part of the text, a row that only the rest has must look like any unknown one.
    weights[(weights == 0).all(1)] = weights[UNKNOWN].clone()
    return weights.clamp(-LARGEST, LARGEST)


def _step(weights: Tensor, squares: Tensor, slopes: Tensor, used: Tensor, rate: float) -> None:
    """Update the rows that were used, and clear their slopes."""
    rows = torch.zeros(len(weights), dtype=torch.bool).index_fill_(0, used, True).nonzero()[:, 0]
    slope = slopes.index_select(0, rows)
    total = squares.index_select(0, rows).addcmul_(slope, slope)
    squares.index_copy_(0, rows, total)
    weights.index_add_(0, rows, slope * total.rsqrt(), alpha=-rate)
    slopes.index_fill_(0, rows, 0)
