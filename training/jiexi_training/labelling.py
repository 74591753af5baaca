"""Label unlabelled text with teacher bundles, as training data for distillation."""

import dataclasses
import random
from collections.abc import Sequence
from contextlib import ExitStack
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from tqdm import tqdm

from jiexi.analyser import Analyser
from jiexi.batching import batch_slices
from jiexi.bundle import Bundle
from jiexi.errors import InputError
from jiexi.files import read_lines
from jiexi.graph import Graph, Hardware
from jiexi.pipeline import Pipeline
from jiexi.text.dictionary import Dictionary
from jiexi.text.sentences import sentence_ends

_SHORTEST, _LONGEST = 4, 200  # sentences outside these lengths are mostly lists and debris
_CHUNK_CHARS = 4000
_UNSURE = 2.0  # log-odds
_MARK = "# labelled = "


def choose_sentences(
    files: Sequence[Path], encoding: str, n_chars: int | None, student: str | None
) -> list[str]:
    """Distinct sentences in a fixed random order, so that any prefix is a fair sample.

    Of `n_chars`, each file gets a share by the square root of its size, which keeps small domains
    in. With a `student`, a file's share is drawn in proportion to that model's doubts.
    """
    rng, seen, pools = random.Random(0), set(), []
    for path in files:
        pool = []
        for line in read_lines(path, encoding):
            for start, end in pairwise([0, *sentence_ends(line)]):
                sentence = line[start:end].strip()
                if _SHORTEST <= len(sentence) <= _LONGEST and sentence not in seen:
                    seen.add(sentence)
                    pool.append(sentence)
        pools.append(pool)
    roots = [sum(map(len, pool)) ** 0.5 for pool in pools]
    chosen = []
    for pool, root in zip(pools, roots, strict=True):
        if n_chars and pool:
            weights = _doubts(pool, student) ** 2 if student else np.ones(len(pool))
            order = np.argsort([rng.expovariate(1) / (weight + 1e-9) for weight in weights])
            totals = np.cumsum([len(pool[i]) for i in order])
            pool = [pool[i] for i in order[: totals.searchsorted(n_chars * root / sum(roots)) + 1]]
        chosen += pool
    rng.shuffle(chosen)
    return chosen


def _doubts(sentences: list[str], student: str) -> np.ndarray:
    """The share of each sentence's gaps that a model finds close calls."""
    analyser = Analyser(Bundle(student).stages(Hardware()), Dictionary())
    shares = []
    for run in batch_slices(sentences, analyser.segmenter.batch_chars):
        words = analyser.segment(sentences[run])
        assert words.scores
        close = np.abs(words.scores.leanings(len(words.gaps)) + words.gaps) < _UNSURE
        shares.append(
            np.add.reduceat(close, words.batch.offsets[:-1]) / np.diff(words.batch.offsets)
        )
    return np.concatenate(shares)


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
        if digest := bundle.manifest["files"].get("cut.encoder.onnx"):
            cut = stages["cut"]
            shared = encoders.setdefault(digest, _remembering(cut.graphs["encoder"]))
            stages["cut"] = dataclasses.replace(cut, graphs={**cut.graphs, "encoder": shared})
        teachers.append(Pipeline(bundle.name, stages))
    return teachers


def _remembering(graph: Graph) -> Graph:
    @lru_cache(maxsize=2 * _LONGEST)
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
    start = " ".join("".join(sentences[:1]).split())[:_SHORTEST]
    opening = f"{_MARK}1\n# sent_id = 1-1\n# text = {start}"
    if not content.startswith(opening.encode()) or n_done > len(sentences):
        raise InputError(f"{path} exists, and is not an earlier run on this text: choose another")
    with path.open("r+b") as file:
        file.truncate(kept)
    return n_done
