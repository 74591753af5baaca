"""Turn texts into an encoder's word pieces, aligned to characters."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from jiexi.errors import missing_extra

NO_PIECE = -1  # pads a row of pieces; the encoder masks it


def tokenizer_class() -> Any:
    try:
        from tokenizers import Tokenizer
    except ImportError as error:
        raise missing_extra("bert", error) from error
    return Tokenizer


class WordPieces:
    """A `tokenizers` tokenizer over folded text."""

    def __init__(self, tokenizer_json: str, folds: np.ndarray, max_chars: int) -> None:
        self._tokenizer = tokenizer_class().from_str(tokenizer_json)
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._folds = dict(folds.tolist())
        self._max_chars = max_chars

    def windows(self, text: str) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Encode a text of any length, in overlapping windows that the encoder can take.

        Each character is read from one window only, where it has context on both sides.
        """
        overlap = self._max_chars // 8
        done = 0
        while done < len(text):
            start = max(done - overlap, 0)
            end = start + self._max_chars
            stop = len(text) if end >= len(text) else end - overlap
            pieces, reads = self.encode(text[start:end])
            yield pieces, reads[done - start : stop - start]
            done = stop

    def encode(self, text: str) -> tuple[np.ndarray, np.ndarray]:
        """Return the piece ids [n_pieces], and which piece each character reads [n_chars].

        A character that makes several pieces (a Hangul syllable, say) keeps its first, so there
        are never more pieces than characters, beside the special ones. A character that makes
        none (a space, a control) reads the piece before it.
        """
        self._tokenizer.encode_special_tokens = True  # "[SEP]" in a text is only text
        encoding = self._tokenizer.encode(text.translate(self._folds))
        starts, ends = np.array(encoding.offsets, np.int64).reshape(-1, 2).T
        special = np.array(encoding.special_tokens_mask, bool)
        reached = np.concatenate([[0], np.maximum.accumulate(ends)[:-1]])
        kept = special | (ends > reached)
        first_chars = np.maximum(starts, reached)[kept]
        ordinary = np.flatnonzero(~special[kept])
        piece_of_char = np.zeros(len(text), np.int64)
        piece_of_char[first_chars[ordinary]] = ordinary
        return np.array(encoding.ids, np.int64)[kept], np.maximum.accumulate(piece_of_char)


def pad(rows: Sequence[np.ndarray], filler: int = 0) -> np.ndarray:
    """Stack arrays of different lengths, filled out at their ends."""
    padded = np.full((len(rows), max(map(len, rows)), *rows[0].shape[1:]), filler, rows[0].dtype)
    for target, row in zip(padded, rows, strict=True):
        target[: len(row)] = row
    return padded
