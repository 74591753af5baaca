"""What unlabelled text tells: embeddings, accessor variety and boundary entropy."""

import numpy as np
import torch

from jiexi.features.vocabulary import FIRST_ROW

N_BUCKETS = 16
_N_CONTEXTS = 4000


def pretrain_embeddings(rows: np.ndarray, n_rows: int, width: int) -> torch.Tensor:
    """[n_rows, width] from a running text of rows, zero for those that it lacks.

    Factorises the positive pointwise mutual information of each row with its two neighbours on
    either side, which is what skip-gram approximates (Levy and Goldberg, 2014) and takes seconds.
    """
    rows = rows.astype(np.int64)
    ranks = np.full(n_rows, _N_CONTEXTS - 1)
    frequent = np.argsort(-np.bincount(rows, minlength=n_rows), kind="stable")[: _N_CONTEXTS - 1]
    ranks[frequent] = np.arange(len(frequent))
    n_columns, found = 4 * _N_CONTEXTS, []
    for index, offset in enumerate((-2, -1, 1, 2)):
        contexts = ranks[np.roll(rows, offset)] + index * _N_CONTEXTS
        found.append(np.unique(rows * n_columns + contexts, return_counts=True))
    pairs, counts = map(np.concatenate, zip(*found, strict=True))
    targets, contexts = np.divmod(pairs, n_columns)
    smoothed = np.bincount(contexts, counts) ** 0.75
    expected = np.bincount(targets, counts)[targets] * smoothed[contexts] / smoothed.sum()
    information = np.log(counts / expected).astype(np.float32)
    kept = (information > 0) & (targets >= FIRST_ROW)
    matrix = torch.sparse_coo_tensor(
        torch.from_numpy(np.stack([targets[kept], contexts[kept]])),
        torch.from_numpy(information[kept]),
        (max(n_rows, width + 10), n_columns),
        check_invariants=False,
    ).coalesce()
    left, values, _ = torch.svd_lowrank(matrix, q=width + 10, niter=3)
    vectors = left[:n_rows, :width] * values[:width].sqrt()
    seen = torch.from_numpy(np.bincount(targets[kept], minlength=n_rows) > 0)
    return torch.nn.functional.normalize(vectors, dim=1) * width**0.5 * seen[:, None]


def neighbour_statistics(
    rows: np.ndarray, chars: np.ndarray, order: int, n_rows: int
) -> np.ndarray:
    """[n_rows, 4] buckets: accessor variety, left and right, then boundary entropy likewise.

    `rows` holds the n-gram centred on each position, and `chars` each position's character.
    Bucket 0 is for an n-gram that the text lacks.
    """
    before = (order - 1) // 2 + 1
    buckets = np.zeros((n_rows, 4), np.uint8)
    for side, offset in enumerate((before, before - order - 1)):
        pairs, counts = np.unique(
            rows.astype(np.int64) << 32 | np.roll(chars, offset), return_counts=True
        )
        owners = pairs >> 32
        variety = np.bincount(owners, minlength=n_rows)
        shares = counts / np.bincount(owners, counts)[owners]
        entropy = np.bincount(owners, -shares * np.log2(shares), minlength=n_rows)
        buckets[:, side] = np.minimum(np.log2(np.maximum(variety, 0.5)) + 1, N_BUCKETS - 1)
        buckets[:, 2 + side] = np.minimum(1.5 * entropy + 1, N_BUCKETS - 1) * (variety > 0)
    buckets[:FIRST_ROW] = 0
    return buckets
