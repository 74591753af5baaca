"""Train a parser: on the states of the static oracle, or to pick each word's head."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from jiexi.bundle.stages import BilstmStage, ParserStage
from jiexi.features.hashing import WORD_TEMPLATES, Hasher
from jiexi.features.vocabulary import Vocabulary
from jiexi.parsing.transitions import N_CORE_SLOTS, SLOTS
from jiexi.pipeline.analyser import Analyser, word_vectors
from jiexi.text.batch import batch_slices, ranges
from jiexi.text.dictionary import Dictionary
from jiexi_training.corpora.examples import Example
from jiexi_training.features.layout import Layout
from jiexi_training.features.vocabulary import NO_KEYS, choose_keys
from jiexi_training.systems.layers import pad_runs
from jiexi_training.systems.model import Model
from jiexi_training.systems.parser.network import network_for
from jiexi_training.systems.parser.oracle import oracle, projectivise, replay
from jiexi_training.systems.parser.settings import ParserSettings
from jiexi_training.systems.trainer import Job, Minibatch, Trainer, extended
from jiexi_training.systems.word_vectors import pretrained_words


@dataclass(slots=True)
class _Sentence:
    rows: np.ndarray
    tags: np.ndarray
    heads: np.ndarray  # counted from 0, with a root as its own head
    relations: np.ndarray  # -1 at a root
    vectors: np.ndarray | None
    words: np.ndarray | None = None  # what a transition parser sees at each step, and should do
    labels: np.ndarray | None = None
    actions: np.ndarray | None = None


class ParserTrainer(Trainer):
    job: Job[ParserSettings]

    def __init__(self, job: Job[ParserSettings]) -> None:
        super().__init__(job)
        self.settings = settings = job.network_settings(job.recipe.network)
        self.sort_by_size = bool(settings.lstm_layers)
        self._by_steps = settings.decoder == "transitions"
        corpora = [job.data.examples(source.corpus) for source in job.recipe.train]
        corpora = [[example for example in own if len(example.words) > 1] for own in corpora]
        examples = [example for own in corpora for example in own]
        self._check(examples)
        old = job.init_config(ParserStage)
        tagger = job.earlier.get("tag") or job.earlier.get("cut")
        seen_tags = {tag for example in examples for tag in example.tags or []}
        tags = list(tagger.config.tags) if tagger else extended(old.tags if old else (), seen_tags)
        if unknown := seen_tags - set(tags):
            raise job.fail(f"the earlier stages do not give the tags {sorted(unknown)}")
        seen = {
            r for e in examples for h, r in zip(e.heads or [], e.deprels or [], strict=True) if h
        }
        relations = extended(old.relations if old else (), seen)

        folds = job.folds()
        hasher, layout = Hasher(folds), Layout(examples, 1)
        keys = hasher.word_keys(layout.codes, layout.starts, layout.ends, settings.templates)
        known = job.init.arrays["keys"] if job.init else NO_KEYS
        chosen = choose_keys(list(keys.T), job.recipe.min_count, job.recipe.max_rows, known)
        chosen, pretrained = pretrained_words(job, hasher, chosen, settings.embedding_width)
        vocabulary = Vocabulary(chosen)
        stage = ParserStage(
            tags=tuple(tags),
            relations=tuple(relations),
            templates=settings.templates,
            slots=settings.slots,
            contextual=bool(settings.lstm_layers),
            vector_width=self._encoder_width() if settings.reduced_width else 0,
            decoder=settings.decoder,
            n_rows=len(vocabulary),
            other_heads={"arcs": ()} if job.recipe.arc_loss and self._by_steps else {},
            network=settings.model_dump(mode="json"),
        )
        self.model = Model(network_for(stage), {"folds": folds, "keys": chosen})
        if pretrained is not None:
            words = self.model.network.words.data
            scale = job.recipe.vectors_scale or settings.initial_scale
            words.copy_(torch.where(pretrained != 0, scale * pretrained, words))
        self.start_from_init()
        rows = vocabulary.rows(keys)
        self._drop = self.feature_dropout(rows, len(vocabulary))
        sentences = iter(self._sentences(layout, rows, tags, relations))
        self.sources = [[next(sentences) for _ in own] for own in corpora]

    def size(self, item: _Sentence) -> int:
        return len(item.rows)

    def loss(self, batch: Minibatch, rng: np.random.Generator) -> Tensor:
        network, recipe = self.model.network, self.job.recipe

        def joined(name: str) -> np.ndarray:
            return np.concatenate([getattr(sentence, name) for sentence in batch.items])

        lengths = np.array([len(sentence.rows) for sentence in batch.items])
        rows, tags = network.tensor(self._drop(joined("rows"), rng)), joined("tags")
        if recipe.tag_noise:
            tags = np.where(rng.random(len(tags)) < recipe.tag_noise, rng.permutation(tags), tags)
        tags = network.tensor(tags)
        if not self._by_steps:
            gold = (network.tensor(joined(name)) for name in ("heads", "relations"))
            return self._arcs_loss(network.tensor(lengths), rows, tags, *gold)
        words = joined("words").astype(np.int64)
        words += 2 + (lengths.cumsum() - lengths).repeat(2 * lengths - 2)[:, None] * (words >= 0)
        encoded = [network.tensor(joined("vectors")).float()] if self.settings.reduced_width else []
        vectors = network.vectors(network.tensor(lengths), rows, tags, *encoded)
        scores = network(
            vectors, tags, network.tensor(words), network.tensor(joined("labels")).long()
        )
        loss = cross_entropy(scores, network.tensor(joined("actions")))
        if recipe.arc_loss:
            arcs = network.arcs(vectors, network.tensor(lengths))
            loss = loss + recipe.arc_loss * cross_entropy(arcs, network.tensor(joined("heads")))
        return loss

    def _arcs_loss(
        self, lengths: Tensor, rows: Tensor, tags: Tensor, heads: Tensor, relations: Tensor
    ) -> Tensor:
        network = self.model.network
        padded, real = pad_runs(torch.column_stack([rows, tags, heads]), lengths)
        guessed, scores, roles = network(lengths, padded[:, :, :-2], padded[:, :, -2])
        labels = network.label(roles, padded[:, :, -1].clamp(max=padded.shape[1] - 1))

        def loss(found: Tensor, gold: Tensor) -> Tensor:
            return cross_entropy(found.flatten(0, 1).index_select(0, real), gold, ignore_index=-1)

        first = self.job.recipe.arc_loss * loss(guessed, heads)
        return first + loss(scores, heads) + loss(labels, relations)

    def _check(self, examples: list[Example]) -> None:
        job, settings = self.job, self.settings
        if any(source.head != "main" for source in job.recipe.train):
            raise job.fail("a parser has one head, so its corpora cannot name another")
        if not examples or not all(example.heads and example.tags for example in examples):
            raise job.fail("a parser needs CoNLL-U with UPOS tags and heads in every sentence")
        if set(settings.slots) - set(SLOTS) or not set(settings.slots) & set(SLOTS[N_CORE_SLOTS:]):
            raise job.fail(f"network.slots must be among {', '.join(SLOTS)}, with a child")
        if set(settings.templates) - set(WORD_TEMPLATES):
            raise job.fail(f"network.templates must be among {', '.join(WORD_TEMPLATES)}")
        if not settings.lstm_layers and (settings.templates != ("word",) or settings.reduced_width):
            raise job.fail("other templates than 'word', and reduced_width, need lstm_layers")
        if not self._by_steps and (settings.reduced_width or not settings.lstm_layers):
            raise job.fail("the decoder 'arcs' needs lstm_layers, and takes no reduced_width")
        if job.recipe.arc_loss and not settings.lstm_layers:
            raise job.fail("arc_loss needs lstm_layers")
        if job.recipe.predicted_tags and "cut" not in job.earlier:
            raise job.fail("predicted_tags needs an earlier stage that tags")

    def _encoder_width(self) -> int:
        cut = self.job.earlier.get("cut")
        if not (cut and isinstance(cut.config, BilstmStage) and cut.config.encoder):
            raise self.job.fail("reduced_width needs an earlier cut stage with an encoder")
        return cut.config.encoder.width

    def _sentences(
        self, layout: Layout, rows: np.ndarray, tags: list[str], relations: list[str]
    ) -> list[_Sentence]:
        index = {relation: i for i, relation in enumerate(relations)}
        examples = layout.examples
        numbers = np.array([head for e in examples for head in e.heads or []])
        places = ranges(np.zeros(len(examples), int), np.diff(layout.firsts))[0]
        labels = np.array([index.get(r, 0) for e in examples for r in e.deprels or []])
        tag_ids, vectors = layout.tag_ids(tags), None
        if self.job.recipe.predicted_tags or self.settings.reduced_width:
            predicted, vectors = self._run_earlier_stages(list(layout.examples))
            tag_ids = predicted if self.job.recipe.predicted_tags else tag_ids
        word_cuts = layout.firsts[1:-1]
        heads, to_heads = np.where(numbers, numbers - 1, places), np.where(numbers, labels, -1)
        columns = [
            *(np.split(array, word_cuts) for array in (rows, tag_ids, heads, to_heads)),
            [None] * len(examples) if vectors is None else np.split(vectors, word_cuts),
            *(self._steps(layout, labels, len(relations)) if self._by_steps else ()),
        ]
        return [_Sentence(*parts) for parts in zip(*columns, strict=True)]

    def _steps(self, layout: Layout, relations: np.ndarray, n_relations: int) -> list[list[Any]]:
        """For each sentence, the words and labels that the oracle's steps see, and its actions."""
        network, word_cuts = self.model.network, layout.firsts[1:-1]
        actions = [
            oracle(projectivise(example.heads or []), own.tolist(), n_relations)
            for example, own in zip(layout.examples, np.split(relations, word_cuts), strict=True)
        ]
        words, labels, gold = replay(actions, n_relations)
        step_cuts = 2 * (word_cuts - np.arange(1, len(actions)))
        seen = words[:, network.slots], labels[:, network.label_slots]
        return [np.split(array, step_cuts) for array in (*seen, gold)]

    def _run_earlier_stages(self, examples: list[Example]) -> tuple[np.ndarray, np.ndarray | None]:
        """The tags that the parser will be given for these words, and the encoder's vectors."""
        stages = {task: model.stage() for task, model in self.job.earlier.items()}
        analyser = Analyser(stages, Dictionary())
        texts, tags, vectors = [example.text for example in examples], [], []
        for run in batch_slices(texts, analyser.segmenter.batch_chars):
            words = analyser.accept(texts[run], [example.spans for example in examples[run]], None)
            tags.append(analyser.annotate(words, ["tag"]).tags)
            if self.settings.reduced_width:
                vectors.append(np.asarray(word_vectors(words), np.float16))
        return np.concatenate(tags), np.concatenate(vectors) if vectors else None  # type: ignore[arg-type]
