import bz2
import gzip
import lzma
import os
import subprocess
import sys
from pathlib import Path

import pytest

from jiexi.text.atomic import atomic_file, atomic_folder, atomic_path, is_draft


def test_a_file_is_replaced_only_when_complete(tmp_path):
    path = tmp_path / ("字" * 85)
    path.write_bytes(b"old")
    path.chmod(0o600)
    with pytest.raises(KeyboardInterrupt), atomic_file(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert path.read_bytes() == b"old"
    with atomic_path(path) as draft:
        assert is_draft(draft) and not is_draft(path)
        draft.write_bytes(b"new")
    assert path.read_bytes() == b"new"
    assert path.stat().st_mode & 0o777 == 0o600
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("suffix, module", [(".gz", gzip), (".BZ2", bz2), (".xz", lzma)])
def test_compression_follows_the_suffix_and_records_no_name(tmp_path, suffix, module):
    paths = [tmp_path / f"{name}{suffix}" for name in "ab"]
    for path in paths:
        with atomic_file(path, compress=True) as file:
            file.write(b"text")
    assert module.decompress(paths[0].read_bytes()) == b"text"
    assert paths[0].read_bytes() == paths[1].read_bytes()


def test_links_and_descriptors_are_written_through(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    link.symlink_to(real)
    with atomic_file(link) as file:
        file.write(b"one ")
    with open(real, "ab") as log, atomic_file(f"/dev/fd/{log.fileno()}") as file:
        file.write(b"two")
    assert link.is_symlink() and real.read_bytes() == b"one two"


def test_errors_name_the_target(tmp_path):
    path = tmp_path / "missing" / "out"
    with pytest.raises(FileNotFoundError) as caught, atomic_file(path):
        pass
    assert caught.value.filename == str(path)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "bundle").mkdir()
    (tmp_path / "bundle" / "old").touch()
    return tmp_path / "bundle"


@pytest.mark.parametrize("n_renames, kept", [(0, "old"), (1, "old"), (2, "new")])
def test_an_interrupted_folder_is_the_old_or_the_new(folder, monkeypatch, n_renames, kept):
    done = []

    def rename(source, target):
        os.rename(source, target)
        done.append(target)
        if len(done) == n_renames:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "rename", rename)
    with pytest.raises(KeyboardInterrupt), atomic_folder(folder) as draft:
        (draft / "new").touch()
        if not n_renames:
            raise KeyboardInterrupt
    assert os.listdir(folder) == [kept]
    assert os.listdir(folder.parent) == ["bundle"]


def test_a_kill_between_the_renames_leaves_the_old_folder_in_sight(folder):
    program = """
import os, pathlib, sys
from jiexi.text.atomic import atomic_folder
pathlib.Path.rename = lambda source, target: (os.rename(source, target), os._exit(9))
with atomic_folder(sys.argv[1]):
    pass
"""
    assert subprocess.run([sys.executable, "-c", program, folder]).returncode == 9
    assert [os.listdir(old) for old in folder.parent.glob("bundle.old-*")] == [["old"]]
