"""What many tests share: tiny recipes, hostile text and the invariants of a Doc."""

import random
import subprocess
import sys
from pathlib import Path

from jiexi_training.fitting.recipe import make_recipe

FIXTURES = Path(__file__).with_name("fixtures")
TREEBANK = FIXTURES / "tiny.conllu"

_BITS = [
    *"我们在北京学习中文的了是一个天气很好图书馆後臺灣𠮷",
    *"，。！？“”《》…—·、（）.,:@%-_/'\"",
    *"aZé09５Ａ한カก",
    *" \t\n\r\u3000\u2028\x00\x1b\ud83d\ue000\ufeff\u200b\u200d\u0301\ufe0f\u20e3",
    *["👨", "🏽", "🇨", "http://a.b/c", "a@b.cn", "3.5", "[SEP]", "<e1>", "自然语言"],
]


def odd_texts(count, seed=0, longest=40, extra=()):
    rng = random.Random(seed)
    bits = [*_BITS, *extra]
    return ["".join(rng.choices(bits, k=rng.randrange(longest))) for _ in range(count)]


def check_doc(doc):
    """Tokens are slices of the text, in order, and hold all but its whitespace."""
    position = 0
    for token in doc.tokens:
        assert doc.text[token.start : token.end] == token.text == token.text.strip() != ""
        assert token.start >= position
        assert not doc.text[position : token.start].strip()
        position = token.end
    assert not doc.text[position:].strip()
    assert [token for sentence in doc.sentences for token in sentence] == doc.tokens
    assert all(len(sentence.text.splitlines()) == 1 for sentence in doc.sentences)


def stage(kind="window", *, network, corpus="tiny.conllu", **settings):
    defaults = {"epochs": 4, "batch_size": 100, "learning_rate": 0.02, "dev": corpus}
    train = [{"corpus": corpus, "share": 20}]
    return {"kind": kind, "train": train, "network": network, **defaults, **settings}


def recipe(**stages):
    dev = next(own["dev"] for own in stages.values() if "dev" in own)
    return make_recipe({"name": "tiny", "stages": stages, "score_on": [dev]}, "test")


def window(output, **changes):
    return {"output": output, "embedding_width": 16, "windows": [3], "widths": [32], **changes}


def command(*arguments, input=b"", **options):
    """Run the real command line."""
    data = input.encode() if isinstance(input, str) else input
    line = [sys.executable, "-m", "jiexi", *map(str, arguments)]
    return subprocess.run(line, input=data, capture_output=True, timeout=120, **options)
