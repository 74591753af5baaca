"""The errors that jiexi raises for something the user can put right."""

from collections.abc import Sequence


class JiexiError(Exception):
    """The base of jiexi's own errors. The command line prints these without a traceback.

    It is raised itself when a feature needs an extra that is not installed.

    >>> import jiexi
    >>> issubclass(jiexi.ModelError, jiexi.JiexiError)
    True
    """


class InputError(JiexiError, ValueError):
    """A text file, dictionary, corpus or recipe is malformed. The message says where.

    >>> import jiexi
    >>> jiexi.load(user_dict=["云计算", "大模型,5,n"])  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    jiexi.errors.InputError: user dictionary, line 2: '大模型,5,n' has its fields separated by ...
    """


class EncodingError(InputError):
    """A file is not in the encoding that it was read as. `option` is how to name another."""

    option = "--encoding"

    def __init__(self, problem: str, likely: Sequence[str] = ("gb18030", "big5")) -> None:
        super().__init__(problem, likely)

    def __str__(self) -> str:
        problem, likely = self.args
        choices = " or ".join(f"{self.option} {name}" for name in likely)
        return f"{problem}. Save the file as UTF-8, or name its encoding: {choices}"


class ModelError(JiexiError, ValueError):
    """A model is unknown, missing or damaged, or cannot do what was asked of it.

    >>> import jiexi
    >>> jiexi.load("zh-tiny").tag("你好")
    Traceback (most recent call last):
    jiexi.errors.ModelError: the model zh-tiny gives no tags; use zh
    """


def missing_extra(extra: str, error: ImportError) -> JiexiError:
    """The error for a feature whose optional packages are not installed."""
    return JiexiError(
        f"this needs the '{extra}' extra ({error}); "
        f'in a checkout of jiexi, run: pip install ".[{extra}]"'
    )
