"""Terms for an index, beside the words that jieba and rjieba give in search mode."""

from pathlib import Path

import rjieba

import jiexi
import peers
from cells import Calls, Headline, Task, each


def _ours(words: Path | None) -> Calls:
    nlp = jiexi.load("zh", threads=1, user_dict=words)
    return {"single": each(nlp.terms), "batch": nlp.terms_batch}


def _peers(words: Path | None) -> Calls:
    return {
        "jieba": each(peers.jieba_tokenizer(words).lcut_for_search),
        "rjieba": each(rjieba.cut_for_search),
    }


TASK = Task(
    ours=_ours,
    peers=_peers,
    n_chars=60_000,
    takes_dictionary=True,
    command=("terms",),
    headlines={"`terms_batch`": Headline("batch", "rjieba")},
)
