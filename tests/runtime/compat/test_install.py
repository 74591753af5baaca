"""Programs that say `import jieba`, each in a process of its own."""

import json
import subprocess
import sys

import pytest

_MARK = "import jieba; assert 'jiexi' in jieba.__name__\n"


@pytest.fixture
def python(tmp_path):
    def python(*arguments, status=0):
        line = [sys.executable, "-X", "utf8", *arguments]
        done = subprocess.run(line, capture_output=True, cwd=tmp_path, encoding="utf-8")
        assert done.returncode == status, done.stderr
        return done

    return python


@pytest.fixture
def on_layer(python, tmp_path):
    """Run a script on the layer, and return what it prints, as JSON."""

    def on_layer(code):
        (tmp_path / "program.py").write_text(f"import json\n{_MARK}{code}", "utf-8")
        return json.loads(python("-m", "jiexi.compat", "program.py").stdout)

    return on_layer


def test_every_way_to_import_shares_one_dictionary(python):
    code = """if True:
        import importlib.util, jiexi
        jiexi.compat.install(); jiexi.compat.install()
        import jieba, jieba.analyse, jieba.posseg as pseg
        from jieba.analyse.tfidf import TFIDF
        from jieba.analyse.textrank import TextRank
        assert jieba is jiexi.compat.jieba and importlib.util.find_spec("jieba")
        assert TFIDF is jieba.analyse.TFIDF and callable(jieba.analyse.textrank)
        jieba.add_word("喜欢音乐", tag="n")
        print(*pseg.cut("他喜欢音乐"), *TextRank().textrank("他喜欢音乐"))
    """
    done = python("-c", code)
    assert (done.stdout, done.stderr) == ("他/r 喜欢音乐/n 喜欢音乐\n", "")


def test_installing_late_warns(python):
    done = python("-c", f"import jieba.finalseg, jiexi; jiexi.compat.install(); {_MARK}")
    assert "jieba was imported before install()" in done.stderr


def test_the_launcher_passes_on_arguments_and_status(python, tmp_path):
    (folder := tmp_path / "tools").mkdir()
    (folder / "beside.py").write_text("")
    (folder / "a.py").write_text(f"{_MARK}import beside, sys; print(sys.argv, __name__)")
    (tmp_path / "b.py").write_text(f"{_MARK}import sys; sys.exit(int(sys.argv[1]))")
    found = python("-m", "jiexi.compat", "tools/a.py", "-m").stdout
    assert found == "['tools/a.py', '-m'] __main__\n"
    python("-m", "jiexi.compat", "-m", "b", "7", status=7)
    assert "no file c.py" in python("-m", "jiexi.compat", "c.py", status=1).stderr


@pytest.mark.large
def test_sphinx(python, tmp_path):
    (tmp_path / "words.txt").write_text("喜欢音乐 5", "utf-8")
    (tmp_path / "index.rst").write_text("标题\n====\n\n我们去图书馆，他喜欢音乐。\n", "utf-8")
    for options, word in ({}, "喜欢"), ({"dict": "words.txt"}, "喜欢音乐"):
        settings = f"{_MARK}language = 'zh_CN'\nhtml_search_options = {options}"
        (tmp_path / "conf.py").write_text(settings)
        python("-m", "jiexi.compat", "-m", "sphinx", "-E", ".", "out")
        index = (tmp_path / "out/searchindex.js").read_text("utf-8")
        assert {"图书", "图书馆", word} < set(json.loads(index[index.index("{") : -1])["terms"])


@pytest.mark.large
def test_mkdocs_material(python, tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/index.md").write_text("# 标题\n\n我们去图书馆，他喜欢音乐。\n", "utf-8")
    (tmp_path / "main.txt").write_text("喜欢音乐 5 v", "utf-8")
    (tmp_path / "hook.py").write_text(_MARK)
    settings = {"site_name": "a", "theme": "material", "hooks": ["hook.py"]}
    settings["plugins"] = [{"search": {"jieba_dict": "main.txt"}}]
    (tmp_path / "mkdocs.yml").write_text(json.dumps(settings))
    python("-m", "jiexi.compat", "-m", "mkdocs", "build")
    index = json.loads((tmp_path / "site/search/search_index.json").read_text("utf-8"))
    assert {"我们", "图书馆", "喜欢音乐"} < set(index["docs"][0]["text"].split("\u200b"))


@pytest.mark.large
def test_whoosh(on_layer):
    code = """if True:
        from jieba.analyse import ChineseAnalyzer
        from jieba.analyse.analyzer import ChineseAnalyzer as other
        from whoosh import fields, highlight, index, qparser
        schema = fields.Schema(text=fields.TEXT(stored=True, analyzer=ChineseAnalyzer()))
        with index.create_in(".", schema).writer() as writer:
            for text in ["我们去图书馆看书", "他喜欢Testing的音乐"]:
                writer.add_document(text=text)
        opened, found = index.open_dir("."), []
        for query in ["图书", "tests 音乐", "电影"]:
            hits = opened.searcher().search(qparser.QueryParser("text", schema).parse(query))
            hits.formatter = highlight.HtmlFormatter()
            found.append([hit.highlights("text").count("<strong") for hit in hits])
        print(json.dumps([found, [token.text for token in other()("猫的 a ……")]]))
    """
    assert on_layer(code) == [[[1], [2], []], ["猫"]]


@pytest.mark.large
def test_wordfreq(on_layer):
    code = """if True:
        from wordfreq import tokenize, zipf_frequency
        text = "谢谢你，我们去圖書館"
        words = [tokenize(text, "zh", external_wordlist=wide) for wide in (False, True)]
        print(json.dumps([words, [zipf_frequency(w, "zh") for w in ("谢谢", "周雨薇", "2023年")]]))
    """
    words, frequencies = on_layer(code)
    assert words == [["谢谢", "你", "我们", "去", "圖書館"]] * 2
    assert frequencies[0] > 5
    assert all(frequencies)  # an unknown word is broken into listed ones


@pytest.mark.large
def test_rouge_chinese(on_layer):
    code = """if True:
        from rouge_chinese import Rouge
        texts = [" ".join(jieba.cut(text)) for text in ("我们喜欢音乐", "我们喜欢电影")]
        print(Rouge().get_scores(*texts)[0]["rouge-1"]["r"])
    """
    assert on_layer(code) == pytest.approx(2 / 3)


@pytest.mark.large
def test_textrank4zh(on_layer):
    code = """if True:
        import networkx
        networkx.from_numpy_matrix = networkx.from_numpy_array  # its name before networkx 3
        from textrank4zh import TextRank4Keyword
        ranker = TextRank4Keyword()
        ranker.analyze("图书馆整理古籍。学生喜欢图书馆。老师参观图书馆。", window=3)
        print(json.dumps(ranker.get_keywords(1)[0].word))
    """
    assert on_layer(code) == "图书馆"
