"""Label unlabelled text with teacher bundles, as training data for distillation."""

import dataclasses
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from tqdm import tqdm

from jiexi.bundle.hardware import Hardware
from jiexi.bundle.loading import Bundle
from jiexi.bundle.sessions import Graph
from jiexi.bundle.stages import FINE
from jiexi.document.doc import Doc
from jiexi.document.tagsets import OUTSIDE
from jiexi.errors import InputError
from jiexi.pipeline.pipeline import Pipeline
from jiexi.text.batch import batch_slices
from jiexi_training.distilling.output import LabelledFile
from jiexi_training.distilling.selection import LONGEST, SHORTEST
from jiexi_training.fitting.digests import bundle_digest, digest_of

_CHUNK_CHARS = 4000


def label(
    sentences: list[str],
    models: Sequence[str],
    outputs: Sequence[Path],
    hardware: Hardware,
    grain: str = FINE,
    *,
    names: bool = False,
) -> None:
    """Write each teacher's analysis as CoNLL-U, going on from where an earlier run stopped.

    With `names`, the rows are the entities and the text between them.
    """
    if len({path.resolve() for path in outputs}) != len(models) or len(outputs) != len(models):
        raise InputError("give each -m an -o of its own")
    if not sentences:
        raise InputError(f"the text has no sentence of {SHORTEST} to {LONGEST} characters")
    bundles, text_digest = list(map(Bundle, models)), digest_of(sentences)
    files = [
        LabelledFile(
            path, digest_of([text_digest, bundle_digest(bundle), grain + " names" * names])
        )
        for path, bundle in zip(outputs, bundles, strict=True)
    ]
    teachers = _teachers(bundles, hardware, grain)
    for teacher in teachers if names else ():
        teacher.require("entities")
    tasks, write = (["entities"], _names) if names else (None, _words)
    for file in files:
        file.resume()
    n_done = min(file.n_done for file in files)
    left = sentences[n_done:]
    with tqdm(total=sum(map(len, left)), unit="char", disable=None) as bar:
        for run in batch_slices(left, _CHUNK_CHARS):
            for teacher, file in zip(teachers, files, strict=True):
                if texts := sentences[file.n_done : n_done + run.stop]:
                    docs = enumerate(teacher.pipe(texts, tasks=tasks), file.n_done + 1)
                    file.add([write(doc, number) for number, doc in docs])
            bar.update(sum(map(len, left[run])))


def _words(doc: Doc, number: int) -> str:
    return doc.to_conllu(id_prefix=f"{number}-")


def _names(doc: Doc, number: int) -> str:
    """A row for each entity, and for each token or part of one outside them. XPOS has the label."""
    labels = {entity.start: entity.label for entity in doc.entities}
    inside = {place for e in doc.entities for place in range(e.start + 1, e.end)}
    edges = {0, len(doc.text), *labels, *(e.end for e in doc.entities), *(t.start for t in doc)}
    pieces = [(a, doc.text[a:b]) for a, b in pairwise(sorted(edges - inside))]
    lines, rows = [f"# sent_id = {number}"], [row for row in pieces if row[1].strip()]
    for index, (start, piece) in enumerate(rows, 1):
        form = " ".join(piece.split())
        spaced = doc.text[start + len(piece.rstrip()) :][:1].isspace()
        fields = index, form, "_", "_", labels.get(start, OUTSIDE), *"____"
        lines.append("\t".join(map(str, [*fields, "_" if spaced else "SpaceAfter=No"])))
    return "\n".join([*lines, "", ""])


def _teachers(bundles: Sequence[Bundle], hardware: Hardware, grain: str) -> list[Pipeline]:
    """Teachers with the same encoder share it, and it runs once for all of them."""
    encoders: dict[str, Graph] = {}
    teachers = []
    for bundle in bundles:
        stages = bundle.stages(hardware)
        outline = bundle.outline("cut")  # a fetched encoder is not among the bundle's files
        digest = outline.plan.checksum if outline else bundle.manifest.files.get("cut.encoder.onnx")
        if digest:
            cut = stages["cut"]
            shared = encoders.setdefault(digest, _remembering(cut.graphs["encoder"]))
            stages["cut"] = dataclasses.replace(cut, graphs={**cut.graphs, "encoder": shared})
        teachers.append(Pipeline(bundle.name, stages, grain=grain))
    return teachers


def _remembering(graph: Graph) -> Graph:
    @lru_cache(maxsize=2 * LONGEST)
    def run(data: bytes, n_rows: int) -> Sequence[np.ndarray]:
        return graph(np.frombuffer(data, np.int64).reshape(n_rows, -1))

    return lambda pieces: run(pieces.tobytes(), len(pieces))
