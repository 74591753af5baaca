"""Train the names network from corpora that each label only some kinds of name."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from copy import deepcopy
from functools import cache
from itertools import pairwise
from random import Random
from statistics import mean

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from jiexi.bundle.stages import FIRST_ROW, NamesStage
from jiexi.document.tagsets import OUTSIDE
from jiexi.features.hashing import Hasher
from jiexi.features.names import COLUMNS, NameFeatures, places_read, shape_rows
from jiexi.features.vocabulary import UNKNOWN, Vocabulary
from jiexi.features.wordpieces import WordPieces
from jiexi.tagging.bilstm import visible_in
from jiexi.tagging.names import spread_vectors
from jiexi.text.batch import Batch, code_points
from jiexi.text.rules import constraints
from jiexi.text.sentences import sentence_ends
from jiexi.text.shapes import SPACE
from jiexi_training.corpora.examples import Example
from jiexi_training.corpora.word_lists import Listed, read_word_list
from jiexi_training.features.vocabulary import NO_KEYS, FeatureDropout, choose_keys
from jiexi_training.systems.model import Model
from jiexi_training.systems.names import conventions, lessons, word_lists
from jiexi_training.systems.names.keeping import Rehearsal
from jiexi_training.systems.names.lessons import DERIVED, Lesson, Targets
from jiexi_training.systems.names.network import NamesNetwork
from jiexi_training.systems.names.settings import NamesSettings
from jiexi_training.systems.names.variation import Things, Variation, cropped
from jiexi_training.systems.trainer import Job, Minibatch, Trainer, extended
from jiexi_training.systems.word_vectors import encoder_vectors

_LONG_CLAUSE = re.compile("[\u4e00-\u9fff]{12,}")
_GLUED = 0.75  # how often a sentence runs on from one that ends in a mark, as in a paragraph
_ROUND = 256  # a batch has a multiple of so many rows, since each new size needs new kernels
_WORDS_WEIGHT = 0.3  # of the loss on words and tags, against that on names
_REHEARSED = 2  # characters of general text for each of the corpus's, in fine-tuning
_PLANTED = 0.5  # the chance that such a sentence is given one of the new names
_NAME_COPIES = 8  # how many times an n-gram in a name counts, when rows are given out
_PRETRAINED_SCALE = 0.4
_NEVER = -1e4


class NamesTrainer(Trainer):
    job: Job[NamesSettings]
    sort_by_size = False

    def __init__(self, job: Job[NamesSettings]) -> None:
        super().__init__(job)
        recipe = job.recipe
        self.settings = settings = job.network_settings(recipe.network)
        inherited = job.init.arrays if job.init else {}
        arrays = {"folds": job.folds()}
        self._folds, self._hasher = dict(arrays["folds"].tolist()), Hasher(arrays["folds"])
        self._check()
        self._tags = self._choose_tags()
        self._targets = Targets(self._tags["main"][1:])
        self.sources = [self._lessons(source.corpus, source.head) for source in recipe.train]
        self._reconcile()
        words = word_lists.labelled_words(self._listed())
        if job.init:  # the classes have been learnt
            arrays |= {name: inherited[name] for name in ("words", "class_sizes")}
        else:
            arrays |= word_lists.word_arrays(words, self._hasher, recipe.max_words)
        named = (own for source in self.sources for own in source if not own.word_targets)
        self._vary = Variation(
            named if recipe.variation or recipe.rolls else [], words, self._targets
        )
        for source in self.sources:  # made once, so that an encoder can read them in advance
            random = Random(len(source))
            chosen = [
                own for own in source if not own.word_targets and random.random() < recipe.rolls
            ]
            source += filter(None, (self._vary.crowded(own, random) for own in chosen))
        self._things = Things(words if recipe.variation else {})
        keeps = recipe.keeps_labels and recipe.keep
        self._general = Rehearsal(job, varied=not settings.encoded) if keeps else None
        everything = "".join(own.text for source in self.sources for own in source)
        chars = [char for char, n in Counter(everything).most_common() if n >= recipe.min_count[0]]
        arrays |= self._choose_keys(inherited, chars)
        stage = NamesStage(
            tags=tuple(self._tags["main"]),
            other_heads={head: tuple(own) for head, own in self._tags.items() if head != "main"},
            reach=sum(settings.dilations),
            n_rows=FIRST_ROW + len(arrays["keys"]),
            n_characters=FIRST_ROW + len(arrays["characters"]),
            n_classes=len(arrays["class_sizes"]),
            vector_width=self._use_encoder() if settings.encoded else 0,
            network=settings.model_dump(mode="json"),
        )
        self.model, self._features = Model(NamesNetwork(stage), arrays), NameFeatures(arrays)
        if settings.characters_from and not job.init:
            self._start_characters([char for char in chars if not char.isspace()])
        self.start_from_init()
        self._kept = deepcopy(self.model.network) if keeps else None
        known = job.init.config.tags if job.init else ()
        self._old_labels = self._targets.outside(set(stage.tags) - set(known))
        self._new_names = [
            (own.text[start:end], own.targets[start:end])
            for source in (self.sources if keeps else ())
            for own in source
            for start, end, label in own.names
            if label not in known
        ]
        self._penalties = torch.from_numpy(np.where(self._targets.allowed, 0, _NEVER)).float()

    def loss(self, batch: Minibatch, rng: np.random.Generator) -> Tensor:
        network, random = self.model.network, Random(int(rng.integers(1 << 62)))
        items = [self._varied(own, random) for own in batch.items]
        if self._general:  # it has any of the old labels, and none of the new
            texts = self._general.draw(_REHEARSED * sum(len(own.text) for own in items), random)
            items += [self._rehearsed(text, random) for text in texts]
        inputs, scored, targets, word_targets = self._lay_out(items, rng)
        hidden = network.hidden(*inputs).index_select(0, scored)
        scores = functional.pad(network.heads["main"](hidden).float(), (1, 0))  # outside scores 0
        penalties = self._penalties.to(network.device).index_select(0, targets)
        # The gradient is that of the likelihood of all the allowed states together. To keep what
        # a model knows, it is that model which shares the probability out among them.
        with torch.no_grad():
            guide = scores
            if self._kept:
                guide = functional.pad(self._kept.to(network.device)(*inputs)[scored], (1, 0))
            wanted = (guide + penalties).softmax(1)
        loss = functional.cross_entropy(scores, wanted)
        if batch.head != "main":
            positions, tags = network.heads[batch.head](hidden).float().tensor_split([4], 1)
            loss = loss + _WORDS_WEIGHT * functional.cross_entropy(positions, word_targets % 4)
            loss = loss + _WORDS_WEIGHT * functional.cross_entropy(tags, word_targets // 4)
        return loss

    def dev_scores(self) -> dict[str, float]:
        recipe = self.job.recipe
        each = {name: self.scores_on(name)["name_f1"] for name in recipe.dev_corpora()}
        return {"name_f1": round(mean(each.values()), 2), **(each if recipe.more_dev else {})}

    def _reconcile(self) -> None:
        recipe = self.job.recipe
        if lax := [i for i, own in enumerate(recipe.train) if own.corpus in recipe.incomplete]:
            others = (source for i, source in enumerate(self.sources) if i not in lax)
            named = [own for source in others for own in source if not own.word_targets]
            usual = conventions.usual_names(named)
            for i in lax:
                self.sources[i] = [
                    conventions.excused(own, usual, self._targets) for own in self.sources[i]
                ]

    def _varied(self, lesson: Lesson, random: Random) -> Lesson:
        chance = self.job.recipe.variation if lesson.names and not lesson.word_targets else 0
        if random.random() < chance / 2:
            lesson = cropped(lesson, random)
        if random.random() < chance / 8:
            return self._things.planted(lesson, random)
        return self._vary(lesson, random) if random.random() < chance else lesson

    def _rehearsed(self, text: str, random: Random) -> Lesson:
        """A name of a new type may be put in, or it would be learnt only in the corpus's style."""
        lesson = Lesson(text, self._old_labels * len(text))
        if self._new_names and not self.settings.encoded and random.random() < _PLANTED:
            (name, own), at = random.choice(self._new_names), random.randrange(len(text))
            return lesson.spliced(at, at, name, own)
        return lesson

    def _lay_out(
        self, items: list[Lesson], rng: np.random.Generator
    ) -> tuple[list[Tensor], Tensor, Tensor, Tensor]:
        """The network's inputs, the outputs that are of visible characters, and their targets."""
        network = self.model.network
        blank, glued = "\n" * (network.reach + 1), rng.random(len(items)) < _GLUED
        joins = [
            "" if glue and own.text[-1] in "。！？，；”" else blank
            for own, glue in zip(items, glued, strict=True)
        ]

        def joined(parts: Iterable[str]) -> str:
            return "".join(part + join for part, join in zip(parts, joins, strict=True))

        text = joined(own.text for own in items)
        batch = Batch([text + "\n" * _ROUND], len(blank))
        places = places_read(batch)
        places = places[: max(len(places) // _ROUND * _ROUND, len(places) - _ROUND + 1)]
        shapes = shape_rows(batch, constraints(batch.shapes))
        rows = self._features.rows(batch.codes[places], shapes[places])
        rows[:, COLUMNS[1]] = self._drop_grams(rows[:, COLUMNS[1]], rng)
        hidden = rng.random((len(rows), 2)) < self.job.recipe.feature_dropout / 4
        rows[hidden[:, 0], 0] = UNKNOWN
        rows[hidden[:, 1], COLUMNS[2].start + 1 :] = 0
        visible = batch.shapes[places] != SPACE
        inputs = [network.tensor(rows)]
        if self.settings.encoded:
            vectors = np.concatenate([self._vectors(own.text) for own in items])
            inputs.append(network.tensor(spread_vectors(vectors, visible)).float())
        chars = places[visible] - len(blank)
        targets = code_points(joined(own.targets for own in items))[chars]
        words = code_points(joined(own.word_targets or own.targets for own in items))[chars]
        scored = visible.nonzero()[0] - network.reach
        return inputs, network.tensor(scored), network.tensor(targets), network.tensor(words)

    def _check(self) -> None:
        job, recipe = self.job, self.job.recipe
        if "cut" not in job.earlier:
            raise job.fail("a cut stage must come before it")
        if self.settings.encoded and not getattr(job.earlier["cut"].config, "encoder", None):
            raise job.fail("network.encoded needs a cut stage with a pretrained encoder")
        if self.settings.encoded and recipe.variation:
            raise job.fail("variation cannot be used with network.encoded")
        if job.init and recipe.word_lists and not recipe.variation:
            raise job.fail("with init, the stage keeps that model's word lists")
        for source in recipe.train:
            if source.head != "main" and "tags" not in job.data.annotations(source.corpus):
                raise job.fail(
                    f"a head other than 'main' learns tags, and {source.corpus} has none"
                )

    def _choose_tags(self) -> dict[str, list[str]]:
        job, seen = self.job, defaultdict[str, set[str]](set)
        seen["main"] = set(DERIVED if job.recipe.derive else ())
        for source in job.recipe.train:
            seen[source.head].update(*(e.tags or () for e in job.data.examples(source.corpus)))
        known = job.init.config.tags if job.init and job.recipe.keeps_labels else [OUTSIDE]
        tags = {head: extended(known if head == "main" else [], own) for head, own in seen.items()}
        if len(tags["main"]) < 2:
            raise job.fail("the corpora for the head 'main' hold no names")
        return tags

    def _lessons(self, corpus: str, head: str) -> list[Lesson]:
        job, derive = self.job, self.job.recipe.derive
        examples = job.data.examples(corpus)
        if not job.recipe.derive and head != "main":
            raise job.fail("a corpus of words and tags needs derive = true")
        if head != "main":
            tags = {tag: index for index, tag in enumerate(self._tags[head])}
            made = [
                lessons.from_words(e, self._targets, tags, e.text.translate(self._folds))
                for e in examples
            ]
        else:
            spoken = {tag for e in examples for tag in e.tags or () if tag != OUTSIDE}
            outside = self._targets.outside(spoken | set(DERIVED if derive else ()))
            made = [self._from_names(part, outside) for e in examples for part in e.sentences()]
        held = self._held_out_clauses()
        made = [own for own in made if not held or held.isdisjoint(_LONG_CLAUSE.findall(own.text))]
        repeats = job.recipe.repeats
        counts = (max((repeats.get(name[2], 1) for name in own.names), default=1) for own in made)
        return [own for own, count in zip(made, counts, strict=True) for _ in range(count)]

    def _from_names(self, example: Example, outside: str) -> Lesson:
        folded = example.text.translate(self._folds) if self.job.recipe.derive else None
        names = lessons.names_of(example)
        return lessons.from_names(example.text, names, self._targets, outside, folded)

    def _held_out_clauses(self) -> set[str]:
        examples = (e for name in self.job.recipe.held_out for e in self.job.data.examples(name))
        return {clause for example in examples for clause in _LONG_CLAUSE.findall(example.text)}

    def _listed(self) -> Iterator[Listed]:
        for corpus in map(self.job.data.corpus, self.job.recipe.word_lists):
            for path in self.job.data.paths(corpus.path):
                yield from read_word_list(path, corpus.format)

    def _choose_keys(
        self, inherited: dict[str, np.ndarray], chars: list[str]
    ) -> dict[str, np.ndarray]:
        """The characters and n-grams that get rows."""
        recipe, everything = self.job.recipe, [own for source in self.sources for own in source]
        names = [own.text[a:b] for own in everything for a, b, _ in own.names]
        texts = [own.text for own in everything if not own.word_targets]
        keys = self._hasher.ngram_keys(Batch(texts + names * _NAME_COPIES, 1).codes, [2, 3]).T
        known = inherited.get("characters", NO_KEYS)
        characters = choose_keys([self._character_keys(["\n", *chars])], [1], 1 << 16, known)
        counts = recipe.min_count[1:] or recipe.min_count
        grams = choose_keys([*keys], counts, recipe.max_rows, inherited.get("keys", NO_KEYS))
        rows, size = Vocabulary(grams).rows(keys), FIRST_ROW + len(grams)
        self._drop_grams = FeatureDropout(rows, size, recipe.feature_dropout, recipe.rare_dropout)
        return {"characters": characters, "keys": grams}

    def _character_keys(self, chars: list[str]) -> np.ndarray:
        return self._hasher.ngram_keys(code_points("".join(chars)), [1])[:, 0]

    def _start_characters(self, chars: list[str]) -> None:
        table = self.model.network.characters.weight.data
        rows = Vocabulary(self.model.arrays["characters"]).rows(self._character_keys(chars))
        rows, firsts = np.unique(rows, return_index=True)
        chars = [chars[index] for index in firsts[rows != UNKNOWN]]
        vectors = encoder_vectors(self.settings.characters_from, 0, chars, table.shape[1])
        table[rows[rows != UNKNOWN]] = _PRETRAINED_SCALE * vectors

    def _use_encoder(self) -> int:
        """Encode the sentences that the cut stage's cache lacks, and return the vectors' width."""
        job, cut = self.job, self.job.earlier["cut"]
        facts, self._cache = cut.network.config.encoder, cut.network.cache
        pieces = WordPieces(cut.texts["tokenizer"], cut.arrays["folds"], facts.max_chars)

        @cache
        def windows(text: str) -> list[tuple[np.ndarray, np.ndarray]]:
            sentences = (text[a:b] for a, b in pairwise([0, *sentence_ends(text)]))
            return [window for sentence in sentences for window in pieces.windows(sentence)]

        self._windows = windows
        texts = [own.text for source in self.sources for own in source]
        texts += self._general.texts if self._general else []
        dev = job.recipe.dev_corpora()
        texts += [example.text for name in dev for example in job.data.examples(name)]
        self._cache.fill(own for text in texts for own, _ in windows(text))
        return int(facts.width)

    def _vectors(self, text: str) -> np.ndarray:
        """[n_visible_chars, width]"""
        vectors = [self._cache[pieces][reads] for pieces, reads in self._windows(text)]
        return np.concatenate(vectors)[visible_in(text)]
