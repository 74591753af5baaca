"""Read the folder of articles that each example takes."""

import codecs
import sys
from pathlib import Path


def read_articles(folder: Path) -> dict[str, str]:
    """The text of each .txt and .md file under a folder, by its path there."""
    paths = [p for p in folder.rglob("*") if p.suffix.lower() in (".txt", ".md") and p.is_file()]
    if not paths:
        sys.exit(f"There is no .txt or .md file under {folder}.")
    return {path.relative_to(folder).as_posix(): _read(path) for path in sorted(paths)}


def _read(path: Path) -> str:
    try:
        marked = path.read_bytes().startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        return path.read_text("utf-16" if marked else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        sys.exit(f"{path}, line {line}: this is not UTF-8. Save the file as UTF-8.")
    except OSError as error:
        sys.exit(str(error))
