"""Names, beside spaCy with only its name finder running."""

from pathlib import Path

import jiexi
import peers
from cells import Calls, Headline, Task, each

_NOT_FOR_NAMES = ["tok2vec", "tagger", "parser", "attribute_ruler"]


def _ours(_: Path | None) -> Calls:
    nlp = jiexi.load("zh", threads=1)
    return {
        "single": each(lambda text: nlp(text, tasks=["entities"]).entities),
        "pipe": lambda texts: [doc.entities for doc in nlp.pipe(texts, tasks=["entities"])],
    }


def _peers(_: Path | None) -> Calls:
    if not (spacy := peers.spacy_model("zh_core_web_sm", exclude=_NOT_FOR_NAMES)):
        return {}
    return {
        "spaCy": lambda texts: [doc.ents for doc in spacy.pipe(texts)],
        "spaCy, single": each(lambda text: spacy(text).ents),
    }


TASK = Task(
    ours=_ours,
    peers=_peers,
    n_chars=12_000,
    headlines={
        "names, batched": Headline("pipe", "spaCy"),
        "names of one sentence": Headline("single", "spaCy, single"),
    },
)
