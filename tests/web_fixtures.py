"""`python web_fixtures.py FOLDER` writes models and Python's answers for runtime/web's tests."""

import json
import random
import sys
from pathlib import Path

import jiexi
from helpers import FIXTURES, odd_texts
from jiexi_export import export

# Joined at random, these make each pattern match, nearly match and meet the others.
PIECES = [
    *"中文的恤年aZT19.,:/@_&+#%'’-!;|?()[] ．５\u0301\u200d\ufe0f\u20e3𠮷",
    *["http://", "www.", "example", ".com", ".cn", "a.b@", "2024", "-03-15", "/3/5", "T12:30Z"],
    *[
        "1,234",
        "3.75",
        "1.2.3",
        ".x",
        "-rc",
        "C++",
        "C#",
        "U.S",
        "R&D",
        "🇨",
        "🇳",
        "iPhone15",
        "GPT-4",
    ],
    *["我们", "a" * 70],
]


def texts():
    rng = random.Random(0)
    cases = (FIXTURES / "text_cases.jsonl").read_text("utf-8").splitlines()
    patterned = ["".join(rng.choices(PIECES, k=rng.randrange(1, 14))) for _ in range(3000)]
    return [*(json.loads(case)["text"] for case in cases), *odd_texts(300), *patterned]


def main(folder):
    export("zh", folder / "site/zh.onnx", target="portable", tasks=["cut", "tag"])
    export("zh-tiny", folder / "zh-tiny.onnx", target="portable", grain="fine")
    short = texts()
    # Each takes several graph calls in JavaScript, and is one batch in Python.
    long = ["".join(short)[:30000], "好" + "a" * 20000 + "我们学习" + " " * 9000 + "中文"]
    answers = {
        "texts": short + long,
        "tagged": jiexi.load("zh").tag_batch(short + long),
        "tiny": jiexi.load("zh-tiny", grain="fine").cut_batch(short + long),
    }
    (folder / "answers.json").write_text(json.dumps(answers), "ascii")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
