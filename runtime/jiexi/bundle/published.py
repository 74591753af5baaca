"""Read an encoder's published weights, from a folder or from the Hugging Face hub.

The file is in the safetensors format: the size of a header, the header in JSON, and the arrays.
Only the arrays that are wanted are downloaded, and none is kept on disk.
"""

import http.client
import json
import math
import os
import re
import urllib.error
import urllib.request
from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import IO
from urllib.parse import quote

import numpy as np

from jiexi.errors import ModelError

WEIGHTS = "model.safetensors"

_HUB = "https://huggingface.co"
_TIMEOUT, _ATTEMPTS = 60, 4  # seconds of silence, and tries in a row that bring nothing
_BLOCK = 1 << 20
_LONGEST_HEADER = 1 << 24
_OTHER_WAYS = (
    "To use a mirror, set HF_ENDPOINT to its address. "
    f"Or download {WEIGHTS} yourself, and pass its folder with --encoder DIR"
)


class Download:
    """A file on a server, read forwards. It goes on from where it was if the connection drops."""

    def __init__(self, url: str) -> None:
        self.name = url
        self._response: IO[bytes] | None = None
        self._position = self._arrived = 0  # of the next read, and of the response's next byte
        self._takes_ranges = False

    def seek(self, position: int) -> None:
        if position < self._arrived or (self._takes_ranges and position > self._arrived + _BLOCK):
            self.close()
        self._position = position

    def read(self, size: int) -> bytes:
        """From one byte up to `size` of them."""
        for _ in range(_ATTEMPTS):
            try:
                return self._read(size)
            except (OSError, ValueError, http.client.HTTPException) as error:
                self.close()
                cause = error.reason if type(error) is urllib.error.URLError else error
                if isinstance(error, urllib.error.HTTPError) and error.code < 500:
                    break
        raise ModelError(f"cannot download {self.name}: {cause}. {_OTHER_WAYS}")

    def close(self) -> None:
        if self._response:
            self._response.close()
        self._response = None

    def _read(self, size: int) -> bytes:
        if self._response is None:
            headers = {"Range": f"bytes={self._position}-", "User-Agent": "jiexi"}
            request = urllib.request.Request(self.name, headers=headers)
            self._response = response = urllib.request.urlopen(request, timeout=_TIMEOUT)
            self._takes_ranges = response.status == http.client.PARTIAL_CONTENT
            self._arrived = self._position if self._takes_ranges else 0
        while True:  # a server that takes no ranges sends what comes before, too
            unwanted = self._position - self._arrived
            if not (block := self._response.read(min(unwanted, _BLOCK) or size)):
                raise ConnectionError("the file ends too early")
            self._arrived += len(block)
            if not unwanted:
                self._position = self._arrived
                return block


def open_weights(name: str, folder: Path | None) -> IO[bytes] | Download:
    """The weights in `folder` if there is one, and otherwise those of the encoder called `name`."""
    if folder is None and not Path(name).is_dir():
        hub = os.environ.get("HF_ENDPOINT", "").strip().rstrip("/") or _HUB
        if not re.match("https?://", hub, re.IGNORECASE):
            raise ModelError(f"HF_ENDPOINT must start with https:// or http://, and it is {hub!r}")
        return Download(f"{hub}/{quote(name)}/resolve/main/{WEIGHTS}")
    path = folder or Path(name)
    if path.is_dir() and not (path := path / WEIGHTS).is_file():
        raise ModelError(f"{path.parent} has no {WEIGHTS}: put that file of {name} there")
    return path.open("rb")


def read_weights(
    file: IO[bytes] | Download, shapes: Mapping[str, tuple[int, ...]], title: str
) -> Iterator[tuple[str, np.ndarray]]:
    """The float32 arrays with these names and shapes, in the file's order. It closes the file."""
    from tqdm import tqdm

    with closing(file):
        starts = _starts(file, shapes)
        sizes = {name: 4 * math.prod(shape) for name, shape in shapes.items()}
        total = sum(sizes.values())
        with tqdm(desc=title, total=total, unit="B", unit_scale=True, disable=None) as bar:
            for name in sorted(shapes, key=starts.__getitem__):
                file.seek(starts[name])
                data = bytearray()
                for block in _blocks(file, sizes[name]):
                    data += block
                    bar.update(len(block))
                yield name, np.frombuffer(data, "<f4").reshape(shapes[name])


def _blocks(file: IO[bytes] | Download, size: int) -> Iterator[bytes]:
    while size:
        if not (block := file.read(min(size, _BLOCK))):
            raise ModelError(f"{file.name} ends too early: download it again")
        size -= len(block)
        yield block


def _starts(file: IO[bytes] | Download, shapes: Mapping[str, tuple[int, ...]]) -> dict[str, int]:
    """Where in the file each array starts."""
    size = int.from_bytes(b"".join(_blocks(file, 8)), "little")
    text = b"".join(_blocks(file, size)) if size <= _LONGEST_HEADER else b""
    found = {}
    try:
        for key, entry in json.loads(text).items():
            # Older files say gamma and beta, and most put the model's type first, as in "bert.".
            key = re.sub(r"\.gamma$", ".weight", re.sub(r"\.beta$", ".bias", key))
            name = key if key in shapes else key.partition(".")[2]
            if name in shapes and (entry["dtype"], tuple(entry["shape"])) == ("F32", shapes[name]):
                found[name] = 8 + size + abs(int(entry["data_offsets"][0]))
    except (ValueError, TypeError, LookupError, AttributeError):
        raise ModelError(
            f"{file.name} is not a safetensors file. It may be a web page, "
            "or the pointer that Git leaves in place of a large file"
        ) from None
    if missing := shapes.keys() - found.keys():
        name = min(missing)
        raise ModelError(
            f"{file.name} is not the encoder that this model was trained on: "
            f"it has no float32 weight {name} of shape {shapes[name]}"
        )
    return found
