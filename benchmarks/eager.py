"""The BERT tagger and the relation models beside the same networks in eager PyTorch.

Both sides run jiexi's own features, batches and decoding, so only the graphs differ.
`zh-bert` must have been fetched.
"""

import dataclasses
from collections.abc import Iterator
from pathlib import Path

import torch

import jiexi
from jiexi.bundle.hardware import Hardware
from jiexi.bundle.loading import Bundle
from jiexi_training.corpora.data import Data
from jiexi_training.features.encoder import Encoder
from jiexi_training.fitting.recipe import read_recipe
from jiexi_training.fitting.restore import restore
from measure import fastest, in_new_process, table
from tagging import pku_lines

BERT = "zh-bert"


def _bert(data: Path) -> Iterator[list[object]]:
    stage = restore(Bundle("zh-bert"), "cut").stage()
    facts = stage.config.encoder
    encoder = Encoder(facts.name, facts.n_layers)
    stage = dataclasses.replace(stage, graphs={**stage.graphs, "encoder": encoder.run})
    sides = {"jiexi": jiexi.load(BERT, threads=1), "torch": jiexi.Pipeline("torch", {"cut": stage})}
    lines = pku_lines(data)
    shorts = [line[:30] for line in lines if len(line) >= 30]
    for name, texts, size in [("batched", shorts[:48], 48), ("one sentence", shorts[:16], 1)]:
        batches = [texts[i : i + size] for i in range(0, len(texts), size)]
        calls = {k: lambda n=nlp, b=batches: list(map(n.tag_batch, b)) for k, nlp in sides.items()}
        speeds = [30 * len(texts) / time for time in fastest(calls, 2.5).values()]
        yield [f"zh-bert, {name}, characters/s", *speeds, speeds[0] / speeds[1]]
    peak = in_new_process(f"import jiexi; jiexi.load({BERT!r}).tag({shorts[0]!r})", 1)[1]
    yield ["zh-bert, peak MB once loaded", peak, None, None]


def eager_relations(name: str) -> jiexi.RelationClassifier:
    bundle, hardware = Bundle(name), Hardware(threads=1)
    stages = bundle.stages(hardware) | {"relate": restore(bundle, "relate").stage()}
    return jiexi.RelationClassifier(name, stages, hardware)


def _relations(name: str, data: Path) -> Iterator[list[object]]:
    recipe = read_recipe(name)
    pairs = [example.pair for example in Data(recipe.corpora, [data]).relations(recipe.score_on[0])]
    sides = {"jiexi": jiexi.load_relations(name, threads=1), "torch": eager_relations(name)}
    batched = fastest({k: lambda r=rel: r.classify_batch(pairs) for k, rel in sides.items()})
    single = fastest(
        {k: lambda r=rel: [r.classify(*p) for p in pairs[:200]] for k, rel in sides.items()}
    )
    for call, times, count in [("classify_batch", batched, len(pairs)), ("classify", single, 200)]:
        speeds = [count / time for time in times.values()]
        yield [f"{name}, {call}, pairs/s", *speeds, speeds[0] / speeds[1]]


def run(data: Path) -> None:
    torch.set_num_threads(1)
    rows = [*_relations("en-relations", data), *_relations("zh-relations", data)]
    rows += _bert(data)
    table("Against eager PyTorch", ["", "jiexi", "PyTorch", "ratio"], rows)
