import pytest

from jiexi.errors import InputError
from jiexi_training.features.vector_files import read_vectors

CLEAN = "猫 1 2 3\n2008 -4 5e-1 6\n"


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "2 3\n" + CLEAN,
        "\ufeff\n2 3\n" + CLEAN.replace("\n", " \r\n\r\n"),
        CLEAN.replace(" ", "\t"),
        CLEAN + "\u3000 7 8 9\n. . . 7 8 9\nNew\xa0York 7 8 9\n",
    ],
    ids=["glove", "word2vec", "windows", "tabs", "words-with-spaces"],
)
def test_files_as_they_are_published(tmp_path, text):
    (path := tmp_path / "vectors.txt").write_bytes(text.encode())
    words, vectors = read_vectors(path, 3)
    assert (words, vectors.tolist()) == (["猫", "2008"], [[1, 2, 3], [-4, 0.5, 6]])


@pytest.mark.parametrize(
    "line", ["狗 1 2", "狗 1 2 3 4", "1 2 3", "狗 1 nan 3", "狗 1,5 2 3", "狗,1,2,3", "2 3"]
)
def test_a_bad_line_is_named(tmp_path, line):
    (path := tmp_path / "vectors.txt").write_text(CLEAN + line, "utf-8")
    with pytest.raises(InputError, match="line 3: expected a word and 3 finite numbers"):
        read_vectors(path, 3)


@pytest.mark.parametrize(("text", "message"), [("0 3\n", "no vectors"), ("猫 0 0 0", "equal")])
def test_a_file_that_tells_nothing_is_refused(tmp_path, text, message):
    (path := tmp_path / "vectors.txt").write_text(text, "utf-8")
    with pytest.raises(InputError, match=message):
        read_vectors(path, 3)
