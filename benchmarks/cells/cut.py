"""Words, beside jieba and rjieba. Of the peers, only jieba takes the dictionary."""

from pathlib import Path

import rjieba

import jiexi
import peers
from cells import Calls, Headline, Task, each
from jiexi.compat import jieba as layer


def _ours(words: Path | None) -> Calls:
    nlp, tiny = (jiexi.load(name, threads=1, user_dict=words) for name in ("zh", "zh-tiny"))
    compat = layer.Tokenizer()
    compat.model.nlp = nlp
    return {
        "single": each(nlp.cut),
        "batch": nlp.cut_batch,
        "zh-tiny": tiny.cut_batch,
        "jieba layer": each(compat.lcut),
        "pipe": lambda texts: [[t.text for t in doc] for doc in nlp.pipe(texts, tasks=["cut"])],
        "columns": lambda texts: nlp.columns(texts, tasks=["cut"]),
    }


def _peers(words: Path | None) -> Calls:
    return {
        "jieba": each(peers.jieba_tokenizer(words).lcut),
        "rjieba": each(rjieba.cut),
        "rjieba.tokenize": each(rjieba.tokenize),
    }


TASK = Task(
    ours=_ours,
    peers=_peers,
    n_chars=150_000,
    takes_dictionary=True,
    command=("cut",),
    headlines={
        "`cut_batch`": Headline("batch", "rjieba"),
        "`cut_batch` of `zh-tiny`": Headline("zh-tiny", "rjieba"),
        "`cut_batch` on technical text": Headline("batch", "rjieba", "technical"),
        "one `cut` of a query": Headline("single", "jieba", "queries"),
        "one `cut` of a query, with a dictionary": Headline("single", "jieba", "queries", True),
    },
)
