"""Timing, memory and tables, shared by the benchmarks."""

import gc
import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence

clock = time.perf_counter  # for calls in this process


def fastest(
    calls: Mapping[str, Callable[[], object]],
    seconds: float = 1.0,
    *,
    at_least: int = 1,
    collect: bool = False,
) -> dict[str, float]:
    """Each call's best time. They take turns, so a busy moment cannot favour one.

    A call stops being repeated once it has run for `seconds` in all, and `at_least` times.
    With `collect`, each starts after a full garbage collection, and so meets the next one as late.
    """
    times: dict[str, list[float]] = {name: [] for name in calls}
    while due := [
        name
        for name, own in times.items()
        if len(own) < at_least or (sum(own) < seconds and len(own) < 15)
    ]:
        for name in due:
            if collect:
                gc.collect()
            start = clock()
            result = calls[name]()
            times[name].append(clock() - start)
            del result
    return {name: min(own) for name, own in times.items()}


_PEAK = (
    "\nimport sys; print(next(int(line.split()[1]) for line in open('/proc/self/status')"
    " if line.startswith('VmHWM')), file=sys.stderr)"
)


def in_new_process(code: str, repeats: int = 3) -> tuple[float, float]:
    """The best seconds from start to exit, and the peak resident megabytes (Linux only)."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        done = subprocess.run([sys.executable, "-c", code + _PEAK], capture_output=True, check=True)
        times.append(time.perf_counter() - start)
    return min(times), int(done.stderr.split()[-1]) / 1024


def command(*arguments: object, repeats: int = 1) -> tuple[float, float]:
    line = json.dumps(list(map(str, arguments)))
    return in_new_process(f"from jiexi.cli import main; assert not main({line})", repeats)


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print Markdown, a row at a time."""
    print(f"\n## {title}\n\n| {' | '.join(header)} |\n|{' --- |' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(_cell, row))} |", flush=True)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if value >= 100 else f"{value:.3g}" if value < 10 else f"{value:.1f}"
    return "" if value is None else str(value)
