"""Put a model's pretrained encoder into the cache. Nothing else in jiexi's runtime downloads."""

import hashlib
from pathlib import Path

from jiexi.bundle.encoders import cached, cached_path
from jiexi.bundle.outline import Outline
from jiexi.bundle.published import open_weights, read_weights
from jiexi.errors import ModelError
from jiexi.text.atomic import atomic_file


def fetch(outline: Outline, name: str, folder: Path | None) -> Path:
    """Fill the outline with the weights of the encoder `name`, unless that is done already.

    The file appears whole and checked, or not at all. Processes that fetch at once write the same
    bytes under different names, so it does not matter which of them renames its draft last.
    """
    path = cached_path(outline)
    if not cached(outline):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with atomic_file(path) as draft:  # opened first, in case the cache cannot be written
                draft.write(_assembled(outline, name, folder))
        except PermissionError:  # Windows does not replace a file that another process has loaded
            if not cached(outline):
                raise
    return path


def _assembled(outline: Outline, name: str, folder: Path | None) -> bytes:
    weights, source = outline.plan.weights, open_weights(name, folder)
    stored: dict[str, bytes] = {}
    for key, values in read_weights(source, {k: own.shape for k, own in weights.items()}, name):
        stored |= weights[key].stored(key, values)
    content = b"".join(outline.filled(stored))
    if hashlib.sha256(content).hexdigest() != outline.plan.checksum:
        raise ModelError(
            f"{source.name} fails its checksum: it is damaged, or it is not the encoder that this "
            f"model was trained on ({name}). Nothing was saved"
        )
    return content
