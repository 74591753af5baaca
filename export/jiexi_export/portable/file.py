"""Assemble a portable graph, check it against the Python runtime, and write it."""

import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal, TypeVar

import numpy as np
import onnx
from onnx import TensorProto, helper

import jiexi
from jiexi.bundle.loading import Bundle
from jiexi.bundle.manifest import Manifest
from jiexi.bundle.stages import CascadeStage, StageConfig, WindowStage
from jiexi.errors import InputError, ModelError
from jiexi.tagging.cascade import CascadeSegmenter
from jiexi.tagging.window import margin_for
from jiexi.text.atomic import atomic_path
from jiexi.text.shapes import SPACE
from jiexi_export.graphs.trace import IR_VERSION
from jiexi_export.graphs.verify import ExportError, open_graph
from jiexi_export.portable.patterns import pattern_data
from jiexi_export.portable.tags import tags_of
from jiexi_export.portable.text import read_input
from jiexi_export.portable.values import OPSET, Builder, Value
from jiexi_export.portable.vectors import trials, vectors_of
from jiexi_export.portable.words import boundaries_of

FORMAT = 1

_Config = TypeVar("_Config", bound=StageConfig)


def vectors_path(output: Path) -> Path:
    return output.with_suffix(".vectors.json")


def checked_tasks(tasks: Collection[str] | None, output: Path) -> list[str]:
    """The tasks to put in the file. Raises InputError if they or its name will not do."""
    if output.suffix.lower() != ".onnx":
        raise InputError(f"--target portable writes one file, so {output} must end in .onnx")
    if others := set(tasks or ()) - {"cut", "tag"}:
        raise InputError(f"a portable file can only cut and tag, so leave out {min(others)!r}")
    return ["cut", *(tasks or ())]


def write(
    bundle: Bundle, output: Path, grain: Literal["coarse", "fine"] | None, *, tagged: bool
) -> Manifest:
    """Write the file and its test vectors. Returns the bundle's manifest."""
    manifest = bundle.manifest
    cascade = _portable_stage(bundle, "cut", CascadeStage)
    tagger = _portable_stage(bundle, "tag", WindowStage) if tagged else None
    nlp = jiexi.load(bundle.folder, grain=grain, threads=1)
    tags = tagger.tags if tagger else ()
    margin = max([margin_for([cascade.reach], cascade.orders), *(tagger.reach if tagger else ())])
    model = _model(bundle, cascade, tagger, nlp.grain)
    facts = {"tags": tags, "data": list(map(asdict, manifest.data)), "patterns": pattern_data()}
    metadata = {"format": FORMAT, "model": manifest.name, "grain": nlp.grain, "margin": margin}
    metadata |= {key: json.dumps(value, separators=(",", ":")) for key, value in facts.items()}
    helper.set_model_props(model, {key: str(value) for key, value in metadata.items()})
    vectors = vectors_of(nlp, tags, margin)
    output.parent.mkdir(parents=True, exist_ok=True)
    with atomic_path(output) as draft, atomic_path(vectors_path(output)) as vectors_draft:
        draft.write_bytes(model.SerializeToString())
        _check(draft, [*vectors, *trials(nlp, tags)])
        lines = ",\n".join(json.dumps(vector, ensure_ascii=False) for vector in vectors)
        vectors_draft.write_text(f"[\n{lines}\n]\n", "utf-8")
    return manifest


def _portable_stage(bundle: Bundle, task: str, kind: type[_Config]) -> _Config:
    """The stage's settings. Raises ModelError, with the reason, unless a graph can hold it."""
    manifest, config = bundle.manifest, bundle.manifest.stages.get(task)
    advice = "Use zh, zh-tiny, zh-open or a model fine-tuned from one"
    if config is None:
        reason = f"it has no {task} stage"
        advice = "Leave tag out of --tasks" if task == "tag" else advice
    elif not isinstance(config, kind):
        reason = f"its {task} stage is a {config.kind} network, and only a {kind.kind} one fits"
    elif task == "cut" and "join" in manifest.stages:
        reason = "it joins words by a lexicon, which no graph holds"
    elif manifest.precision != "int8":
        reason = "its weights are floats"
        advice = "Export it without --float first, or start from its checkpoint"
    elif not config.tables or not (graph := bundle.graphs(task).get("integer")):
        reason = f"its {task} network is of a shape that has no integer graph"
    elif graph.suffix != ".onnx":
        reason, advice = "it is an edge bundle", "Start from the model that it was made from"
    else:
        return config
    raise ModelError(f"{manifest.name} cannot be made portable: {reason}. {advice}")


def _model(
    bundle: Bundle, cascade: CascadeStage, tagger: WindowStage | None, grain: str
) -> onnx.ModelProto:
    graph = Builder()
    given = Value(graph, "codes", np.dtype(np.int32))
    text = read_input(given, mixed_script=CascadeSegmenter.mixed_script)
    edges = boundaries_of(text, bundle, cascade, grain).nonzero()
    words = (text.shapes.take(edges) > SPACE).nonzero()
    starts, ends = edges.take(words), edges.take(words + 1)  # the last blank closes the last word
    outputs = {"starts": graph.full(given.size(), 0).put(starts, ends - starts)}
    if tagger:
        tags = tags_of(text, starts, ends, bundle, tagger)
        outputs["tags"] = graph.full(given.size(), -1).put(starts, tags)
    graph.nodes += [helper.make_node("Identity", [v.name], [name]) for name, v in outputs.items()]
    ports = [
        helper.make_tensor_value_info(n, TensorProto.INT32, ["n"]) for n in ("codes", *outputs)
    ]
    nodes, constants = graph.needed_for(outputs)
    return helper.make_model(
        helper.make_graph(nodes, "words", ports[:1], ports[1:], constants),
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
        producer_name="jiexi",
        producer_version=jiexi.__version__,
    )


def _check(path: Path, vectors: Iterable[Mapping[str, Any]]) -> None:
    graph = open_graph(path)
    for vector in vectors:
        outputs = graph(np.array(vector["codes"], np.int32))
        for name, found in zip(("starts", "tags"), outputs, strict=False):
            if found.tolist() != vector[name]:
                raise ExportError(
                    f"the portable graph's {name} differ from Python's for {vector['text']!r}. "
                    "No file was written"
                )
