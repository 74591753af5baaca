"""`jiexi fetch`"""

from argparse import Namespace

from jiexi.bundle.fetching import fetch
from jiexi.bundle.loading import Bundle
from jiexi.features.wordpieces import tokenizer_class


def run(args: Namespace) -> None:
    bundle = Bundle(args.model)
    if not (absent := bundle.absent_encoders()):
        print(f"{bundle.name} is complete, and needs no download.")
        return
    tokenizer_class()  # a missing extra is better found before the download than after it
    for name, outline in absent:
        path = fetch(outline, name, args.encoder)
        print(f"{bundle.name} is ready. Its encoder is {path} ({path.stat().st_size / 1e6:.0f} MB)")
