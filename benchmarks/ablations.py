"""What each part of the published systems is worth, from equal short runs under runs/ablations."""

import argparse
import json
import random
import re
import statistics
from collections.abc import Iterator
from pathlib import Path

import torch

import jiexi
from jiexi.bundle.loading import Bundle
from jiexi.relations.examples import Pair, from_markers
from jiexi_export import export
from jiexi_training.corpora.data import Data
from jiexi_training.fitting.loop import train
from jiexi_training.fitting.recipe import read_recipe
from jiexi_training.scoring.relations import label_table, summarise
from measure import table

RUNS = Path("runs/ablations")
Rows = Iterator[list[object]]


def _train(recipe: str, name: str, data: Path, settings: list[str]) -> tuple[dict, float]:
    """The last epoch's dev scores, and the seconds of training."""
    folder = RUNS / recipe / re.sub(r"\W+", "-", name)
    train(read_recipe(recipe, settings), [data], folder)
    log = list(map(json.loads, (folder / "log.jsonl").read_text().splitlines()))
    return log[-1], sum(epoch["cpu_seconds"] for epoch in log)


def _in(stage: str, *settings: str) -> list[str]:
    return [f"stages.{stage}.{setting}" for setting in settings]


def zheng(data: Path) -> Rows:
    short = _in("cut", "epochs=1")
    words = short + _in("cut", 'network.output="words"')
    tagger = _in(
        "tag", 'train=["pd-train"]', 'dev="pd-dev"', "epochs=1", "batch_size=500", "rare_dropout=1"
    )
    tagger += _in("tag", "learning_rate=0.004", 'network={output="tags", activation="sigmoid"}')
    for name, settings in {
        "words, likelihood": words,
        "words, perceptron": words + _in("cut", 'loss="perceptron"'),
        "words, no pre-training": words + _in("cut", "pretrain=false"),
        "words, accessor variety only": words
        + _in("cut", 'network.statistics=["accessor_variety"]'),
        "words, boundary entropy only": words
        + _in("cut", 'network.statistics=["boundary_entropy"]'),
        "words, neither feature": words + _in("cut", "network.statistics=[]"),
        "joint, likelihood": short,
        "words, then tags": words + tagger,
    }.items():
        scores, seconds = _train("zheng2013", name, data, settings)
        yield [name, str(scores["word_f1"]), str(scores.get("tag_f1", "")), seconds]


def bert(data: Path) -> Rows:
    short = [
        'corpora.part={path="pd-199801/199801.txt.xz", part=[0, 0.06]}',
        'corpora.part-dev={path="pd-199801/199801.txt.xz", part=[0.9, 0.92]}',
        *_in("cut", 'train=["part"]', 'dev="part-dev"', "epochs=2", "batch_size=400"),
        *_in("cut", "learning_rate=0.004", "network.orders=[]"),
    ]
    for name, settings in {
        "BiLSTM-CRF without BERT": [
            'network={encoder="", orders=[1], embedding_width=128, scoring="crf"}'
        ],
        "BERT, plain CRF": ['network.scoring="crf"'],
        "BERT, MFM": ['network.scoring="mfm"'],
        "BERT, TLP": ['network.scoring="tlp"'],
    }.items():
        runs = [
            _train(
                "zh-bert", f"{name} {seed}", data, [*short, *_in("cut", *settings), f"seed={seed}"]
            )[0]
            for seed in (1, 2, 3)
        ]
        columns = ([run[key] for run in runs] for key in ("word_f1", "tag_f1"))
        yield [
            name,
            *(f"{statistics.mean(own):.2f} ± {statistics.stdev(own):.2f}" for own in columns),
        ]


_INFORMAL = {"the": "da", "you": "u", "are": "r", "and": "n", "with": "w", "to": "2", "for": "4"}
_INFORMAL |= {"because": "cuz", "people": "ppl", "that": "dat", "through": "thru", "was": "wuz"}


def misspell(pair: Pair, rng: random.Random) -> Pair:
    """Give about a quarter of the words a typo or an informal spelling."""

    def spoil(match: re.Match[str]) -> str:
        word, i = match.group(), rng.randrange(len(match.group()) - 1)
        if rng.random() > 0.25:
            return word
        typos = [word[i + 1], word[i + 1] + word[i], word[i] * 2 + word[i + 1]]
        return _INFORMAL.get(word.lower(), word[:i] + rng.choice(typos) + word[i + 2 :])

    text, (a, b), (c, d) = pair
    marked = f"{text[:a]}<e1>{text[a:b]}</e1>{text[b:c]}<e2>{text[c:d]}</e2>{text[d:]}"
    return from_markers(re.sub(r"[A-Za-z]{2,}", spoil, marked))


def liang(data: Path) -> Rows:
    gold = Data(read_recipe("liang2017").corpora, [data]).relations("semeval-test")
    rng = random.Random(0)
    versions = [e.pair for e in gold], [misspell(e.pair, rng) for e in gold]
    models = {}
    for name, settings in {"words": _in("relate", "network.chars=false"), "combined": []}.items():
        _train("liang2017", name, data, settings)
        models[f"liang2017, {name}"] = bundle = RUNS / "liang2017" / f"{name}-bundle"
        export(RUNS / "liang2017" / name, bundle)
    for name, bundle in {**models, "en-relations": Bundle("en-relations").folder}.items():
        rel = jiexi.load_relations(bundle, threads=1)
        found = ([relation.label for relation in rel.classify_batch(pairs)] for pairs in versions)
        tables = (label_table([e.label for e in gold], own, rel.null_label) for own in found)
        yield [name, *(summarise(own)["macro_f1"] for own in tables)]


STUDIES = {
    "zheng": (zheng, ["word F1", "word+tag F1", "training, s"]),
    "bert": (bert, ["word F1", "word+tag F1"]),
    "liang": (liang, ["clean", "misspelt"]),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of corpora")
    parser.add_argument("--only", nargs="+", choices=STUDIES, default=list(STUDIES))
    args = parser.parse_args()
    torch.set_num_threads(1)
    for name in args.only:
        study, header = STUDIES[name]
        table(name, ["", *header], list(study(args.data)))
