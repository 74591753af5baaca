"""Write a bundle from a checkpoint or from another bundle, whole or not at all."""

import json
import os
import tempfile
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal

import jiexi
from jiexi.bundle.holding import hold
from jiexi.bundle.loading import Bundle
from jiexi.bundle.manifest import CARD, MANIFEST, Manifest
from jiexi.errors import InputError
from jiexi.text.atomic import atomic_folder
from jiexi.text.files import StrPath
from jiexi_export import edge, stages
from jiexi_export.card import model_card
from jiexi_export.portable import file as portable
from jiexi_export.scoring import scored
from jiexi_export.source import Source, read_source
from jiexi_training.fitting.checkpoint import INDEX
from jiexi_training.systems.model import Model


def export(
    source: StrPath,
    output: StrPath,
    *,
    quantized: bool = True,
    target: Literal["default", "edge", "portable"] = "default",
    grain: Literal["coarse", "fine"] | None = None,
    rows: int | None = None,
    tasks: Collection[str] | None = None,
    encoder: StrPath | None = None,
    with_encoder: bool = True,
    data: StrPath | Sequence[StrPath] = (),
    max_drop: float | None = None,
) -> Manifest:
    """Write a model that `jiexi.load` can run without PyTorch, as `jiexi export` does.

    >>> import jiexi, jiexi_export
    >>> jiexi_export.export("zh-tiny", "tiny-edge", target="edge").precision
    'int8'
    >>> jiexi.load("tiny-edge").cut("他喜欢音乐")
    ['他', '喜欢', '音乐']

    Args:
        source: A checkpoint's folder, what `jiexi_training.train` returned, a bundle's folder or
            a shipped model's name.
        output: The new bundle's folder, which may hold an old bundle but nothing else. For the
            target "portable" it is a file.
        quantized: Round the weights to 8-bit integers. With False they stay float32.
        target: "edge" prunes the tables and writes the graphs in ORT format, ONNX Runtime's own.
            "portable" writes one ONNX file that any language can run, and its test vectors.
        grain: For "portable", the one grain that the file has. By default it is the model's.
        rows: For "edge", how many rows a table keeps.
        tasks: Keep only these stages, and those that they need. A portable file has tags only if
            this includes "tag".
        encoder: A folder to take the pretrained encoder from.
        with_encoder: With False a frozen encoder is left out, for `jiexi fetch` to add.
        data: The folder, or the folders, of the corpora to score the result on.
        max_drop: How many points quantization may cost. By default 1, and more on a small corpus.

    Returns:
        The new bundle's manifest, which has its `scores`. For "portable", it is the manifest of
        the model that the file was made from.

    Raises:
        ExportError: A graph disagrees with PyTorch, or quantization costs too much. `output` is
            then left as it was.
        InputError: The options do not go together, or `output` holds something else.
        ModelError: The source cannot be read, or cannot be made portable.
    """
    _check_options(quantized, target, grain, rows, max_drop)
    tasks = tasks.split(",") if isinstance(tasks, str) else tasks
    if target == "portable":
        tasks = portable.checked_tasks(tasks, Path(output))
        with tempfile.TemporaryDirectory() as scratch:
            bundle = source
            if (Path(source) / INDEX).is_file():
                export(source, bundle := Path(scratch), tasks=tasks, data=data, max_drop=max_drop)
            return portable.write(Bundle(bundle), Path(output), grain, tagged="tag" in tasks)
    _check_output(Path(output))
    folders = [Path(data)] if isinstance(data, str | os.PathLike) else list(map(Path, data))
    origin = read_source(source, tasks, folders)
    for_edge = target == "edge"
    # A relation model keeps the very words that it was trained with.
    pruned = for_edge and "relate" not in origin.models
    models = {
        task: stages.prepare(own, quantized, pruned, rows) for task, own in origin.models.items()
    }
    with atomic_folder(output) as draft:
        for task, model in models.items():
            stages.write(draft, task, model, quantized, encoder)
        describe = partial(_describe, draft, origin, models, quantized)
        _seal(draft, describe())
        stages.check_and_add_integer_graphs(draft)
        if for_edge:
            edge.convert_graphs(draft)
        manifest = _seal(draft, describe())
        if origin.trial:
            in_floats = models if quantized and origin.precision == "float32" else None
            manifest = scored(manifest, draft, origin.trial, in_floats, max_drop)
        elif not for_edge and manifest.precision == origin.precision:
            manifest = replace(manifest, scores=origin.scores, float_scores=origin.float_scores)
        if not with_encoder:
            stages.remove_encoders(draft, models)
        return _seal(draft, replace(manifest, files=_checksums(draft)))


def _check_options(
    quantized: bool, target: str, grain: str | None, rows: int | None, max_drop: float | None
) -> None:
    if target not in ("default", "edge", "portable"):
        raise InputError(f"the target must be 'default', 'edge' or 'portable', not {target!r}")
    if grain is not None and target != "portable":
        raise InputError("--grain is for --target portable: a bundle keeps every grain")
    if not quantized and target == "portable":
        raise InputError("--target portable computes in integers, so it cannot be a --float one")
    if rows is not None and target != "edge":
        raise InputError("--rows is for --target edge")
    if rows is not None and rows < 1:
        raise InputError(f"--rows must be a whole number from 1 up, not {rows}")
    if not quantized and target == "edge":
        raise InputError("--target edge writes the smallest bundle, which is not a --float one")
    if max_drop is not None and not max_drop >= 0:
        raise InputError(f"--max-drop must be 0 or more, not {max_drop}")


def _check_output(output: Path) -> None:
    """Only an empty folder, or a bundle with nothing else in it, may be replaced."""
    if output.exists():
        own = {MANIFEST, CARD}
        try:  # a bundle that no longer loads may be replaced too
            own |= set(json.loads((output / MANIFEST).read_bytes())["files"])
        except (OSError, ValueError, KeyError, TypeError):
            own = set()
        if not output.is_dir() or {path.name for path in output.iterdir()} - own:
            raise InputError(f"{output} holds something other than a bundle: choose another folder")


def _describe(
    folder: Path, origin: Source, models: Mapping[str, Model], quantized: bool
) -> Manifest:
    return Manifest(
        jiexi=jiexi.__version__,
        name=origin.name,
        precision="int8" if quantized else "float32",
        stages={task: model.config for task, model in models.items()},
        files=_checksums(folder),
        recipe=origin.recipe,
        data=origin.data,
    )


def _checksums(folder: Path) -> dict[str, str]:
    parts = sorted(path for path in folder.iterdir() if path.name not in (MANIFEST, CARD))
    return {path.name: hold(path).checksum for path in parts}


def _seal(folder: Path, manifest: Manifest) -> Manifest:
    """Make the folder a bundle that loads."""
    (folder / MANIFEST).write_text(manifest.dump(), "utf-8")
    (folder / CARD).write_text(model_card(manifest), "utf-8")
    return manifest
