"""What a model learnt from. A model inherits the terms of its teachers and its starting point."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from jiexi.bundle.loading import Bundle
from jiexi_training.corpora.data import Data
from jiexi_training.fitting.recipe import Recipe

_ENCODER_TERMS = dict.fromkeys(
    ["google-bert/bert-base-chinese", "sentence-transformers/all-MiniLM-L6-v2"], "Apache-2.0"
)


def data_terms(
    recipe: Recipe, data: Data, stages: Iterable[dict[str, Any]]
) -> list[dict[str, str]]:
    corpora = [data.corpus(name) for name in recipe.training_corpora()]
    items = [{"credit": corpus.credit, "terms": corpus.terms} for corpus in corpora]
    for name in filter(None, (stage["network"].get("encoder") for stage in stages)):
        terms = _ENCODER_TERMS.get(name, "see the encoder's own licence")
        items.append({"credit": f"The pretrained encoder {name}", "terms": terms})
    for model in [*(c.teacher for c in corpora), *(s.init for s in recipe.stages.values())]:
        items += map(asdict, Bundle(model).manifest.data) if model else []
    return list({item["credit"]: item for item in items}.values())
