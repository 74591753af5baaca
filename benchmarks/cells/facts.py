"""Facts from raw text, beside spaCy parsing the same text."""

from pathlib import Path

import jiexi
import peers
from cells import Calls, Headline, Task, each


def _ours(_: Path | None) -> Calls:
    rel = jiexi.load_relations("zh-facts", threads=1)
    # `extract` refuses a line in another language, which the corpora have a few of.
    return {"single": each(lambda text: rel.extract_batch([text])), "batch": rel.extract_batch}


def _peers(_: Path | None) -> Calls:
    if not (spacy := peers.spacy_model("zh_core_web_sm", exclude=["ner"])):
        return {}
    return {"spaCy": lambda texts: list(spacy.pipe(texts)), "spaCy, single": each(spacy)}


TASK = Task(
    ours=_ours,
    peers=_peers,
    n_chars=8_000,
    command=("relate", "-m", "zh-facts"),
    headlines={"facts, batched": Headline("batch", "spaCy")},
)
