"""Add a column of tokens to a Spark DataFrame."""

import os
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import Any

import jiexi
from jiexi.errors import InputError, missing_extra
from jiexi.pipeline.pipeline import Pipeline
from jiexi.text.entries import Source
from jiexi.text.files import StrPath, read_lines

try:
    import pyarrow as pa
    from pyspark.sql import DataFrame
    from pyspark.sql.pandas.types import from_arrow_type
    from pyspark.sql.types import StringType, StructField, StructType
except ImportError as error:
    raise missing_extra("spark", error) from error

from jiexi import arrow


def with_tokens(
    frame: DataFrame,
    column: str,
    *,
    output: str = "tokens",
    model: StrPath = "zh",
    grain: str | None = None,
    tasks: Collection[str] | None = None,
    user_dict: Source | None = None,
    force_dict: bool = False,
) -> DataFrame:
    """Add a column with the tokens of a string column, as `jiexi.arrow.tokens` makes them.

        frame = spark.createDataFrame([("喜欢音乐",)], "body string")
        with_tokens(frame, "body").select("tokens.text").show()

    Args:
        frame: The DataFrame. Its workers need jiexi installed.
        column: The name of the column that holds the texts, taken as it is, dots included.
        output: The name of the new column.
        model: A shipped model's name, or a folder that every worker has at the same path.
        grain, force_dict: As for `jiexi.load`.
        tasks: Any of "cut", "tag" and "parse". By default, all of them that the model has.
        user_dict: A path or an iterable of lines. It is read here, and travels with the job.

    Returns:
        A DataFrame with the columns of `frame`, and then the new one.

    Raises:
        ValueError: `column` does not name exactly one string column, or `output` exists already.
        ModelError, InputError: The model, a task or the dictionary is wrong. These are raised
            here, before any job starts.
    """
    if column not in frame.columns or not isinstance(frame.schema[column].dataType, StringType):
        raise ValueError(f"{column!r} is not a string column of the DataFrame")
    if frame.columns.count(column) > 1:
        raise ValueError(f"several columns are called {column!r}: rename one")
    if output.lower() in map(str.lower, frame.columns):
        raise ValueError(f"the column {output!r} exists already: name another with output=")
    lines = tuple(
        read_lines(user_dict) if isinstance(user_dict, str | os.PathLike) else user_dict or ()
    )
    name = os.fspath(model)
    # Loading here reports a bad model, task or dictionary at once, not from inside a job.
    options = name, grain, lines, force_dict
    empty = arrow.tokens(_load(*options), pa.array([], pa.string()), tasks=tasks)
    # Spark would read a dot or a backtick in any column's name as syntax, so the job numbers them.
    plain = frame.toDF(*(f"c{i}" for i in range(len(frame.columns))))
    schema = StructType([*plain.schema.fields, StructField("new", from_arrow_type(empty.type))])
    position = frame.columns.index(column)

    def add_tokens(batches: Any) -> Iterator[pa.RecordBatch]:
        nlp = _load(*options)
        for batch in batches:
            try:
                found = arrow.tokens(nlp, batch.column(position), tasks=tasks).combine_chunks()
            except InputError as error:
                raise InputError(f"in a batch of the column {column!r}, {error}") from None
            yield pa.RecordBatch.from_arrays([*batch.columns, found], [*batch.schema.names, "new"])

    return plain.mapInArrow(add_tokens, schema).toDF(*frame.columns, output)


@lru_cache(maxsize=4)
def _load(model: str, grain: str | None, lines: tuple[str, ...], force_dict: bool) -> Pipeline:
    """Once for each worker process. Spark gives a task one core."""
    return jiexi.load(model, grain=grain, user_dict=lines, force_dict=force_dict, threads=1)
