"""Trees from raw text, beside spaCy and UDPipe."""

from pathlib import Path

import jiexi
import peers
from cells import Calls, Headline, Task, each


def _read(doc: jiexi.Doc) -> object:
    return [(token.text, token.pos, token.head_id, token.deprel) for token in doc]


def _ours(words: Path | None) -> Calls:
    return calls_of(jiexi.load("zh-ud", threads=1, user_dict=words))


def calls_of(nlp: jiexi.Pipeline) -> Calls:
    return {
        "single": each(lambda text: _read(nlp(text))),
        "pipe": lambda texts: list(map(_read, nlp.pipe(texts))),
        "columns": nlp.columns,
    }


def _peers(_: Path | None) -> Calls:
    calls: Calls = {}
    if spacy := peers.spacy_model("zh_core_web_sm", exclude=["ner"]):
        calls |= {"spaCy": lambda texts: list(spacy.pipe(texts)), "spaCy, single": each(spacy)}
    if udpipe := peers.udpipe("tokenize"):
        calls |= {
            "UDPipe": lambda texts: udpipe("\n\n".join(texts)),
            "UDPipe, single": each(udpipe),
        }
    return calls


TASK = Task(
    ours=_ours,
    peers=_peers,
    n_chars=16_000,
    takes_dictionary=True,
    command=("parse",),
    headlines={
        "`zh-ud` from raw text, batched": Headline("pipe", "UDPipe"),
        "`zh-ud` on one sentence": Headline("single", "UDPipe, single"),
    },
)
