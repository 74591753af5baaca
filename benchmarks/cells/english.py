"""Trees from raw English, beside spaCy."""

from dataclasses import replace
from pathlib import Path

import jiexi
import peers
from cells import Calls, Headline, each, parse


def _ours(words: Path | None) -> Calls:
    return parse.calls_of(jiexi.load("en-ud", threads=1, user_dict=words))


def _peers(_: Path | None) -> Calls:
    # What is left gives the same as en-ud: words, sentences, Universal tags and trees.
    if not (spacy := peers.spacy_model("en_core_web_sm", exclude=["ner", "lemmatizer"])):
        return {}
    return {"spaCy": lambda texts: list(spacy.pipe(texts)), "spaCy, single": each(spacy)}


TASK = replace(
    parse.TASK,
    ours=_ours,
    peers=_peers,
    n_chars=32_000,
    language="en",
    takes_dictionary=False,
    command=("parse", "-m", "en-ud"),
    headlines={
        "`en-ud` from raw text, batched": Headline("pipe", "spaCy"),
        "`en-ud` on one sentence": Headline("single", "spaCy, single"),
    },
)
