"""General sentences, on which a model that is being fine-tuned practises what it knew."""

from pathlib import Path

from jiexi.text.files import read_lines


def general_sentences() -> list[str]:
    """They are model-written, come from no corpus, and have no labels: a model gives its own."""
    return list(read_lines(Path(__file__).with_suffix(".txt")))
