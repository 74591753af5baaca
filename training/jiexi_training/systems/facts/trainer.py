"""Train the network that finds facts."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import softplus

from jiexi.bundle.stages import FactStage
from jiexi.features.hashing import Hasher
from jiexi.features.vocabulary import FIRST_ROW, UNKNOWN
from jiexi.relations.facts import FactFinder
from jiexi.relations.proposals import (
    MOST_SPANS,
    CharacterFeatures,
    Proposals,
    padded_length,
    propose,
)
from jiexi.text.batch import code_points
from jiexi_training.features.folding import script_folds
from jiexi_training.features.vocabulary import NO_KEYS, choose_keys
from jiexi_training.systems.facts.network import NEVER, FactNetwork
from jiexi_training.systems.facts.sentences import Negatives, Sentence, Swapper, denied, labelled
from jiexi_training.systems.facts.settings import FactSettings
from jiexi_training.systems.facts.vocabulary import encoder_chars, listed_words
from jiexi_training.systems.model import Model
from jiexi_training.systems.trainer import Job, Minibatch, Trainer, extended

_GROUP_SIZES = (7, MOST_SPANS)  # sentences with few spans are not padded to those with many
_SUSPECT = 0.15  # a screened sentence is learnt from if a wrong fact is this likely
_MOST_SUSPECTS = 0.1  # as a share of the screened sentences


class FactTrainer(Trainer):
    job: Job[FactSettings]

    def __init__(self, job: Job[FactSettings]) -> None:
        super().__init__(job)
        recipe, settings = job.recipe, job.network_settings(job.recipe.network)
        if job.earlier or any(source.head != "main" for source in recipe.train):
            raise job.fail("a facts network follows no other stage, and has one head")
        # Public corpora repeat each other's sentences, of which the first with all its facts stays.
        corpora, taken = [], {example.text for example in job.data.triples(str(recipe.dev))}
        for source in recipe.train:
            own = job.data.triples(source.corpus)
            corpora.append([example for example in own if example.text not in taken] or own)
            taken |= {example.text for example in own if example.complete}
        counts = Counter(t.label for own in corpora for example in own for t in example.triples)
        old = job.init_config(FactStage)
        seen = {label for label, count in counts.items() if count >= recipe.min_facts}
        self._labels = labels = extended(old.labels if old and recipe.keeps_labels else (), seen)
        self.sources = [labelled(own, labels) for own in corpora]
        sentences = [sentence for own in self.sources for sentence in own]
        if not any(sentence.triples for sentence in sentences):
            raise job.fail("no fact of the corpora has its subject and its object in one sentence")

        arrays = dict(job.init.arrays) if job.init else {"folds": script_folds(), "keys": NO_KEYS}
        hasher, vectors = Hasher(arrays["folds"]), None
        if settings.encoder and not job.init:
            arrays["keys"], vectors = encoder_chars(settings.encoder, hasher, settings.char_width)
        if recipe.word_lists or not job.init:
            lines = (line for name in recipe.word_lists for line in job.data.lines(name))
            arrays |= listed_words(lines, hasher)
        keys = hasher.ngram_keys(code_points("".join(s.text for s in sentences)), [1])[:, 0]
        arrays["keys"] = choose_keys([keys], recipe.min_count, recipe.max_rows, arrays["keys"])
        cues = {**(old.cues if old else {}), **{k: cue.pattern for k, cue in recipe.cues.items()}}
        stage = FactStage(
            cues={label: cues[label] for label in labels if label in cues},
            labels=tuple(labels),
            n_rows=FIRST_ROW + len(arrays["keys"]),
            n_words=len(arrays["words"]),
            network=settings.model_dump(mode="json"),
        )
        self.model = Model(FactNetwork(stage), arrays)
        if vectors is not None:
            table = self.model.network.chars.weight.data.mul_(0.3)
            table[FIRST_ROW : FIRST_ROW + len(vectors), : vectors.shape[1]] = 0.7 * vectors
        self.start_from_init()

        self._features, self._swap = CharacterFeatures(arrays), Swapper(sentences, recipe.swap)
        text = [line for name in recipe.negatives for line in job.data.lines(name)]
        self._negatives = Negatives(text, labels, cues)

    def dev_scores(self) -> dict[str, float]:
        return {"micro_f1": super().dev_scores()["micro_f1"]}

    def drawn(self, rng: np.random.Generator) -> dict[str, list[Sentence]]:
        recipe, negatives = self.job.recipe, self._negatives
        sentences = [self._swap(sentence, rng) for sentence in super().drawn(rng)["main"]]
        denials = (denied(own, rng) for own in sentences if rng.random() < recipe.denial)
        sentences += [own for own in denials if not own.triples]
        sentences += map(negatives.sentence, negatives.draw(recipe.n_negatives, rng))
        screened = negatives.draw(recipe.n_screened, rng)
        found = FactFinder(self.model.stage(), uncued_cost=0).find(screened, _SUSPECT)
        suspects = [(negatives.sentence(t), f) for t, f in zip(screened, found, strict=True) if f]
        wrong = [s for s, facts in suspects if any(s.known[fact.label] for fact in facts)]
        return {"main": sentences + wrong[: round(_MOST_SUSPECTS * len(screened))]}

    def batches(self, rng: np.random.Generator) -> list[Minibatch]:
        """Batches have few shapes, since PyTorch compiles its LSTM anew for each."""
        sentences, batches = self.drawn(rng)["main"], []
        lengths = np.array([padded_length(len(sentence.text)) for sentence in sentences])
        for length in np.unique(lengths).tolist():
            own = rng.permutation((lengths == length).nonzero()[0])
            size = min(max(self.job.recipe.batch_size // length, 1), len(own))
            for group in np.resize(own, (round(len(own) / size), size)):
                batches.append(Minibatch("main", [sentences[i] for i in group]))
        return [batches[i] for i in rng.permutation(len(batches))]

    def loss(self, batch: Minibatch, rng: np.random.Generator) -> Tensor:
        network, recipe, sentences = self.model.network, self.job.recipe, batch.items
        lengths, rows = self._features([sentence.text for sentence in sentences])
        rows[:, :, 0][rng.random(rows.shape[:2]) < recipe.feature_dropout] = UNKNOWN
        states, odds = network.spans(network.tensor(lengths), network.tensor(rows))
        # Pairs come in many shapes, and PyTorch would compile 16-bit products anew for each.
        with torch.autocast(network.device.type, enabled=False):
            total = self._total_loss(sentences, lengths, states.float(), odds)
        return total * (100 / max(recipe.batch_size, 1))

    def _total_loss(
        self, sentences: Sequence[Sentence], lengths: np.ndarray, states: Tensor, odds: Tensor
    ) -> Tensor:
        network = self.model.network
        right, counted = _span_targets(sentences, odds.shape)
        total = (softplus(odds) * network.tensor(counted)).sum()
        total = total - odds[network.tensor(right)].sum()
        # The right spans are paired, and so are those that the network would wrongly propose.
        proposals = propose(np.where(right, -NEVER, odds.detach().cpu().numpy()))
        for members, count in proposals.groups(_GROUP_SIZES):
            own = Proposals(proposals.counts[members], proposals.spans[members, :count])
            index, spans = network.tensor(members), network.tensor(own.spans)
            real = network.tensor(np.arange(count) < own.counts[:, None])
            own_odds = odds[index[:, None], spans[:, :, 0], spans[:, :, 1] - spans[:, :, 0]]
            own_odds = torch.where(real, own_odds, NEVER)
            own_lengths = network.tensor(lengths[members])
            scores = network.pairs(states[index], own_lengths, spans, own_odds)
            total = total + self._pair_loss([sentences[i] for i in members], own, scores)
        return total

    def _pair_loss(
        self, sentences: Sequence[Sentence], proposals: Proposals, scores: Tensor
    ) -> Tensor:
        """A corpus gives strings, so a fact is found if any pair of their mentions has it."""
        wrong = np.zeros(scores.shape, np.float32)  # [sentence, head, tail, label]
        places: list[tuple[int, int, int, int]] = []
        facts: list[int] = []  # the number of the fact that each place would state
        for index, (sentence, count) in enumerate(zip(sentences, proposals.counts, strict=True)):
            wrong[index, :count, :count] = sentence.known
            mentions: dict[str, list[int]] = {}
            for number, (first, last) in enumerate(proposals.spans[index, :count].tolist()):
                mentions.setdefault(sentence.text[first : last + 1], []).append(number)
            for head, label, tail in sentence.triples:
                column = self._labels.index(label)
                own = [
                    (index, a, b, column)
                    for a in mentions.get(head, ())
                    for b in mentions.get(tail, ())
                ]
                facts += [facts[-1] + 1 if facts else 0] * len(own)
                places += own
        tensor = self.model.network.tensor
        if not places:
            return (softplus(scores) * tensor(wrong)).sum()
        right = tuple(np.array(places).T)
        wrong[right] = 0
        owned = tensor(np.array(facts) == np.arange(facts[-1] + 1)[:, None])
        best = torch.where(owned, scores[tuple(map(tensor, right))], -1e4).logsumexp(dim=1)
        missed = self.job.recipe.fact_weight * softplus(-best).sum()
        return (softplus(scores) * tensor(wrong)).sum() + missed


def _span_targets(
    sentences: Sequence[Sentence], shape: Sequence[int]
) -> tuple[np.ndarray, np.ndarray]:
    """[sentence, first, length - 1]: the right spans, and those that are known either way.

    In a partly labelled sentence, only a span that overlaps a right one is known to be wrong.
    """
    right, counted = np.zeros(shape, bool), np.zeros(shape, bool)
    firsts = np.arange(shape[1])[:, None]
    lasts = firsts + np.arange(shape[2])
    for index, sentence in enumerate(sentences):
        counted[index] = sentence.complete
        for string, starts in sentence.mentions().items():
            for start in starts:
                right[index, start, len(string) - 1] = True
                if not sentence.complete:
                    counted[index] |= (firsts < start + len(string)) & (lasts >= start)
    return right, counted
