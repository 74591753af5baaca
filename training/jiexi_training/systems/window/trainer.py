"""Train the window network: to segment, to segment and tag, or to tag given words."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from jiexi.bundle.stages import WindowStage
from jiexi.features.hashing import WORD_TEMPLATES
from jiexi.features.vocabulary import Vocabulary, spread
from jiexi.tagging.window import margin_for
from jiexi.text.batch import code_points
from jiexi_training.corpora.examples import Example
from jiexi_training.features import unlabelled
from jiexi_training.features.layout import Layout
from jiexi_training.features.vocabulary import NO_KEYS, choose_keys
from jiexi_training.systems.model import Model
from jiexi_training.systems.tagging.crf import lattice_loss
from jiexi_training.systems.tagging.gains import boundary_gains
from jiexi_training.systems.tagging.trainer import TaggingTrainer
from jiexi_training.systems.trainer import Job, Minibatch
from jiexi_training.systems.window.network import WindowNetwork
from jiexi_training.systems.window.settings import WindowSettings
from jiexi_training.systems.word_vectors import pretrained_words

_PRETRAINED_SCALE, _WORD_VECTOR_SCALE = 0.3, 0.6


class WindowTrainer(TaggingTrainer):
    job: Job[WindowSettings]

    def __init__(self, job: Job[WindowSettings]) -> None:
        self.settings = settings = job.network_settings(job.recipe.network)
        super().__init__(job, settings.language)
        self._check()
        self.sort_by_size = settings.output in ("words", "joint")
        self._margin = margin_for(settings.reach, settings.all_orders)
        layout = Layout([e for own in self.sources for e in own], self._margin)
        keys = self._keys(layout)
        by_word = settings.output == "tags"
        embedded = keys if by_word else keys[:, np.isin(settings.all_orders, settings.orders)]
        gains = []
        if job.recipe.rows_by == "gain":
            free, gold = layout.free_gaps()
            gains = boundary_gains(embedded, settings.orders, free, gold[:, None])
        raw = self._unlabelled_keys()
        chosen = self.inherited.get("keys", NO_KEYS)
        if job.recipe.pretrain:  # characters that only the unlabelled text has get vectors too
            chosen = choose_keys([raw[1]], [20], job.recipe.max_rows, chosen)
        chosen = choose_keys(
            [*embedded.T], job.recipe.min_count, job.recipe.max_rows, chosen, gains
        )
        pretrained = None
        if job.recipe.vectors:
            chosen, pretrained = pretrained_words(
                job, self.hasher, chosen, settings.embedding_width
            )
        n_embedded = len(Vocabulary(chosen))
        if settings.statistics and raw:
            counted = [raw[settings.statistics_order]]
            chosen = choose_keys(counted, [3], len(chosen) + job.recipe.max_rows, chosen)
        self._vocabulary = Vocabulary(chosen)
        n_rows = len(self._vocabulary)
        tags, other_heads = self.choose_tags(tagged=settings.output in ("joint", "tags"))
        stage = WindowStage(
            tags=tags,
            other_heads=other_heads,
            orders=() if by_word else tuple(settings.all_orders),
            templates=settings.templates if by_word else (),
            language=settings.language,
            reach=settings.reach,
            n_rows=n_rows,
            n_embedded=n_embedded,
            network=settings.model_dump(mode="json"),
        )
        self.model = Model(WindowNetwork(stage), {**self.arrays, "keys": chosen})
        self._drop = self.feature_dropout(self._vocabulary.rows(keys), n_rows)
        self._learn_from_unlabelled(raw)
        if pretrained is not None:
            self.model.network.embedding.weight.data += _WORD_VECTOR_SCALE * pretrained
        self.start_from_init()

    def loss(self, batch: Minibatch, rng: np.random.Generator) -> Tensor:
        network, settings, tags = self.model.network, self.settings, self.tags[batch.head]
        examples: list[Example] = batch.items
        # After a full stop, the runtime's windows see on into the next sentence.
        after_stop = [False] + [example.text[-1] in "。！？”" for example in examples[:-1]]
        glued = after_stop & (rng.random(len(examples)) < 0.6)
        layout = Layout(examples, self._margin, glued.tolist())
        rows = self._drop(self._vocabulary.rows(self._keys(layout)), rng)
        left = settings.reach[0]
        if settings.output == "tags":
            runs = layout.firsts[np.append(~glued, True)]
            rows, places = spread(rows, runs, max(settings.reach))
            scores = network(network.tensor(rows), batch.head)[network.tensor(places - left)]
            return functional.cross_entropy(scores, network.tensor(layout.tag_ids(tags)))
        output = network(network.tensor(rows), batch.head)
        if settings.output == "gaps":
            free, gold = layout.free_gaps(settings.language)
            scores = output[network.tensor(free - left), 0]
            weight = scores.new_tensor(self.job.recipe.boundary_weight)
            total = functional.binary_cross_entropy_with_logits(
                scores, network.tensor(gold), reduction="sum", pos_weight=weight
            )
            return total / len(rows)
        scores = output[0].index_select(0, network.tensor(layout.visible - left))
        gold = layout.states(tags)
        return lattice_loss(self.job.recipe.loss, scores, output[1], gold, layout.lengths)

    def _check(self) -> None:
        job, settings = self.job, self.settings
        if (settings.output == "tags") != (job.task == "tag"):
            raise job.fail(f"a window network with output {settings.output!r} cannot do this task")
        if job.task == "tag" and "cut" not in job.earlier:
            raise job.fail("a cut stage must come before it")
        if len(settings.windows) != len(settings.widths):
            raise job.fail("network.windows and network.widths need one number a layer")
        if not settings.orders or list(settings.orders) != sorted(set(settings.orders)):
            raise job.fail("network.orders must be a rising list")
        if set(settings.templates) - set(WORD_TEMPLATES):
            raise job.fail(f"network.templates must be among {', '.join(WORD_TEMPLATES)}")
        if job.recipe.loss == "perceptron" and settings.output == "gaps":
            raise job.fail("the perceptron loss needs a lattice: output 'words' or 'joint'")
        if job.recipe.boundary_weight != 1 and settings.output != "gaps":
            raise job.fail("boundary_weight is for the output 'gaps'")
        if settings.language == "en" and settings.output != "gaps":
            raise job.fail("network.language = 'en' is for the output 'gaps'")
        counts_text = job.recipe.pretrain or (settings.statistics and not job.init)
        if counts_text and not job.recipe.unlabelled:
            raise job.fail("pretrain and network.statistics need `unlabelled` text")

    def _keys(self, layout: Layout) -> np.ndarray:
        if self.settings.output == "tags":
            templates = self.settings.templates
            return self.hasher.word_keys(layout.codes, layout.starts, layout.ends, templates)
        return self.hasher.ngram_keys(layout.codes, self.settings.all_orders)

    def _unlabelled_keys(self) -> dict[int, np.ndarray]:
        """The keys of the unlabelled text, by order."""
        job = self.job
        if not job.recipe.unlabelled or not (job.recipe.pretrain or self.settings.statistics):
            return {}
        text = "\n".join(line for name in job.recipe.unlabelled for line in job.data.lines(name))
        orders = sorted({1, self.settings.statistics_order} if self.settings.statistics else {1})
        return dict(zip(orders, self.hasher.ngram_keys(code_points(text), orders).T, strict=True))

    @torch.no_grad()
    def _learn_from_unlabelled(self, raw: dict[int, np.ndarray]) -> None:
        network, settings, n_rows = self.model.network, self.settings, len(self._vocabulary)
        if self.job.recipe.pretrain:
            rows = self._vocabulary.rows(raw[1])
            vectors = unlabelled.pretrain_embeddings(rows, n_rows, settings.embedding_width)
            network.embedding.weight += _PRETRAINED_SCALE * vectors[: len(network.embedding.weight)]
        if settings.statistics and raw:
            order = settings.statistics_order
            rows = self._vocabulary.rows(raw[order])
            buckets = unlabelled.neighbour_statistics(rows, raw[1], order, n_rows)
            network.set_statistics(torch.from_numpy(buckets))
