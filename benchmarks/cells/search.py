"""Words with their parts and offsets, beside the search modes of jieba and rjieba."""

from pathlib import Path

import rjieba

import jiexi
import peers
from cells import Calls, Headline, Task, each


def _ours(words: Path | None) -> Calls:
    nlp = jiexi.load("zh", threads=1, user_dict=words)
    return {"single": each(nlp.search), "batch": nlp.search_batch}


def _peers(words: Path | None) -> Calls:
    tokenizer = peers.jieba_tokenizer(words)
    return {
        "jieba": each(lambda text: list(tokenizer.tokenize(text, "search"))),
        "rjieba": each(lambda text: rjieba.tokenize(text, "search")),
    }


TASK = Task(
    ours=_ours,
    peers=_peers,
    n_chars=60_000,
    takes_dictionary=True,
    headlines={"`search_batch`": Headline("batch", "rjieba")},
)
