"""Trees as objects, as CoNLL-U and as pictures."""

import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

import jiexi
from helpers import TREEBANK, odd_texts
from jiexi.document.drawing import width

TEXT = "我们喜欢这本书。他说：“用 open\tsource 工具吧！”\n# _ <script>&"


def ud_tool(name, *arguments):
    tool = Path(sys.executable).with_name(name)
    return subprocess.run([tool, *map(str, arguments)], capture_output=True, text=True)


def test_heads_children_and_subtrees():
    doc = jiexi.parse("我们喜欢这本书。")
    root = doc.sentences[0].root
    assert (root.text, root.head, root.head_id, root.deprel) == ("喜欢", None, 0, "root")
    assert (doc[0].head, doc[0].deprel, doc[0].upos) == (root, "nsubj", "PRON")
    assert root.subtree == doc.tokens
    (thing,) = [child for child in root.children if child.deprel == "obj"]
    assert "".join(token.text for token in thing.subtree) == "这本书"


def test_conllu_passes_the_official_validator(run, tmp_path):
    (tmp_path / "in.txt").write_text(f"{TEXT}\n\n{TEXT}", "utf-8")
    assert run("parse", tmp_path / "in.txt", "-o", tmp_path / "out.conllu")[0] == 0
    result = ud_tool("udvalidate", "--lang", "zh", "--level", "2", tmp_path / "out.conllu")
    assert result.returncode == 0, result.stderr


def test_evaluate_agrees_with_the_official_scorer(run, tmp_path):
    lines = TREEBANK.read_text("utf-8").splitlines()
    text = "".join(line[9:] for line in lines if line.startswith("# text"))
    (tmp_path / "out.conllu").write_text(jiexi.parse(text).to_conllu(), "utf-8")
    table = ud_tool("udeval", "-v", TREEBANK, tmp_path / "out.conllu").stdout.splitlines()
    official = {row.split("|")[0].strip(): row.split("|")[3] for row in table if "|" in row}
    ours = json.loads(run("evaluate", "zh-ud", TREEBANK, "--joined", "--json")[1])
    for key, name in {"word_f1": "Words", "tag_f1": "UPOS", "uas": "UAS", "las": "LAS"}.items():
        assert ours[key] == pytest.approx(float(official[name]), abs=0.011)


def test_text_stays_text_in_svg(zh_ud):
    for text in [TEXT, *odd_texts(30)]:
        doc = zh_ud(text)
        picture = ElementTree.fromstring(doc.to_svg())
        shown = [node.text for node in picture.iter() if node.get("font-size") == "18"]
        assert len(shown) == len(doc)
        assert all(a == t.text for a, t in zip(shown, doc, strict=True) if t.text.isprintable())
    assert jiexi.load()("你好")._repr_svg_() is None


def test_terminal_columns_line_up(zh_ud):
    doc = zh_ud("我们用Python和cafe\u0301做实验\x1b")
    rows = doc.to_tree().splitlines()
    assert len(rows) == len(doc)
    assert len({width(row.rpartition(" ")[0]) for row in rows}) == 1
    assert "\x1b" not in doc.to_tree()
