"""Parts of speech, beside jieba and rjieba, which only looks words up."""

from pathlib import Path

import jieba.posseg
import rjieba

import jiexi
import peers
from cells import Calls, Headline, Task, each
from jiexi.compat import jieba as layer


def _ours(words: Path | None) -> Calls:
    compat = layer.Tokenizer()
    compat.model.nlp = nlp = jiexi.load("zh", threads=1, user_dict=words)
    return {
        "single": each(nlp.tag),
        "batch": nlp.tag_batch,
        "jieba layer": each(layer.posseg.POSTokenizer(compat).lcut),
        "pipe": lambda texts: [
            [(token.text, token.pos) for token in doc] for doc in nlp.pipe(texts, tasks=["tag"])
        ],
        "columns": lambda texts: nlp.columns(texts, tasks=["tag"]),
    }


def _peers(words: Path | None) -> Calls:
    tagger = jieba.posseg.POSTokenizer(peers.jieba_tokenizer(words))
    return {"jieba": each(tagger.lcut), "rjieba": each(rjieba.tag)}


TASK = Task(
    ours=_ours,
    peers=_peers,
    n_chars=60_000,
    takes_dictionary=True,
    command=("tag",),
    headlines={"`tag_batch`": Headline("batch", "rjieba")},
)
