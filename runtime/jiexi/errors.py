"""The errors that jiexi raises for something the user can put right."""

from collections.abc import Sequence


class JiexiError(Exception):
    """The base of jiexi's own errors. The command line prints these without a traceback."""


class InputError(JiexiError, ValueError):
    """A text file, dictionary, corpus or recipe is malformed."""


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
    """A model is unknown, missing or damaged, or cannot do what was asked of it."""


def missing_extra(extra: str, error: ImportError) -> JiexiError:
    """The error for a feature whose optional packages are not installed."""
    return JiexiError(
        f"this needs the '{extra}' extra ({error}); "
        f'in a checkout of jiexi, run: pip install ".[{extra}]"'
    )
