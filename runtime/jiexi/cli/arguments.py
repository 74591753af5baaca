"""The commands' arguments."""

import os
from argparse import Action, ArgumentParser, ArgumentTypeError, Namespace
from glob import glob
from pathlib import Path
from typing import Any

import jiexi


def make_parser() -> ArgumentParser:
    parser = ArgumentParser(prog="jiexi", description=jiexi.__doc__)
    parser.add_argument("--version", action="version", version=f"jiexi {jiexi.__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    _add_text_commands(commands)
    _add_model_commands(commands)
    return parser


def _command(commands: Any, name: str, summary: str) -> ArgumentParser:
    return commands.add_parser(name, help=summary, description=summary)


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"expected a whole number from 1 up, not {text!r}")
    return int(text)


class _Files(Action):
    """Collects file names, and expands `*` and `?`, which the shells of Windows leave alone."""

    def __call__(self, parser: ArgumentParser, args: Namespace, values: Any, _: Any = None) -> None:
        names = list(getattr(args, self.dest) or [])
        for name in values if isinstance(values, list) else [values]:
            pattern = os.fspath(name).replace("[", "[[]")
            matches = [] if os.path.lexists(name) else sorted(glob(pattern))
            names += map(type(name), matches or [name])
        setattr(args, self.dest, names)


def _add_hardware(parser: ArgumentParser) -> None:
    parser.add_argument("--threads", type=_positive, metavar="N", help="for each process")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--device", choices=["cpu", "gpu", "cuda"], default="cpu")
    where.add_argument(
        "--provider", action="append", metavar="NAME", help="an ONNX Runtime execution provider"
    )


def _add_encoding(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--encoding", default="utf-8", metavar="NAME", help="of input without a byte-order mark"
    )


def _add_grain(parser: ArgumentParser, default: str) -> None:
    summary = f"coarse keeps names and compounds whole; default: {default}"
    parser.add_argument("--grain", choices=["coarse", "fine"], help=summary)


def _add_text_commands(commands: Any) -> None:
    for name, model, formats, summary in [
        ("cut", "zh", ["text", "jsonl", "conllu"], "split text into words"),
        ("tag", "zh", ["text", "jsonl", "conllu"], "split text into words with parts of speech"),
        ("parse", "zh-ud", ["conllu", "jsonl", "text", "tree", "html"], "find dependency trees"),
        ("entities", "zh", ["text", "jsonl", "html"], "find names, titles, dates and amounts"),
        ("terms", "zh", ["text", "jsonl"], "give the strings to put in a search index"),
        ("keywords", "zh", ["text", "jsonl"], "find what each line of text is about"),
        ("relate", "en-relations", ["text", "jsonl"], "classify or extract relations"),
    ]:
        parser = _command(commands, name, summary)
        add = parser.add_argument
        add("files", nargs="*", action=_Files, metavar="FILE", help="default: standard input")
        add("-m", "--model", default=model, help=f"a name or a folder; default: {model}")
        add("-f", "--format", choices=formats, help=f"default: {formats[0]}, or as the input")
        add("-o", "--output", metavar="OUT", help="written whole or not at all; default: stdout")
        add("--input", choices=["text", "jsonl", "conllu"], help="default: by the file's suffix")
        add("--field", metavar="NAME", help="read JSON Lines, with the text in this field")
        add("--into", metavar="NAME", help="put the results for JSON Lines in this one field")
        add("--user-dict", action=_Files, default=[], metavar="FILE", help="repeatable")
        add("--force-dict", action="store_true", help="let entries cut through any word")
        add("--dict-encoding", default="utf-8", metavar="NAME", help="of the dictionaries")
        if name == "relate":
            add(
                "--nouns",
                action="store_true",
                help="in unmarked lines, pair nouns as well as names",
            )
            add("--threshold", type=float, default=0.5, metavar="P", help="for unmarked lines")
        elif name == "terms":
            add("--id", action="store_true", help="only print the terms' id, to keep with an index")
            parser.set_defaults(entities=False)
        elif name == "keywords":
            add("--top", type=_positive, default=10, metavar="N", help="for each text; default: 10")
            parser.set_defaults(entities=False)
        elif name == "entities":
            parser.set_defaults(entities=False)
        else:
            add("--entities", action="store_true", help="add names to JSON Lines output")
        if name != "relate":
            _add_grain(parser, "coarse, if the model has it")
        add("--jobs", type=_positive, default=1, metavar="N", help="worker processes")
        _add_encoding(parser)
        _add_hardware(parser)
        parser.set_defaults(default_format=formats[0])


def _add_model_commands(commands: Any) -> None:
    parser = _command(commands, "info", "list the models, or describe one")
    parser.add_argument("model", nargs="?", metavar="MODEL")

    parser = _command(commands, "fetch", "download the pretrained encoder of a BERT model")
    add = parser.add_argument
    add("model", metavar="MODEL")
    add("--encoder", type=Path, metavar="DIR", help="take it from this folder; no download")

    parser = _command(commands, "evaluate", "score a model")
    add = parser.add_argument
    add("model", metavar="MODEL")
    add("gold", metavar="GOLD", type=Path)
    add("--corpus-format", metavar="NAME", help="default: recognised from the first lines")
    add("--part", nargs=2, type=float, default=(0, 1), metavar=("FROM", "TO"), help="fractions")
    add("--known-words", metavar="FILE", type=Path, help="training words, for OOV recall")
    text = parser.add_mutually_exclusive_group()
    text.add_argument("--joined", action="store_true", help="let jiexi find the sentences too")
    text.add_argument("--gold-words", action="store_true", help="start from the gold words")
    add("--json", action="store_true")
    _add_grain(parser, "each that the model has")
    _add_encoding(parser)
    _add_hardware(parser)

    parser = _command(commands, "train", "train a recipe")
    add = parser.add_argument
    add("recipe", nargs="?", metavar="RECIPE", help="a built-in name or a TOML file")
    add("--init", metavar="MODEL", help="fine-tune this model on DIR/train* and DIR/dev*")
    add("--data", action="append", required=True, type=Path, metavar="DIR", help="repeatable")
    add("-o", "--output", required=True, type=Path, metavar="CHECKPOINT", help="resumed if there")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="e.g. stages.cut.epochs=2")
    add("--corpus-format", metavar="NAME", help="with --init; default: from the first lines")
    _add_encoding(parser)
    add("--device", default="cpu", help="cpu, cuda or cuda:N")
    add("--threads", type=_positive, metavar="N")

    parser = _command(commands, "export", "write a bundle, or one portable file")
    add = parser.add_argument
    add("source", metavar="CHECKPOINT|NAME")
    add("-o", "--output", required=True, type=Path, metavar="BUNDLE|FILE")
    add("--float", action="store_true", help="keep float32 weights")
    summary = "edge: the smallest bundle; portable: one ONNX file for any language"
    add("--target", choices=["default", "edge", "portable"], default="default", help=summary)
    _add_grain(parser, "the model's own; only for portable")
    add("--rows", type=_positive, metavar="N", help="for edge: the table rows to keep")
    add("--tasks", type=lambda text: text.split(","), metavar="cut,tag", help="keep only these")
    add("--encoder", metavar="DIR", help="take the pretrained encoder from this folder")
    add("--no-encoder", action="store_true", help="leave the frozen encoder out")
    add("--data", action="append", default=[], type=Path, metavar="DIR", help="corpora to score on")
    add("--max-drop", type=float, metavar="POINTS", help="the most that quantization may cost")

    parser = _command(commands, "label", "make training data")
    add = parser.add_argument
    add("files", nargs="+", action=_Files, type=Path, metavar="FILE", help="unlabelled text")
    add("-m", "--model", action="append", required=True, help="a teacher; repeatable")
    add("-o", "--output", action="append", required=True, type=Path, help="one for each teacher")
    add("--chars", type=_positive, metavar="N", help="label about this many characters")
    add("--names", action="store_true", help="write the teachers' entities, not their words")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--student", metavar="MODEL", help="prefer the sentences that this model is unsure of")
    add("--phrases", action="store_true", help="prefer clauses with new idioms, names and terms")
    _add_grain(parser, "fine")
    _add_encoding(parser)
    _add_hardware(parser)
