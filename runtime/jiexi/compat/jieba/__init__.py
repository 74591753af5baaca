"""jieba's interface, over jiexi's `zh` model. docs/jieba.md lists the differences."""

import logging

from jiexi.compat.jieba import analyse as analyse
from jiexi.compat.jieba import posseg as posseg
from jiexi.compat.jieba.tokenizer import Tokenizer as Tokenizer
from jiexi.compat.jieba.tokenizer import as_text, shared

__version__ = "0.42.1"  # of the interface, since programs compare it with jieba's releases

DEFAULT_DICT = None
DEFAULT_DICT_NAME = "dict.txt"  # there is no such file, since the model needs none

dt = shared
default_logger = logging.getLogger(__name__)

add_word = dt.add_word
cut = dt.cut
cut_for_search = dt.cut_for_search
del_word = dt.del_word
get_DAG = dt.get_DAG
get_dict_file = dt.get_dict_file
get_FREQ = dt.get_FREQ
initialize = dt.initialize
lcut = dt.lcut
lcut_for_search = dt.lcut_for_search
load_userdict = dt.load_userdict
set_dictionary = dt.set_dictionary
setLogLevel = default_logger.setLevel  # jiexi itself logs nothing
strdecode = as_text
suggest_freq = dt.suggest_freq
tokenize = dt.tokenize


def enable_paddle() -> None:
    """There is nothing to enable: the model is neural already, and `use_paddle` always works."""


def enable_parallel(processnum: int | None = None) -> None:
    """Starts no process, since a long text is cut faster than a pool could pass its words back."""


def disable_parallel() -> None:
    """There is no pool to close."""
