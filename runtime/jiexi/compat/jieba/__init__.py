"""What most jieba programs call, over jiexi's `zh` model. docs/jieba.md lists the differences."""

import logging
from typing import Any

from jiexi.compat.jieba import posseg as posseg
from jiexi.compat.jieba.tokenizer import Tokenizer as Tokenizer
from jiexi.compat.jieba.tokenizer import shared, unsupported

dt = shared
default_logger = logging.getLogger(__name__)

add_word = dt.add_word
cut = dt.cut
cut_for_search = dt.cut_for_search
del_word = dt.del_word
initialize = dt.initialize
lcut = dt.lcut
lcut_for_search = dt.lcut_for_search
load_userdict = dt.load_userdict
set_dictionary = dt.set_dictionary
setLogLevel = default_logger.setLevel  # jiexi itself logs nothing
suggest_freq = dt.suggest_freq
tokenize = dt.tokenize

_INSTEAD = {
    "analyse": "jiexi extracts no keywords",
    "enable_paddle": "the model is neural already",
    "enable_parallel": "use jiexi's cut_batch, or --jobs on the command line",
    "disable_parallel": "nothing runs in parallel unless you ask",
    "get_FREQ": "the model keeps no word frequencies",
    "get_DAG": "the model builds no word graph",
    "get_dict_file": "the model has no main dictionary",
}


def __getattr__(name: str) -> Any:
    if name in _INSTEAD:
        unsupported(name, _INSTEAD[name])
    raise AttributeError(f"jiexi's jieba layer does not support {name!r}")
