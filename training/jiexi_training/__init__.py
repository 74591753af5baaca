"""Train and score jiexi's models. `train` needs PyTorch, and `evaluate` does not."""

import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from jiexi.bundle.hardware import Hardware, Provider, usable_cpus
from jiexi.bundle.loading import Bundle
from jiexi.errors import EncodingError, InputError, missing_extra
from jiexi.text.files import StrPath
from jiexi_training.corpora.catalogue import Corpus
from jiexi_training.corpora.data import Data
from jiexi_training.fitting.results import Run
from jiexi_training.scoring.evaluation import Scores, score_corpus

__all__ = ["Run", "Scores", "evaluate", "train"]


def train(
    recipe: StrPath | None = None,
    *,
    data: StrPath | Sequence[StrPath],
    output: StrPath,
    init: StrPath | None = None,
    format: str | None = None,
    encoding: str = "utf-8",
    overrides: Sequence[str] = (),
    device: str = "cpu",
    threads: int | None = None,
) -> Run:
    """Train a recipe, or fine-tune a model on your own corpus, as `jiexi train` does.

    What was read, and each epoch's scores, are written to standard error. To use the result, pass
    it to `jiexi_export.export`.

    >>> import jiexi_training
    >>> from pathlib import Path
    >>> Path("my-corpus").mkdir()
    >>> _ = Path("my-corpus/train.txt").write_text("我们 也 喜欢音乐\\n" * 50, "utf-8")
    >>> run = jiexi_training.train(init="zh-tiny", data="my-corpus", output="run")
    >>> run.learnt, run.stages["cut"].measure
    (True, 'word_f1')

    Args:
        recipe: A built-in recipe's name, or a TOML file. Give this or `init`.
        data: The folder that holds the corpora, or several to look in, in order.
        output: The checkpoint's folder. A run that is already there goes on from its last epoch,
            provided that its settings, corpora and starting model are the same.
        init: A model to fine-tune on the files named train* in `data`. Those named dev* or
            valid* choose the best epoch; without any, the last tenth of the corpus does.
        format: The layout of those files. By default their first lines decide.
        encoding: That of those files, unless they have a byte-order mark.
        overrides: Lines of TOML that change the recipe, such as "stages.cut.epochs=2".
        device: "cpu", "cuda" or "cuda:N".
        threads: How many PyTorch may use. By default it takes every core.

    Returns:
        The checkpoint's folder, and what each trained stage scored on the dev data.

    Raises:
        InputError: The recipe or a corpus is wrong, or `output` holds another run.
        ModelError: The starting model or the checkpoint cannot be read.
    """
    if bool(recipe) == bool(init):
        raise InputError("name a recipe or pass --init; a recipe's stages have an `init` key")
    if recipe and (format or encoding != "utf-8"):
        raise InputError("a recipe gives `format` and `encoding` in each corpus's table")
    try:
        import torch

        from jiexi_training.fitting import fine_tuning, loop, resuming
        from jiexi_training.fitting.recipe import read_recipe
    except ModuleNotFoundError as error:
        raise missing_extra("train", error) from error

    folders = [Path(data)] if isinstance(data, str | os.PathLike) else list(map(Path, data))
    overrides = [overrides] if isinstance(overrides, str) else overrides
    folder = Path(output)
    if recipe:
        plan = read_recipe(recipe, overrides)
    else:
        # A path is always a folder, even if it has a shipped model's name.
        model = init if isinstance(init, str) else str(Path(init or "").absolute())
        plan = fine_tuning.fine_tuning_recipe(
            model, folders, folder.resolve().name, overrides, format=format, encoding=encoding
        )
    before, n_threads = resuming.saved_progress(folder), torch.get_num_threads()
    flushed = sys.float_info.min / 2 == 0  # training flushes such floats; PyTorch has no getter
    torch.set_num_threads(threads or usable_cpus())
    try:
        loop.train(plan, folders, folder, device=device)
    except EncodingError as error:
        if not recipe:
            raise
        advice = "Save the file as UTF-8, or give `encoding` in the recipe's table for the corpus"
        raise InputError(f"{error.args[0]}. {advice}") from None
    finally:
        torch.set_num_threads(n_threads)
        torch.set_flush_denormal(flushed)
    after = resuming.saved_progress(folder)
    return Run(folder, after, was_finished=bool(before) and after == before)


def evaluate(
    model: StrPath,
    gold: StrPath,
    *,
    format: str | None = None,
    encoding: str = "utf-8",
    part: Sequence[float] = (0, 1),
    names: Mapping[str, str] | None = None,
    known_words: StrPath | None = None,
    joined: bool = False,
    gold_words: bool = False,
    grain: str | None = None,
    device: str = "cpu",
    providers: Sequence[Provider] | None = None,
    threads: int | None = None,
) -> Scores:
    """Score a model on all that both it and a corpus have, as `jiexi evaluate` does.

    >>> import jiexi_training
    >>> from pathlib import Path
    >>> _ = Path("test.txt").write_text("他 喜欢 音乐\\n我们 今天 去 图书馆\\n", "utf-8")
    >>> jiexi_training.evaluate("zh", "test.txt")["word_f1"]
    100.0

    Args:
        model: A shipped model's name, or a bundle's folder.
        gold: A corpus of words, tags, trees, names or relations.
        format: The corpus's layout. By default its first lines decide.
        encoding: That of `gold` and `known_words`, unless they have a byte-order mark.
        part: The fractions of the corpus to score from and to.
        names: The corpus's labels to score as names, each with the model's label for it.
        known_words: A file of the training words, which adds `oov_recall`.
        joined: Join the sentences into one text, so that the model has to find them too.
        gold_words: Tag and parse the corpus's own words.
        grain: Score only this one. By default the plain measures are those of the fine grain, and
            a model with a coarse one adds `coarse_word_f1`, `coarse_crossing` and `coarse_tag_f1`.
        device, providers, threads: As for `jiexi.load`.

    Returns:
        A dict of percentages by measure, such as `word_f1`, `tag_f1`, `las` or `name_f1`.
        `crossing` counts errors per 1,000 words.

    Raises:
        InputError: The corpus cannot be read, or an option does not apply to it.
        ModelError: The model cannot be loaded, or lacks the task that the corpus is for.
    """
    if joined and gold_words:
        raise InputError("--joined starts from text and --gold-words from words: choose one")
    corpus = Corpus(
        path=os.path.abspath(gold),
        part=tuple(part),
        format=format,
        encoding=encoding,
        names=dict(names or {}),
        known_words=os.path.abspath(known_words) if known_words else None,
        joined=joined,
    )
    stages = Bundle(model).stages(Hardware.choose(threads, device, providers))
    data = Data({"gold": corpus}, [])
    return score_corpus(
        stages, data, "gold", gold_words=gold_words, model=os.fspath(model), grain=grain
    )
