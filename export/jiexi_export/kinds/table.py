"""What export does for each kind of stage, beyond tracing and quantizing its graphs."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from jiexi.bundle.stages import (
    BilstmStage,
    CascadeStage,
    FactStage,
    JoinerStage,
    KeywordStage,
    NamesStage,
    ParserStage,
    RelationStage,
    StageConfig,
    WindowStage,
)
from jiexi_export.kinds import cascade, names, window
from jiexi_training.systems.model import Model


class Exporter(NamedTuple):
    """By default a stage keeps the tables that it states, and is left as it is."""

    # The weights to store as arrays, given whether the bundle is quantized.
    tables: Callable[[Model, bool], tuple[str, ...]] = lambda model, _: model.config.tables
    # Writes the graph `integer` to a path, if the stage can have one. It gets the saved arrays.
    integer: Callable[[Path, Model, Mapping[str, np.ndarray]], None] = lambda *_: None
    # The model with at most so many rows, for an edge bundle.
    prune: Callable[[Model, int], Model] = lambda model, _: model
    edge_rows: int = 140_000  # unless the user says


EXPORTERS: dict[type[StageConfig], Exporter] = {
    WindowStage: Exporter(window.tables, window.write_integer, window.prune),
    CascadeStage: Exporter(integer=cascade.write_integer, prune=cascade.prune, edge_rows=75_000),
    JoinerStage: Exporter(),
    BilstmStage: Exporter(),
    NamesStage: Exporter(names.tables, names.write_integer),
    ParserStage: Exporter(),
    RelationStage: Exporter(),
    FactStage: Exporter(),
    KeywordStage: Exporter(),
}
