"""The recipe and the commands of docs/own-parser.md make a parser."""

import re
from pathlib import Path

import jiexi
from helpers import TREEBANK


def test_the_recipe_for_an_own_parser_learns_a_treebank(run, tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs" / "own-parser.md").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    Path("my-parser.toml").write_text(re.search(r"(?s)```toml\n(.*?)```", page)[1], "utf-8")
    Path("treebank").mkdir()
    for part, copies in [("train", 12), ("dev", 1), ("test", 1)]:
        Path(f"treebank/zh-ud-{part}.conllu").write_bytes((TREEBANK.read_bytes() + b"\n") * copies)
    for line in re.findall(r"(?m)^jiexi (.* my-parser.* -o run|export run .*)", page):
        assert run(*line.split())[0] == 0
    assert jiexi.load("my-parser")("他在北京工作。").sentences[0].root.text == "工作"
    assert "CC BY-SA 4.0" in Path("my-parser/README.md").read_text("utf-8")
