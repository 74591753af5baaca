"""`zh` beside jieba, rjieba and the LTP perceptron: accuracy, speed, cold start and memory."""

from collections.abc import Callable, Iterator
from pathlib import Path

import jieba
import jieba.posseg
import rjieba
from ltp_extension.perceptron import CWSModel

import jiexi
import peers
from jiexi.text.files import read_lines
from jiexi_export import export
from jiexi_training.corpora.data import Data
from jiexi_training.corpora.readers import Example
from jiexi_training.fitting.recipe import read_recipe
from jiexi_training.scoring.metrics import word_f1
from measure import fastest, in_new_process, table

EDGE = Path("runs/zh-tiny-edge")
CHART = Path(__file__).parent.parent / "docs/images/accuracy-speed.svg"


def pku_lines(data: Path) -> list[str]:
    return [line for line in read_lines(data / "sighan2005/pku_test.utf8.xz") if line]


def run(data: Path) -> None:
    lines, nlp = pku_lines(data), jiexi.load(threads=1)
    n_chars, shorts = sum(map(len, lines)), [line[:30] for line in lines if len(line) >= 30][:500]
    export("zh-tiny", EDGE, target="edge")
    tiny = jiexi.load(EDGE, threads=1)
    ltp_path = peers.ltp_model(data)
    tools: dict[str, tuple[Callable, str]] = {
        "jiexi cut": (nlp.cut, "import jiexi; jiexi.cut(text)"),
        "zh-tiny cut": (tiny.cut, f"import jiexi; jiexi.load({str(EDGE)!r}).cut(text)"),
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
        "zh-tiny cut": tiny.cut_batch,
        "jiexi tag": nlp.tag_batch,
    }
    for name, (call, _) in tools.items():
        call(lines[0])
        batches.setdefault(name, lambda texts, call=call: list(map(call, texts)))
    whole = fastest({name: lambda call=call: call(lines) for name, call in batches.items()}, 1.5)
    single = fastest({n: lambda c=call: list(map(c, shorts)) for n, (call, _) in tools.items()})
    corpora = Data(read_recipe("zh").corpora, [data])
    gold = [corpora.examples(name) for name in ("pku-test", "novel-test", "medical-test")]
    scores = {
        name: [_f1(batches[name], examples) for examples in gold]
        for name in ("jiexi cut", "zh-tiny cut", "rjieba", "LTP perceptron", "jieba")
    }

    def rows() -> Iterator[list[object]]:
        for name, (_, code) in tools.items():
            speeds = [n_chars / whole[name], single[name] / len(shorts) * 1e6]
            cold = in_new_process(f"text = {shorts[0]!r}\n{code}")
            yield [name, *scores.get(name, [None] * 3), *speeds, *cold]

    header = ["", "PKU F1", "novel F1", "medical F1", "characters/s", "30 characters, µs"]
    table("Segmenting and tagging", [*header, "cold start, s", "peak MB"], rows())
    _draw({name: (n_chars / whole[name], own[0]) for name, own in scores.items()})


def _f1(cut_batch: Callable, gold: list[Example]) -> float:
    found = cut_batch([example.text for example in gold])
    return word_f1(gold, [Example([word for word in words if word.strip()]) for words in found])


def _draw(points: dict[str, tuple[float, float]]) -> None:
    import matplotlib

    matplotlib.use("svg")
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "jiexi"})
    from matplotlib import pyplot

    figure, axes = pyplot.subplots(figsize=(6, 2.8), layout="constrained")
    for name, (speed, f1) in points.items():
        colour = "#c33" if name.endswith(" cut") else "#456"
        axes.scatter(speed / 1e6, f1, color=colour)
        label = name.removesuffix(" cut").replace("zh-tiny", "jiexi zh-tiny")
        axes.annotate(
            label, (speed / 1e6, f1), (0, 7), textcoords="offset points", ha="center", color=colour
        )
    axes.set(xlabel="million characters a second, one thread", ylabel="word F1, SIGHAN PKU")
    axes.set(xlim=(0, 1.1 * max(points.values())[0] / 1e6), ylim=(80, 99), yticks=[80, 85, 90, 95])
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(CHART, metadata={"Date": None})
