"""Label unlabelled text with teacher bundles, as training data for distillation."""

import dataclasses
from collections.abc import Sequence
from contextlib import ExitStack
from functools import lru_cache
from pathlib import Path

import numpy as np
from tqdm import tqdm

from jiexi.bundle.hardware import Hardware
from jiexi.bundle.loading import Bundle
from jiexi.bundle.sessions import Graph
from jiexi.errors import InputError
from jiexi.pipeline.pipeline import Pipeline
from jiexi.text.batch import batch_slices
from jiexi_training.distilling.selection import LONGEST, SHORTEST

_CHUNK_CHARS = 4000
_MARK = "# labelled = "


def label(
    sentences: list[str], models: Sequence[str], outputs: Sequence[Path], hardware: Hardware
) -> None:
    """Write each teacher's analysis as CoNLL-U, going on from where an earlier run stopped."""
    teachers = _teachers(models, hardware)
    done = [_resume(path, sentences) for path in outputs]
    left = sentences[min(done) :]
    with ExitStack() as stack:
        files = [
            stack.enter_context(path.open("a", encoding="utf-8", newline="")) for path in outputs
        ]
        bar = stack.enter_context(tqdm(total=sum(map(len, left)), unit="char", disable=None))
        for run in batch_slices(left, _CHUNK_CHARS):
            first = min(done) + run.start
            for teacher, file, skipped in zip(teachers, files, done, strict=True):
                for number, doc in enumerate(teacher.pipe(left[run]), first + 1):
                    if number > skipped:
                        file.write(f"{_MARK}{number}\n{doc.to_conllu(id_prefix=f'{number}-')}")
                file.flush()
            bar.update(sum(map(len, left[run])))


def _teachers(models: Sequence[str], hardware: Hardware) -> list[Pipeline]:
    """Teachers with the same encoder share it, and it runs once for all of them."""
    encoders: dict[str, Graph] = {}
    teachers = []
    for bundle in map(Bundle, models):
        stages = bundle.stages(hardware)
        if digest := bundle.manifest.files.get("cut.encoder.onnx"):
            cut = stages["cut"]
            shared = encoders.setdefault(digest, _remembering(cut.graphs["encoder"]))
            stages["cut"] = dataclasses.replace(cut, graphs={**cut.graphs, "encoder": shared})
        teachers.append(Pipeline(bundle.name, stages))
    return teachers


def _remembering(graph: Graph) -> Graph:
    @lru_cache(maxsize=2 * LONGEST)
    def run(data: bytes, n_rows: int) -> Sequence[np.ndarray]:
        return graph(np.frombuffer(data, np.int64).reshape(n_rows, -1))

    return lambda pieces: run(pieces.tobytes(), len(pieces))


def _resume(path: Path, sentences: list[str]) -> int:
    """Drop a file's last sentence, which may be cut short, and return how many it then has."""
    if not path.exists() or not (content := path.read_bytes()):
        return 0
    mark = f"\n{_MARK}".encode()
    kept = content.rfind(mark) + 1
    n_done = (b"\n" + content[:kept]).count(mark)
    start = " ".join("".join(sentences[:1]).split())[:SHORTEST]
    opening = f"{_MARK}1\n# sent_id = 1-1\n# text = {start}"
    if not content.startswith(opening.encode()) or n_done > len(sentences):
        raise InputError(f"{path} exists, and is not an earlier run on this text: choose another")
    with path.open("r+b") as file:
        file.truncate(kept)
    return n_done
