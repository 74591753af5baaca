"""Arrow in, Arrow out: tokens for a whole string column, with no Python object for a token."""

from collections.abc import Collection
from typing import Any

import numpy as np

from jiexi.document.columns import Columns
from jiexi.errors import InputError, missing_extra
from jiexi.pipeline.pipeline import Pipeline
from jiexi.text.batch import code_points, totals

try:
    import pyarrow as pa
except ImportError as error:
    raise missing_extra("arrow", error) from error

_ROWS = 10_000


def tokens(nlp: Pipeline, texts: Any, *, tasks: Collection[str] | None = None) -> pa.ChunkedArray:
    """Analyse a column of strings, and return a column that has a list of tokens for each.

    >>> import jiexi.arrow
    >>> import pyarrow as pa
    >>> jiexi.arrow.tokens(jiexi.load("zh"), pa.array(["音乐", None])).to_pylist()
    [[{'text': '音乐', 'start': 0, 'end': 2, 'pos': 'n'}], None]

    Args:
        nlp: A pipeline from `jiexi.load`.
        texts: An Arrow Array or ChunkedArray of strings. Nulls stay null.
        tasks: Any of "cut", "tag" and "parse". By default, all of them that the model has.

    Returns:
        Lists of structs with `text`, `start` and `end`. Tagging adds `pos`. Parsing adds `deprel`
        and `head`, the head's number in its sentence, counted from 1, with 0 at the root.

    Raises:
        TypeError: `texts` is not an Arrow array of strings.
        InputError: A string is not valid UTF-8.
        ModelError: The model lacks one of the tasks.
        ValueError: A task is unknown, or is "entities".
    """
    if not isinstance(texts, pa.Array | pa.ChunkedArray):
        raise TypeError(f"expected an Arrow array of strings, not {type(texts).__name__}")
    firsts = range(0, max(len(texts), 1), _ROWS)
    return pa.chunked_array([_tokens(nlp, _strings(texts, first), tasks) for first in firsts])


def _strings(texts: Any, first: int) -> list[Any]:
    """The values of `_ROWS` rows. Neither Spark nor Parquet checks that its strings are UTF-8."""
    rows = texts[first : first + _ROWS]
    try:
        return rows.to_pylist()
    except UnicodeDecodeError as error:
        row = first + rows.cast(pa.large_binary()).to_pylist().index(error.object)
        before = error.object[: error.start].decode()
        raise InputError(
            f"row {row} is not valid UTF-8: it has {error.object[error.start :][:8]!r} at byte "
            f"{error.start}, after {before[-30:]!r}. Mend the value or filter it out"
        ) from None


def _tokens(nlp: Pipeline, values: list[Any], tasks: Collection[str] | None) -> pa.ListArray:
    texts = ["" if value is None else value for value in values]
    columns = nlp.columns(texts, tasks=tasks)
    fields = {
        "text": _words(texts, columns),
        "start": pa.array(columns.starts, pa.int32()),
        "end": pa.array(columns.ends, pa.int32()),
    }
    if columns.tags is not None:
        fields["pos"] = pa.array(columns.tag_names, pa.string()).take(columns.tags)
    if columns.heads is not None:
        fields["head"] = pa.array(columns.heads, pa.int32())
        fields["deprel"] = pa.array(columns.deprel_names, pa.string()).take(columns.deprels)
    return pa.ListArray.from_arrays(
        pa.array(columns.offsets, pa.int32()),
        pa.StructArray.from_arrays(list(fields.values()), list(fields)),
        mask=pa.array([value is None for value in values], pa.bool_()),
    )


def _words(texts: list[str], columns: Columns) -> pa.Array:
    """View the UTF-8 text as strings that alternate between a word and the gap after it."""
    joined = "".join(texts)
    codes = code_points(joined)
    sizes = np.ones(len(codes) + 1, np.uint8)
    for limit in (0x80, 0x800, 0x10000):
        sizes[1:] += codes >= limit
    byte_offsets = sizes.cumsum(dtype=np.int64) - 1
    shifts = totals(texts, 0)[:-1].repeat(np.diff(columns.offsets))
    edges = np.append(np.stack([columns.starts + shifts, columns.ends + shifts], 1), len(codes))
    buffers = pa.py_buffer(byte_offsets[edges]), pa.py_buffer(joined.encode())
    pieces = pa.LargeStringArray.from_buffers(len(edges) - 1, *buffers)
    return pieces.take(np.arange(0, len(pieces), 2)).cast(pa.string())
