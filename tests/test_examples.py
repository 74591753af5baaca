"""The programs of docs/examples run as their page says, and on files as people save them."""

import doctest
import importlib
import re
import shutil
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

EXAMPLES = Path(__file__).parent.parent / "docs" / "examples"
PAGE = (EXAMPLES / "README.md").read_text("utf-8")
SESSIONS = re.findall(r"(?ms)^```shell\n\$ python (.*?)\n(.*?)^```", PAGE)
MARKUP = '</text><script>alert("&")</script>'


@pytest.fixture
def program(monkeypatch, tmp_path):
    """Import an example, in a scratch folder that has the sample articles."""
    shutil.copytree(EXAMPLES / "articles", tmp_path / "articles")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(EXAMPLES)
    return importlib.import_module


@pytest.fixture
def example(program, monkeypatch, capsys):
    """Run an example's command line, and return what it prints."""

    def run(file, *arguments):
        monkeypatch.setattr(sys, "argv", [file, *arguments])
        program(file.removesuffix(".py")).main()
        return capsys.readouterr().out

    return run


def texts(path):
    """What a picture says, once it is known to hold only shapes and text."""
    elements = [(e.tag.partition("}")[2], e.text) for e in ElementTree.parse(path).iter()]
    assert {tag for tag, _ in elements} <= {"svg", "title", "rect", "path", "text"}
    return [text for tag, text in elements if tag == "text"]


@pytest.mark.parametrize("index", range(3))
def test_the_page_is_true(example, index):
    line, expected = SESSIONS[index]
    found = example(*line.split())
    assert doctest.OutputChecker().check_output(f"\n{expected}", f"\n{found}", doctest.ELLIPSIS)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_search_reads_files_as_they_are_saved(example, encoding):
    Path("articles/old").mkdir()
    Path("articles/old/TEA.TXT").write_bytes("绿茶的冲泡\r\n\r\n水温不宜太高\r\n".encode(encoding))
    found = example("search_folder.py", "articles", "绿茶", "水温", "--top", "1")
    assert found == "old/TEA.TXT:1: 绿茶的冲泡\nold/TEA.TXT:3: 水温不宜太高\n"


def test_typed_queries_are_not_query_syntax(example, monkeypatch):
    monkeypatch.setattr(sys, "stdin", ['" OR NOT (*\n', "？\n"])
    assert example("search_folder.py", "articles").count("Nothing matches") == 2


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("search_folder.py", None, "no .txt or .md file under own"),
        ("search_folder.py", "a\n绿茶".encode("gbk"), r"a\.txt, line 2: this is not UTF-8"),
        ("keyword_chart.py", b"", "no keywords"),
        ("fact_graph.py", "天黑了。".encode(), "No facts"),
    ],
)
def test_a_folder_that_cannot_be_used_is_explained(example, file, content, message):
    if content is not None:
        Path("own").mkdir()
        Path("own/a.txt").write_bytes(content)
    with pytest.raises(SystemExit, match=message):
        example(file, "own")


def test_the_chart_has_the_articles_subjects_heaviest_first(example):
    example("keyword_chart.py", "articles")
    _, *rows = texts("keywords.svg")
    assert {"储能电站", "光伏发电", "雾港来信"} <= set(rows[::2])
    assert len(rows) == 24 and rows[1::2] == sorted(rows[1::2], key=float, reverse=True)


def test_the_graph_joins_facts_at_a_shared_name(example):
    example("fact_graph.py", "articles")
    found = texts("facts.svg")
    assert {"灯塔守望者", "作者", "毕业院校", "云川大学"} <= set(found)
    assert found.count("顾南枝") == 1


def test_each_link_is_drawn_once_even_in_a_circle(program):
    graph = program("fact_graph")
    facts = [("a", "妻子", "b"), ("b", "丈夫", "a"), ("c", "导演", "d"), ("c", "编剧", "d")]
    boxes, arrows = graph.lay_out(graph.link([*facts, *facts, ("e", "主演", "d")]))
    drawn = sorted((boxes[start], label, boxes[end]) for start, end, label in arrows)
    assert drawn == [*facts[:2], ("c", "导演、编剧", "d"), ("e", "主演", "d")]


def test_markup_in_a_text_stays_text(program):
    chart = program("keyword_chart").draw([(MARKUP, 1.0), ("a\x00b", 0.5)], MARKUP)
    graph = program("fact_graph").draw({(MARKUP, "a\x1bb"): [MARKUP]})
    for picture in (chart, graph):
        program("svg").save(picture, Path("out.svg"))
        assert texts("out.svg").count(MARKUP) == 2 and "a b" in texts("out.svg")
