"""The window tagger in a graph: `WindowTagger.tag`, step for step."""

import numpy as np

from jiexi.bundle.loading import Bundle
from jiexi.bundle.stages import EMBEDDINGS, WindowStage
from jiexi.features.vocabulary import PADDING
from jiexi_export.portable.features import rows_of, word_keys
from jiexi_export.portable.text import SEPARATOR, Text
from jiexi_export.portable.values import Value


def tags_of(text: Text, starts: Value, ends: Value, bundle: Bundle, config: WindowStage) -> Value:
    """[n_words]: each word's index in the stage's tags."""
    graph, arrays, (left, right) = starts.builder, bundle.arrays("tag"), config.reach
    # Each separator becomes a row of padding, so a run of them hides one text from the next.
    n_separators = text.codes.equals(SEPARATOR).astype(np.int32).cumsum()
    places = graph.arange(starts.size()) + n_separators.take(starts)
    n_rows = starts.size().astype(np.int32) + n_separators[-1:] + (left + right + 1)
    padding = graph.full(n_rows, PADDING)
    columns = [
        padding.put(places + left, rows_of(keys, arrays["keys"])).column()
        for keys in word_keys(text, arrays["folds"], starts, ends, config.templates)
    ]
    table = arrays[EMBEDDINGS].view(np.uint8) ^ np.uint8(128)  # the integer graph's zero is 128
    embedded = graph.constant(table).rows(graph.concatenate(columns, 1))
    width = len(columns) * table.shape[1]
    scores = graph.inline(bundle.graphs("tag")["integer"], embedded.reshape(1, -1, width), np.int32)
    best = scores.apply("ArgMax", dtype=np.int64, axis=2).reshape(-1)
    return best.take(places).astype(np.int32)
