"""Make new examples from old ones, by exchanging spans and replacing words with similar ones.

A change may alter the relation, so only a teacher can label the results.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, islice, pairwise

import numpy as np
import torch

from jiexi.features.wordpieces import WordPieces
from jiexi.relations.classifier import RelationClassifier
from jiexi.relations.examples import Pair
from jiexi_training.distilling.relations.settings import TeacherRecipe
from jiexi_training.features.encoder import Encoder

_CHUNK, _TRIED_FOR_ONE = 1000, 3
_WORD = re.compile(r"\b[a-z]{3,}\b")
_ENDING = re.compile(r"(?:ing|ed|ly|(?<!s)s|)\Z")
# These carry the pattern of a relation, and have no near equivalents.
_KEPT = """the and for from with into onto are was were has have had been being that which who this
    these those its his her their not but out inside"""


def cropped(pair: Pair, before: int, after: int) -> Pair:
    """A pair in text order, with only so many words around it, since an encoder is slow."""
    text, (first, _), last = pair.text, pair.head, max(pair.head[1], pair.tail[1])
    starts = [word.start() for word in re.finditer(r"\S+", text[:first])]
    ends = [last + word.end() for word in re.finditer(r"\S+", text[last:])]
    start, end = [*starts, first][-before - 1 :][0], [last, *ends][: after + 1][-1]
    head, tail = ((a - start, b - start) for a, b in (pair.head, pair.tail))
    return Pair(text[start:end], head, tail)


@torch.no_grad()
def similar_words(encoder: Encoder, pieces: WordPieces, n: int) -> dict[str, list[str]]:
    """For each word that is one piece, the nearest `n` in the encoder's table that end alike."""
    entries = json.loads(encoder.tokenizer_json)["model"]["vocab"]
    spellings = (entry if isinstance(entry, str) else entry[0] for entry in entries)
    words = {word for entry in spellings for word in re.findall(r"(?a)\b[a-z]{3,}\Z", entry)}
    by_ending: dict[str, dict[str, int]] = defaultdict(dict)
    for word in sorted(words - set(_KEPT.split())):
        if len(ids := pieces.encode(" " + word)[0]) == 3:  # with the two special pieces
            by_ending[_ENDING.findall(word)[0]][word] = int(ids[1])
    table, similar = encoder.model.get_input_embeddings().weight, {}
    for ids_of in by_ending.values():
        own, vectors = list(ids_of), table[list(ids_of.values())]  # [n_words, width]
        vectors = torch.nn.functional.normalize(vectors - vectors.mean(0))
        nearest = [(b @ vectors.T).topk(min(n + 1, len(own))).indices for b in vectors.split(1024)]
        for word, row in zip(own, torch.cat(nearest).tolist(), strict=True):
            similar[word] = [own[i] for i in row if own[i] != word] or [word]
    return similar


def variants(
    pairs: Sequence[Pair],
    labels: Sequence[str],
    similar: Mapping[str, Sequence[str]],
    recipe: TeacherRecipe,
) -> Iterator[Pair]:
    """Distinct new pairs, from those in text order whose spans do not overlap."""
    by_label = defaultdict(list)  # each example as five parts, of which 1 and 3 are the spans
    for (text, head, tail), label in zip(pairs, labels, strict=True):
        if head[1] <= tail[0]:
            by_label[label].append([text[a:b] for a, b in pairwise([0, *head, *tail, len(text)])])

    def varied(parts: list[str], peers: list[list[str]], rng: np.random.Generator) -> Pair:
        new = []
        for place, part in enumerate(parts):
            if place % 2 and rng.random() < recipe.exchange:
                part = peers[rng.integers(len(peers))][place]
            new.append(_replaced(part, similar, recipe.replace * (1 + place % 2), rng))
        a, b, c, d, _ = accumulate(map(len, new))
        return Pair("".join(new), (a, b), (c, d))

    sources = [(parts, peers) for peers in by_label.values() for parts in peers]
    seen, rng = set(pairs), np.random.default_rng(recipe.seed)
    for _ in range(recipe.n_variants):
        for index in rng.permutation(len(sources)):
            parts, peers = sources[index]
            if (pair := varied(parts, peers, rng)) not in seen:
                seen.add(pair)
                yield pair


def in_chunks(pairs: Iterator[Pair], student: RelationClassifier | None) -> Iterator[list[Pair]]:
    """The pairs a chunk at a time. With a student, only those that it is least sure of."""
    n_tried = _TRIED_FOR_ONE if student else 1
    while chunk := list(islice(pairs, _CHUNK * n_tried)):
        if student:
            order = np.argsort([found.score for found in student.classify_batch(chunk)])
            chunk = [chunk[i] for i in sorted(order[: -(-len(chunk) // n_tried)])]
        yield chunk


def _replaced(
    text: str, similar: Mapping[str, Sequence[str]], chance: float, rng: np.random.Generator
) -> str:
    def replacement(word: re.Match[str]) -> str:
        options = similar.get(word.group())
        if options and rng.random() < chance:
            return options[int(rng.integers(len(options)))]
        return word.group()

    return _WORD.sub(replacement, text)
