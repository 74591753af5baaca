"""`zh` beside jieba, rjieba and the LTP perceptron: accuracy, speed, cold start and memory."""

from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import mean

import jieba
import jieba.posseg
import rjieba
from ltp_extension.perceptron import CWSModel

import jiexi
import peers
from jiexi.text.files import read_lines
from jiexi_training.corpora.catalogue import catalogue
from jiexi_training.corpora.data import Data
from jiexi_training.corpora.readers import Example
from jiexi_training.scoring.metrics import crossing, word_f1
from measure import fastest, in_new_process, table

CROSSED = ("seg-gcdt", "novel", "msr-test", "cityu-test")
_DRAWN = {"jiexi cut": "jiexi", "zh-tiny cut": "jiexi zh-tiny"}
_DRAWN |= {name: name for name in ("rjieba", "LTP perceptron", "jieba")}
CHART = Path(__file__).parent.parent / "docs/images/accuracy-speed.svg"


def pku_lines(data: Path) -> list[str]:
    return [line for line in read_lines(data / "sighan2005/pku_test.utf8.xz") if line]


def run(data: Path) -> None:
    lines, nlp = pku_lines(data), jiexi.load(threads=1)
    n_chars, shorts = sum(map(len, lines)), [line[:30] for line in lines if len(line) >= 30][:500]
    tiny, fine = jiexi.load("zh-tiny", threads=1), jiexi.load(grain="fine", threads=1)
    ltp_path = peers.ltp_model(data)
    tools: dict[str, tuple[Callable, str]] = {
        "jiexi cut": (nlp.cut, "import jiexi; jiexi.cut(text)"),
        "jiexi cut, fine": (fine.cut, "import jiexi; jiexi.load(grain='fine').cut(text)"),
        "zh-tiny cut": (tiny.cut, "import jiexi; jiexi.load('zh-tiny').cut(text)"),
        "rjieba": (rjieba.cut, "import rjieba; rjieba.cut(text)"),
        "LTP perceptron": (
            CWSModel.load(str(ltp_path)).predict,
            "from ltp_extension.perceptron import CWSModel\n"
            f"CWSModel.load({str(ltp_path)!r}).predict(text)",
        ),
        "jieba": (jieba.lcut, "import jieba; jieba.lcut(text)"),
        "jiexi tag": (nlp.tag, "import jiexi; jiexi.tag(text)"),
        "jieba.posseg": (jieba.posseg.lcut, "import jieba.posseg; jieba.posseg.lcut(text)"),
    }
    batches = {
        "jiexi cut": nlp.cut_batch,
        "jiexi cut, fine": fine.cut_batch,
        "zh-tiny cut": tiny.cut_batch,
        "jiexi tag": nlp.tag_batch,
    }
    for name, (call, _) in tools.items():
        call(lines[0])
        batches.setdefault(name, lambda texts, call=call: list(map(call, texts)))
    whole = fastest({name: lambda call=call: call(lines) for name, call in batches.items()}, 1.5)
    single = fastest({n: lambda c=call: list(map(c, shorts)) for n, (call, _) in tools.items()})
    corpora = Data(catalogue(), [data])
    cutters = {name: call for name, call in batches.items() if not name.endswith(("tag", "posseg"))}
    cutters["zh-open cut"] = jiexi.load("zh-open", threads=1).cut_batch
    scores = {name: _accuracy(call, corpora) for name, call in cutters.items()}
    header = ["", "crossing errors", "names whole, %", "PKU F1", "GCDT F1", "novel F1"]
    table("Words", [*header, "medical F1"], ([name, *own] for name, own in scores.items()))

    def rows() -> Iterator[list[object]]:
        for name, (_, code) in tools.items():
            speeds = [n_chars / whole[name], single[name] / len(shorts) * 1e6]
            yield [name, *speeds, *in_new_process(f"text = {shorts[0]!r}\n{code}")]

    header = ["", "characters/s", "30 characters, µs", "cold start, s", "peak MB"]
    table("Segmenting and tagging", header, rows())
    _draw({title: (n_chars / whole[name], scores[name][0]) for name, title in _DRAWN.items()})


def _accuracy(cut_batch: Callable, corpora: Data) -> list[float]:
    def both(name: str) -> tuple[list[Example], list[Example]]:
        found = cut_batch([example.text for example in corpora.examples(name)])
        return corpora.examples(name), [Example([w for w in own if w.strip()]) for own in found]

    whole = [
        name in found.words
        for gold, found in zip(*both("msra-test"), strict=True)
        for name, label in zip(gold.words, gold.tags, strict=True)
        if label == "PER"
    ]
    standards = "pku-test", "seg-gcdt", "novel-test", "medical-test"
    return [
        mean(crossing(*both(name)) for name in CROSSED),
        100 * mean(map(float, whole)),
        *(word_f1(*both(name)) for name in standards),
    ]


def _draw(points: dict[str, tuple[float, float]]) -> None:
    import matplotlib

    matplotlib.use("svg")
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "jiexi"})
    from matplotlib import pyplot

    figure, axes = pyplot.subplots(figsize=(6, 2.8), layout="constrained")
    for name, (speed, errors) in points.items():
        colour, place = "#c33" if name.startswith("jiexi") else "#456", (speed / 1e6, errors)
        axes.scatter(*place, color=colour)
        axes.annotate(name, place, (7, 0), textcoords="offset points", va="center", color=colour)
    axes.set(xlabel="million characters a second, one thread", ylabel="errors in 1,000 words")
    speeds, errors = zip(*points.values(), strict=True)
    axes.set(xlim=(0, 1.3 * max(speeds) / 1e6), ylim=(0, 1.15 * max(errors)))
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(CHART, metadata={"Date": None})
