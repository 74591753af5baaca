"""`jiexi train`, `evaluate` and `label`. Only `train` needs PyTorch."""

import json
from argparse import Namespace

import jiexi_training
from jiexi.bundle.hardware import Hardware
from jiexi.bundle.stages import FINE
from jiexi_training.scoring.relations import format_table


def train(args: Namespace) -> None:
    run = jiexi_training.train(
        args.recipe,
        data=args.data,
        output=args.output,
        init=args.init,
        format=args.corpus_format,
        encoding=args.encoding,
        overrides=args.set,
        device=args.device,
        threads=args.threads,
    )
    for task, stage in run.stages.items():
        start = "" if stage.start is None else f", from {stage.start:.2f}"
        note = "" if stage.learnt else " (no gain)"
        print(f"{task}: {stage.measure} {stage.best:.2f} on the dev data{start}{note}")
    export = f"Next: jiexi export {args.output} -o BUNDLE"
    if not run.stages:
        print(f"Every stage was copied as it is. {export}")
    elif not run.learnt:
        print(
            "The run learnt nothing that the dev data shows. Check that the corpus was read as you "
            "meant, and that the dev data has cases that the model gets wrong."
        )
    elif run.was_finished:
        print(f"This run was finished already, so nothing was done. {export}")
    else:
        print(f"Trained. {export}")


def evaluate(args: Namespace) -> None:
    scores = jiexi_training.evaluate(
        args.model,
        args.gold,
        format=args.corpus_format,
        encoding=args.encoding,
        part=args.part,
        known_words=args.known_words,
        joined=args.joined,
        gold_words=args.gold_words,
        grain=args.grain,
        device=args.device,
        providers=args.provider,
        threads=args.threads,
    )
    if args.json:
        print(json.dumps(scores))
        return
    if scores.by_label is not None:
        print(format_table(scores.by_label), end="\n\n")
    width = max(12, *(len(name) + 1 for name in scores))
    print("\n".join(f"{name:<{width}}{value:6.2f}" for name, value in scores.items()))


def label(args: Namespace) -> None:
    from jiexi_training.distilling import labelling, selection

    hardware = Hardware.choose(args.threads, args.device, args.provider)
    sentences = selection.choose_sentences(
        args.files, args.encoding, args.chars, args.student, phrases=args.phrases, names=args.names
    )
    labelling.label(
        sentences, args.model, args.output, hardware, args.grain or FINE, names=args.names
    )
