"""The errors that jiexi raises for something the user can put right."""


class JiexiError(Exception):
    """The base of jiexi's own errors. The command line prints these without a traceback."""


class InputError(JiexiError, ValueError):
    """A text file, dictionary, corpus or recipe is malformed."""


class ModelError(JiexiError, ValueError):
    """A model is unknown, missing or damaged, or cannot do what was asked of it."""


def missing_extra(extra: str, error: ImportError) -> JiexiError:
    """The error for a feature whose optional packages are not installed."""
    return JiexiError(
        f"this needs the '{extra}' extra ({error}); "
        f'in a checkout of jiexi, run: pip install ".[{extra}]"'
    )
