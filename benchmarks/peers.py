"""The peers that need training or setting up. Their models are kept under runs/peers."""

import importlib
import logging
import sys
from collections.abc import Callable, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import jieba

from jiexi.text.files import read_lines
from jiexi_training.corpora.readers import read_corpus, take_part

MODELS = Path("runs/peers")
_UDPIPE = MODELS / "gsdsimp.udpipe"

jieba.setLogLevel(logging.WARNING)


def ltp_model(data: Path) -> Path:
    """LTP's perceptron, trained for 5 epochs on the training part of People's Daily."""
    from ltp_extension.perceptron import Algorithm, CWSTrainer

    if not (path := MODELS / "ltp.bin").exists():
        MODELS.mkdir(parents=True, exist_ok=True)
        examples = take_part(read_corpus(data / "pd-199801/199801.txt.xz"), (0, 0.9))
        # The corpus is full-width, and the test text half-width.
        narrow = {code + 0xFEE0: code for code in range(0x21, 0x7F) if chr(code).isalnum()}
        text = "".join(" ".join(example.words) + "\n" for example in examples).translate(narrow)
        (corpus := MODELS / "ltp.txt").write_text(text, "utf-8")
        trainer = CWSTrainer()
        trainer.epoch, trainer.algorithm, trainer.verbose = 5, Algorithm("PaI", 0.5), False
        trainer.load_train_data(str(corpus))
        trainer.train().save(str(path))
    return path


def jieba_tokenizer(words: Path | None) -> jieba.Tokenizer:
    tokenizer = jieba.Tokenizer()
    if words:
        tokenizer.load_userdict(str(words))
    return tokenizer


def train_udpipe(data: Path) -> None:
    """One pass over a few sentences: UDPipe's speed is measured here, not its accuracy."""
    from ufal import udpipe as ud

    if not _UDPIPE.exists():
        MODELS.mkdir(parents=True, exist_ok=True)
        reader, sentences = ud.InputFormat.newConlluInputFormat(), ud.Sentences()
        reader.setText("\n".join(read_lines(next(data.glob("ud-zh-gsdsimp/*train*")))))
        while len(sentences) < 1500 and reader.nextSentence(sentence := ud.Sentence()):
            sentences.append(sentence)
        options = "epochs=4", "iterations=1;use_xpostag=0;provide_xpostag=0", "iterations=1"
        model = ud.Trainer.train("morphodita_parsito", sentences, ud.Sentences(), *options)
        _UDPIPE.write_bytes(model)


@cache
def udpipe(reads: str) -> Callable[[str], str] | None:
    """UDPipe 1, greedy, from raw text ("tokenize") or "conllu" to CoNLL-U, if it is trained."""
    from ufal import udpipe as ud

    if not _UDPIPE.exists():
        return _leave_out("UDPipe", "one run with --data trains it")
    model: Any = ud.Model.load(str(_UDPIPE))
    tagger = ud.Pipeline.NONE if reads == "conllu" else ud.Pipeline.DEFAULT
    pipeline = ud.Pipeline(model, reads, tagger, "beam_search=1", "conllu")
    return lambda text, _alive=model: pipeline.process(text)  # the pipeline does not own its model


def spacy_model(name: str, *, exclude: Sequence[str] = ()) -> Any:
    """One of spaCy's models, or None if it is not installed."""
    if not (find_spec("spacy") and find_spec(name)):
        return _leave_out(f"spaCy's {name}", "docs/benchmarks.md says how to install it")
    return importlib.import_module("spacy").load(name, exclude=exclude)


def _leave_out(peer: str, remedy: str) -> None:
    print(f"{peer} is left out: {remedy}", file=sys.stderr)
