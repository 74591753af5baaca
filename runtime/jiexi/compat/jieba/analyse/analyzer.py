"""Chinese analysis for the search library Whoosh, which must be installed."""

from collections.abc import Callable, Collection, Iterator
from typing import Any

from whoosh import analysis
from whoosh.lang.porter import stem

from jiexi.compat.jieba.tokenizer import shared

STOP_WORDS = analysis.STOP_WORDS | {"的", "了", "和"}


class ChineseTokenizer(analysis.Tokenizer):
    """The words of search mode, less punctuation and lone letters or digits."""

    def __call__(self, text: str, **options: Any) -> Iterator[analysis.Token]:
        # As in jieba, a position is an offset, so that a word's parts do not push later words on.
        token = analysis.Token()
        for word, start, end in shared.nlp.search(text):
            if any(map(str.isalnum, word)) and (len(word) > 1 or not word.isascii()):
                token.original = token.text = word
                token.pos, token.startchar, token.endchar = start, start, end
                yield token


def ChineseAnalyzer(
    stoplist: Collection[str] | None = STOP_WORDS,
    minsize: int = 1,
    stemfn: Callable[[str], str] = stem,
    cachesize: int = 50000,
) -> analysis.CompositeAnalyzer:
    """An analyzer for a `TEXT` field. It also lowers case, drops `stoplist` and stems English."""
    stops = analysis.StopFilter(stoplist=stoplist, minsize=minsize)
    stems = analysis.StemFilter(stemfn=stemfn, cachesize=cachesize)
    return ChineseTokenizer() | analysis.LowercaseFilter() | stops | stems
