"""jieba's keyword interface, over jiexi's keywords."""

from typing import Any

from jiexi.compat.jieba.analyse.extractors import TFIDF as TFIDF
from jiexi.compat.jieba.analyse.extractors import TextRank as TextRank
from jiexi.text.files import StrPath

default_tfidf = TFIDF()
default_textrank = TextRank()

extract_tags = tfidf = default_tfidf.extract_tags
set_idf_path = default_tfidf.set_idf_path
textrank = default_textrank.textrank


def set_stop_words(stop_words_path: StrPath) -> None:
    """Keep the words of a file, one a line, out of `extract_tags` and `textrank`."""
    default_tfidf.set_stop_words(stop_words_path)
    default_textrank.set_stop_words(stop_words_path)


def ChineseAnalyzer(*args: Any, **kwargs: Any) -> Any:
    """`analyzer.ChineseAnalyzer`. Raises ImportError if Whoosh is not installed."""
    from jiexi.compat.jieba.analyse.analyzer import ChineseAnalyzer

    return ChineseAnalyzer(*args, **kwargs)
