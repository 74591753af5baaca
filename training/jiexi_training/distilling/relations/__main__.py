"""Train a relation teacher, and write the new examples that it labels as JSON Lines."""

import json
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import torch

import jiexi
from jiexi.errors import JiexiError
from jiexi.relations.examples import Pair, reverse_label
from jiexi.relations.pairs import in_text_order
from jiexi.text.atomic import atomic_file
from jiexi_training.corpora.catalogue import catalogue
from jiexi_training.corpora.data import Data
from jiexi_training.distilling.relations.settings import TeacherRecipe
from jiexi_training.distilling.relations.teacher import Teacher
from jiexi_training.distilling.relations.variants import cropped, in_chunks, similar_words, variants
from jiexi_training.fitting.recipe import read_table
from jiexi_training.scoring.relations import label_table, summarise
from jiexi_training.systems.relations.trainer import NULL_LABELS
from jiexi_training.systems.settings import checked

_LEAST_SCORE = 0.002  # a label that is less likely is left out of the file


def teach(recipe: TeacherRecipe, data: Data, output: Path) -> None:
    """Train the teacher, print its score on the dev corpus, and write the labelled examples."""
    pairs, gold = _read(recipe.train, recipe, data)
    dev_pairs, dev_gold = _read(recipe.dev, recipe, data)
    student = jiexi.load_relations(recipe.student, threads=1) if recipe.student else None
    labels, teacher = sorted(set(gold)), Teacher(recipe)
    null_label = next((label for label in labels if label.lower() in NULL_LABELS), None)
    with atomic_file(output, compress=True) as file:
        teacher.fit(pairs, np.array(list(map(labels.index, gold))), len(labels))
        found = [labels[best] for best in teacher.probabilities(dev_pairs).argmax(1)]
        score = summarise(label_table(dev_gold, found, null_label))["macro_f1"]
        print(f"The teacher has macro-F1 {score:.2f} on {recipe.dev}.", flush=True)
        similar = similar_words(teacher.encoder, teacher.pieces, recipe.n_neighbours)
        labelled = (
            item
            for chunk in in_chunks(variants(pairs, gold, similar, recipe), student)
            for item in zip(chunk, teacher.probabilities(chunk), strict=True)
        )
        for pair, row in islice(labelled, recipe.n_examples):
            scores = {labels[i]: round(float(p), 3) for i, p in enumerate(row) if p >= _LEAST_SCORE}
            record = {**pair._asdict(), "label": labels[row.argmax()], "teacher_scores": scores}
            file.write(json.dumps(record).encode() + b"\n")


def _read(name: str, recipe: TeacherRecipe, data: Data) -> tuple[list[Pair], list[str]]:
    """A corpus's pairs, cropped and in text order, and their labels in that order."""
    pairs, labels = [], []
    for example in data.relations(name):
        pair = in_text_order(example.pair)
        label = example.label if pair is example.pair else reverse_label(example.label)
        if pair is not example.pair and label == example.label and label.lower() not in NULL_LABELS:
            raise JiexiError(
                f"{name}: a teacher needs labels with a direction, as in {label}(e1,e2)"
            )
        pairs.append(cropped(pair, *recipe.context))
        labels.append(label)
    return pairs, labels


def main(arguments: Sequence[str] | None = None) -> None:
    parser = ArgumentParser("python -m jiexi_training.distilling.relations", description=__doc__)
    parser.add_argument("recipe", type=Path, help="a TOML file")
    parser.add_argument("--data", action="append", required=True, type=Path, metavar="DIR")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="FILE")
    args = parser.parse_args(arguments)
    torch.set_flush_denormal(True)
    try:
        recipe = checked(TeacherRecipe, read_table(args.recipe))
        teach(recipe, Data(catalogue(), args.data), args.output)
    except (JiexiError, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
