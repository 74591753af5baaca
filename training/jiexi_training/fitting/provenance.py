"""What a model learnt from. A model inherits the terms of its teachers and its starting point."""

from collections.abc import Iterable

from jiexi.bundle.loading import Bundle
from jiexi.bundle.manifest import Credit
from jiexi_training.corpora.data import Data
from jiexi_training.fitting.recipe import Recipe
from jiexi_training.systems.model import Model

_ENCODER_TERMS = dict.fromkeys(
    ["google-bert/bert-base-chinese", "sentence-transformers/all-MiniLM-L6-v2"], "Apache-2.0"
)


def data_terms(recipe: Recipe, data: Data, models: Iterable[Model]) -> tuple[Credit, ...]:
    corpora = [data.corpus(name) for name in recipe.training_corpora()]
    items = [Credit(corpus.credit, corpus.terms) for corpus in corpora]
    for name in filter(None, (model.network.settings.pretrained_encoder() for model in models)):
        terms = _ENCODER_TERMS.get(name, "see the encoder's own licence")
        items.append(Credit(f"The pretrained encoder {name}", terms))
    for model in [*(c.teacher for c in corpora), *(s.init for s in recipe.stages.values())]:
        items += Bundle(model).manifest.data if model else ()
    return tuple({item.credit: item for item in items}.values())
