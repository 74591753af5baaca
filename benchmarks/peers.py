"""The peers that need training or setting up. Their models are kept under runs/peers."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jieba

from jiexi.text.files import read_lines
from jiexi_training.corpora.readers import read_corpus, take_part

MODELS = Path("runs/peers")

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


def udpipe(data: Path) -> Callable[[str, str], str]:
    """UDPipe 1, greedy, as (text, input format) -> CoNLL-U.

    It is trained for one pass over a few sentences: its speed is measured here, not its accuracy.
    """
    from ufal import udpipe as ud

    if not (path := MODELS / "gsdsimp.udpipe").exists():
        MODELS.mkdir(parents=True, exist_ok=True)
        reader, sentences = ud.InputFormat.newConlluInputFormat(), ud.Sentences()
        reader.setText("\n".join(read_lines(next(data.glob("ud-zh-gsdsimp/*train*")))))
        while len(sentences) < 1500 and reader.nextSentence(sentence := ud.Sentence()):
            sentences.append(sentence)
        options = "epochs=4", "iterations=1;use_xpostag=0;provide_xpostag=0", "iterations=1"
        model = ud.Trainer.train("morphodita_parsito", sentences, ud.Sentences(), *options)
        path.write_bytes(model)
    model: Any = ud.Model.load(str(path))

    def process(text: str, reads: str) -> str:
        tagger = ud.Pipeline.NONE if reads == "conllu" else ud.Pipeline.DEFAULT
        return ud.Pipeline(model, reads, tagger, "beam_search=1", "conllu").process(text)

    return process


def spacy_parser() -> Any:
    import spacy

    return spacy.load("zh_core_web_sm", exclude=["ner"])
