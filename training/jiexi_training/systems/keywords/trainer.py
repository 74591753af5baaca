"""Count words in unlabelled text, and learn which candidates authors choose as keywords."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from jiexi.bundle.stages import FIRST_ROW, KeywordStage
from jiexi.features.vocabulary import Vocabulary
from jiexi.pipeline.keywords import KeywordFinder
from jiexi.pipeline.pipeline import Pipeline
from jiexi.search.keywords.features import Features
from jiexi.search.keywords.frequencies import IDF_STEP, Frequencies, count_documents
from jiexi.search.keywords.keys import shortened
from jiexi_training.corpora.keywords import KeywordExample
from jiexi_training.features.vocabulary import NO_KEYS, choose_keys
from jiexi_training.systems.keywords.network import KeywordNetwork
from jiexi_training.systems.keywords.settings import KeywordSettings
from jiexi_training.systems.model import Model
from jiexi_training.systems.trainer import Job, Minibatch, Trainer

_SHORTEST_DOCUMENT, _LONGEST_DOCUMENT = 300, 1500
_TITLE_LAST = re.compile(r"(.*[。.!?！？])\s+([^。]{4,80})", re.S)


class _Text(NamedTuple):
    """The candidates of one text."""

    features: np.ndarray  # [N_FEATURES, n]
    keys: np.ndarray  # [N_TEMPLATES, n]
    chosen: np.ndarray  # [n]: whether its author named it
    as_written: bool


class KeywordTrainer(Trainer):
    sort_by_size = False

    def __init__(self, job: Job[KeywordSettings]) -> None:
        super().__init__(job)
        recipe, self._penalty = job.recipe, job.recipe.bias_penalty
        nlp = Pipeline("the model", {task: model.stage() for task, model in job.earlier.items()})
        if not {"cut", "tag"} <= set(nlp.tasks):
            raise job.fail("it must come after the stages that cut and tag")
        finder = nlp.keyword_finder
        if recipe.documents:
            lines = (line for name in recipe.documents for line in job.data.lines(name))
            arrays = _count(finder, _documents(lines), recipe.max_counted)
        elif job.init:
            arrays = dict(job.init.arrays)
        else:
            raise job.fail("it needs documents, which are unlabelled corpora to count words in")
        frequencies = Frequencies.saved_in(arrays)
        self.sources = [
            list(_describe(finder, frequencies, job.data.keywords(source.corpus)))
            for source in recipe.train
        ]
        texts = [text for source in self.sources for text in source]
        if not any(text.chosen.any() for text in texts):
            raise job.fail("none of the keywords in its training data stands in its own text")
        self._n_candidates = sum(map(self.size, texts))
        seen = np.concatenate([np.unique(text.keys) for text in texts if text.as_written])
        known = job.init.arrays["keys"] if job.init else NO_KEYS
        arrays["keys"] = choose_keys([seen], recipe.min_count, recipe.max_rows, known)
        self._vocabulary = Vocabulary(arrays["keys"])
        config = KeywordStage(
            n_rows=FIRST_ROW + len(arrays["keys"]),
            n_counted=len(arrays["counted"]),
            network=job.network_settings(recipe.network).model_dump(mode="json"),
        )
        self.model = Model(KeywordNetwork(config), arrays)
        self.model.network.output.bias.data.fill_(-3)  # about one candidate in twenty is chosen
        self.start_from_init()

    def size(self, item: _Text) -> int:
        return len(item.chosen)

    def loss(self, batch: Minibatch, rng: np.random.Generator) -> Tensor:
        network = self.model.network
        features, keys, chosen = (
            np.hstack(own) for own in list(zip(*batch.items, strict=True))[:3]
        )
        log_odds = network(network.tensor(features), network.tensor(self._vocabulary.rows(keys)))
        targets = network.tensor(chosen).float()
        error = torch.nn.functional.binary_cross_entropy_with_logits(log_odds, targets)
        return error + self._penalty * network.biases.square().sum() / self._n_candidates


def _documents(lines: Iterable[str]) -> Iterator[str]:
    """Short lines are joined and long ones cut short, so that the documents are of a like size."""
    document = ""
    for line in lines:
        document += line + "\n"
        if len(document) >= _SHORTEST_DOCUMENT:
            yield document[:_LONGEST_DOCUMENT]
            document = ""
    yield document


def _count(finder: KeywordFinder, documents: Iterable[str], most: int) -> dict[str, np.ndarray]:
    """A stage's arrays of document frequencies."""
    keys, counts, n_documents = count_documents(finder.candidates(documents))
    commonest = np.argsort(-counts, kind="stable")[:most]
    counted, firsts = np.unique(shortened(keys[commonest]), return_index=True)
    holders = np.append(counts[commonest[firsts]], 0)  # the last is for any other key
    idfs = np.log((n_documents + 2) / (holders + 1)) / IDF_STEP
    return {"counted": counted, "idfs": idfs.round().clip(1, 255).astype(np.uint8)}


def _layouts(text: str) -> list[str]:
    """A text that ends in its title is also shown with the title first, and with none."""
    if not (match := _TITLE_LAST.fullmatch(text)):
        return [text] * 3
    body, title = match.groups()
    return [text, f"{title}\n{body}", body]


def _describe(
    finder: KeywordFinder, frequencies: Frequencies, examples: list[KeywordExample]
) -> Iterator[_Text]:
    for example in examples:
        wanted = finder.keys.of_strings(example.keywords)
        for index, text in enumerate(_layouts(example.text)):
            (candidates,) = finder.candidates([text])
            if n_candidates := len(candidates.groups.keys):
                features = Features(candidates, frequencies)
                yield _Text(
                    features.numbers(slice(None), n_candidates),
                    features.template_keys(slice(None)),
                    np.isin(candidates.groups.keys, wanted),
                    index == 0,
                )
