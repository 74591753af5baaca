"""`jiexi train`, `evaluate` and `label`. Only `train` needs PyTorch."""

import json
from argparse import Namespace

from jiexi.bundle.hardware import Hardware, usable_cpus
from jiexi.bundle.loading import Bundle
from jiexi.errors import InputError
from jiexi_training.corpora.catalogue import Corpus
from jiexi_training.corpora.data import Data
from jiexi_training.scoring.evaluation import relation_table, score_corpus
from jiexi_training.scoring.relations import format_table, summarise


def train(args: Namespace) -> None:
    import torch

    from jiexi_training.fitting import loop
    from jiexi_training.fitting.fine_tuning import fine_tuning_recipe
    from jiexi_training.fitting.recipe import read_recipe

    if bool(args.recipe) == bool(args.init):
        raise InputError("name a recipe or pass --init; a recipe's stages have an `init` key")
    torch.set_num_threads(args.threads or usable_cpus())
    if args.init:
        recipe = fine_tuning_recipe(args.init, args.data, args.output.resolve().name, args.set)
    else:
        recipe = read_recipe(args.recipe, args.set)
    loop.train(recipe, args.data, args.output, device=args.device)
    print(f"Trained. Next: jiexi export {args.output} -o BUNDLE")


def evaluate(args: Namespace) -> None:
    corpus = Corpus(
        path=str(args.gold.absolute()),
        part=tuple(args.part),
        format=args.corpus_format,
        encoding=args.encoding,
        known_words=args.known_words and str(args.known_words.absolute()),
        joined=args.joined,
    )
    data = Data({"gold": corpus}, [])
    stages = Bundle(args.model).stages(Hardware.choose(args.threads, args.device, args.provider))
    if "relate" not in stages:
        scores = score_corpus(stages, data, "gold", gold_words=args.gold_words)
    elif args.joined or args.gold_words or args.known_words:
        raise InputError("--joined, --gold-words and --known-words are not for relation models")
    else:
        scores = summarise(table := relation_table(stages["relate"], data, "gold"))
        if not args.json:
            print(format_table(table), end="\n\n")
    if args.json:
        print(json.dumps(scores))
    else:
        print("\n".join(f"{name:<12}{value:6.2f}" for name, value in scores.items()))


def label(args: Namespace) -> None:
    from jiexi_training.distilling import labelling, selection

    if len(args.model) != len(args.output):
        raise InputError("give one -o for each -m")
    hardware = Hardware.choose(args.threads, args.device, args.provider)
    sentences = selection.choose_sentences(
        args.files, args.encoding, args.chars, args.student, phrases=args.phrases
    )
    labelling.label(sentences, args.model, args.output, hardware)
