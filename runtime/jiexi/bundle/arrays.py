"""A stage's arrays, each read when it is first needed, so that `cut` pays for no other stage."""

import copy
import io
from collections.abc import Collection, Iterator, Mapping

import numpy as np

from jiexi.bundle.holding import HeldFile
from jiexi.bundle.stages import Array

_LONGEST_HEADER = 1024


class SavedArrays(Mapping[str, np.ndarray]):
    """Making one checks every file's header, and raises ValueError if an array does not fit."""

    def __init__(self, files: Mapping[str, HeldFile], wanted: Mapping[str, Array]) -> None:
        self._files = files
        self._arrays: dict[str, np.ndarray] = {}
        for name, file in files.items():
            start = io.BytesIO(file.read(0, _LONGEST_HEADER))
            np.lib.format.read_magic(start)
            shape, _, dtype = np.lib.format.read_array_header_1_0(start)
            if not wanted[name].fits(dtype, shape):
                raise ValueError(f"{file.path.name} does not fit the manifest")

    def only(self, names: Collection[str]) -> "SavedArrays":
        """Some of the arrays. Whichever of the two mappings reads one, they share it."""
        some = copy.copy(self)
        some._files = {name: self._files[name] for name in names}
        return some

    def __getitem__(self, name: str) -> np.ndarray:
        if name not in self._arrays:
            self._arrays[name] = np.load(io.BytesIO(self._files[name].read()))
        return self._arrays[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._files)

    def __len__(self) -> int:
        return len(self._files)

    def __contains__(self, name: object) -> bool:
        return name in self._files
