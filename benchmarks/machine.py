"""What a whole process costs to start and to hold, and what a second core gains."""

from collections.abc import Iterator

import jiexi
from measure import command, fastest, in_new_process, table
from workloads import Workloads

Rows = Iterator[list[object]]

_FILE_MEGABYTES = 100


def _processes(work: Workloads) -> Rows:
    lines = work.texts(80_000)["lines"]
    seconds, peak = in_new_process(f"import jiexi; jiexi.cut({lines[0][:30]!r})", 5)
    yield ["cold start of `jiexi.cut`", seconds, "s"]
    yield ["its peak memory", peak, "MB"]
    seconds, peak = in_new_process(f"import jiexi; jiexi.cut({''.join(lines)[:500]!r})", 5)
    yield ["the same for 500 characters, which need the network", seconds, "s"]
    yield ["its peak memory", peak, "MB"]
    (path := work.folder / "in").write_text("\n".join(lines), "utf-8")
    code = f"import jiexi; texts = open({str(path)!r}, encoding='utf-8').read().split('\\n')\n"
    code += "for doc in jiexi.load('zh-ud', threads=1).pipe(texts): pass"
    yield ["peak memory of `zh-ud` over 80,000 characters", in_new_process(code, 1)[1], "MB"]


def _two_cores(work: Workloads) -> Rows:
    for model, method, n_chars, single in [
        ("zh", "cut_batch", 1_000_000, False),
        ("zh", "tag_batch", 300_000, False),
        ("zh", "cut", 20_000, True),
        ("zh-ud", "columns", 40_000, False),
        ("zh-ud", "__call__", 8_000, True),
    ]:
        lines = work.texts(n_chars)["lines"]
        sides = {}
        for name, threads in {"default": None, "one": 1}.items():
            call = getattr(jiexi.load(model, threads=threads), method)
            sides[name] = lambda c=call, t=lines, one=single: list(map(c, t)) if one else c(t)
        times = fastest(sides, at_least=3)
        title = f"`{method}` of `{model}` at its default threads, against one thread"
        yield [title.replace("`__call__`", "one parse"), times["one"] / times["default"], "x"]
    text = "\n".join([*work.texts(200_000)["lines"], ""]).encode()
    (path := work.folder / "in").write_bytes(text * round(_FILE_MEGABYTES * 1e6 / len(text)))
    arguments = "cut", path, "-o", work.folder / "out", "--threads", 1, "--jobs"
    one, two = (command(*arguments, jobs, repeats=3)[0] for jobs in (1, 2))
    yield [f"`jiexi cut --jobs 2` on {_FILE_MEGABYTES} MB, against one job", one / two, "x"]
    path.write_text("预热", "utf-8")
    start = command(*arguments, 1, repeats=3)[0]
    yield ["the same, with the start of one job taken off both", (one - start) / (two - start), "x"]


def run(work: Workloads) -> None:
    table("Start and memory", ["", "measured", "unit"], _processes(work))
    table("Two cores", ["", "measured", "unit"], _two_cores(work))
