"""Compute a frozen encoder's vectors once, and keep them on disk as float16."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm

from jiexi.bundle.encoders import cache_folder
from jiexi.features.wordpieces import pad
from jiexi.text.atomic import atomic_file
from jiexi_training.features.encoder import Encoder

_SHARD_TEXTS = 1000
_BATCH_PIECES = 2048


class FeatureCache:
    """Vectors by piece sequence. Shards appear whole or not at all, so a run can be resumed."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._folder = cache_folder() / encoder.checksum()[:16]
        self._folder.mkdir(parents=True, exist_ok=True)
        self._vectors: dict[str, np.ndarray] = {}
        for index in self._folder.glob("*.json"):
            self._open(index)

    def __getitem__(self, pieces: np.ndarray) -> np.ndarray:
        """[n_pieces] ids -> [n_pieces, width]"""
        return self._vectors[_key(pieces)]

    def run(self, pieces: np.ndarray) -> list[np.ndarray]:
        """The cache as a graph for the runtime. It only computes what it does not hold."""
        if all(_key(row) in self._vectors for row in pieces):
            return [np.stack([self[row] for row in pieces]).astype(np.float32)]
        return self._encoder.run(pieces)

    def fill(self, sequences: Iterable[np.ndarray]) -> None:
        """Encode the sequences that are not on disk yet."""
        wanted = {_key(pieces): pieces for pieces in sequences}
        missing = sorted((p for key, p in wanted.items() if key not in self._vectors), key=len)
        total = sum(map(len, missing))
        with tqdm(
            total=total, desc="encoding", unit="piece", disable=None if total else True
        ) as bar:
            for first in range(0, len(missing), _SHARD_TEXTS):
                shard = missing[first : first + _SHARD_TEXTS]
                self._write(shard, self._encode(shard))
                bar.update(sum(map(len, shard)))

    @torch.no_grad()
    def _encode(self, shard: list[np.ndarray]) -> np.ndarray:
        device = next(self._encoder.parameters()).device
        size = max(_BATCH_PIECES // len(shard[-1]), 1)
        vectors = []
        for first in range(0, len(shard), size):
            batch = shard[first : first + size]
            mask = torch.from_numpy(pad([np.ones_like(pieces) for pieces in batch])).to(device)
            encoded = self._encoder(torch.from_numpy(pad(batch)).to(device), mask)
            vectors.append(encoded[mask.bool()].half().cpu().numpy())
        return np.concatenate(vectors)

    def _write(self, shard: list[np.ndarray], vectors: np.ndarray) -> None:
        index = self._folder / f"{_key(np.concatenate(shard))}.json"
        with atomic_file(index.with_suffix(".npy")) as file:  # another run may have it mapped
            np.save(file, vectors)
        with atomic_file(index) as file:
            file.write(json.dumps([[_key(pieces), len(pieces)] for pieces in shard]).encode())
        self._open(index)

    def _open(self, index: Path) -> None:
        vectors = np.asarray(np.load(index.with_suffix(".npy"), mmap_mode="r"))
        start = 0
        for key, length in json.loads(index.read_text()):
            self._vectors[key] = vectors[start : start + length]
            start += length


def _key(pieces: np.ndarray) -> str:
    return hashlib.sha256(pieces.tobytes()).hexdigest()[:24]
