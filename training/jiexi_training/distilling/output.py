"""A teacher's CoNLL-U file, which grows a few sentences at a time and can be taken up again."""

from pathlib import Path

from jiexi.errors import InputError
from jiexi.text.atomic import atomic_file
from jiexi.text.compression import compressing, compressor_of, read_content

_MARK = b"\n# labelled = "


class LabelledFile:
    """Its first line has a digest of the run. Making one checks that, and changes nothing.

    A compressed file gets a whole stream for each addition, so it is valid between them.
    """

    def __init__(self, path: Path, digest: str) -> None:
        self.path, self._opening = path, f"# run = {digest}\n".encode()
        content, whole = self._read() if path.is_file() else (b"", True)
        if not (content.startswith(self._opening) or self._opening.startswith(content)):
            raise InputError(
                f"{path} exists, and is not an earlier run on this text with this teacher: "
                "choose another file, or delete it"
            )
        # The last sentence may be cut short, unless the end of a stream vouches for it.
        self._is_sound = whole and bool(compressor_of(path)) and content.endswith(b"\n\n")
        self._n_bytes = len(content) if self._is_sound else content.rfind(_MARK) + 1
        self.n_done = content.count(_MARK, 0, self._n_bytes)

    def resume(self) -> None:
        """Drop whatever follows the sentences that are done."""
        if self._n_bytes and not self._is_sound and compressor_of(self.path):
            kept = self._read()[0][: self._n_bytes]
            with atomic_file(self.path, compress=True) as file:
                file.write(kept)
        elif not self._is_sound and self.path.is_file():
            with self.path.open("r+b") as file:
                file.truncate(self._n_bytes)
        if not self._n_bytes:
            self._append(self._opening)

    def add(self, sentences: list[str]) -> None:
        """Append the CoNLL-U of the next sentences."""
        numbered = enumerate(sentences, self.n_done + 1)
        self._append(b"".join(b"%b%d\n%b" % (_MARK[1:], n, text.encode()) for n, text in numbered))
        self.n_done += len(sentences)

    def _append(self, content: bytes) -> None:
        with self.path.open("ab") as file, compressing(file, self.path) as stream:
            stream.write(content)

    def _read(self) -> tuple[bytes, bool]:
        """As much as the file holds, and whether it ends where a stream does."""
        blocks: list[bytes] = []
        with self.path.open("rb") as file:
            try:
                for block in read_content(file, str(self.path)):
                    blocks.append(block)
            except InputError as error:
                # Someone else's file, cut short before any text, is larger than the opening line.
                too_long = not blocks and self.path.stat().st_size > 2 * len(self._opening)
                if too_long or not isinstance(error.__cause__, EOFError):
                    raise
                return b"".join(blocks), False
        return b"".join(blocks), True
