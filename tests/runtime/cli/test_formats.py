import gzip
import json
import re

import pytest

from helpers import TREEBANK


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return write


def test_one_line_out_for_each_line_in(run, write):
    path = write("a.txt", "我们学习\r\n\r\n  \n中国")
    assert run("cut", path, path) == (0, "我们 学习\n\n\n中国\n" * 2, "")
    assert run("tag", path)[1] == "我们/r 学习/v\n\n\n中国/ns\n"


def test_jsonl_is_the_exact_form(run, write):
    words = write("words.txt", "Paper Kite 3 nz")
    _, output, _ = run("tag", write("a", "用Paper Kite"), "-f", "jsonl", "--user-dict", words)
    token = {"text": "Paper Kite", "start": 1, "end": 11, "pos": "nz", "upos": "PROPN"}
    assert json.loads(output)["tokens"][1] == token


def test_jsonl_keeps_the_other_fields_as_written(run, write, tmp_path):
    path = write("a", '{"n": 1.10, "body": "我们\\ud83d"}\n\n{"body": null}\n')
    assert run("cut", path, "--field", "body", "-o", tmp_path / "out.gz")[0] == 0
    first, second = gzip.decompress((tmp_path / "out.gz").read_bytes()).decode().splitlines()
    assert first.startswith('{"n": 1.10, ')
    assert [token["text"] for token in json.loads(first)["tokens"]] == ["我们", "\ud83d"]
    assert json.loads(second)["tokens"] is None


@pytest.mark.parametrize(
    "line", ["{", "[]", '{"a": 1}', '{"text": 1}', '{"text": "", "tokens": 1}']
)
def test_bad_jsonl_names_its_line(run, write, line):
    status, _, errors = run("cut", write("a.jsonl", '{"text": "好"}\n' + line))
    assert status == 1
    assert "a.jsonl, line 2" in errors
    assert "line 1" not in errors


def test_conllu_input_keeps_words_comments_and_other_columns(run, write):
    rows = ["1-2\t我们的" + "\t_" * 8, "1\t我们\tL\t_\t_\tF=1\t_\t_\t_\t_", "2\t的" + "\t_" * 8]
    rows += ["2.1\t是" + "\t_" * 8, "3\t书 本" + "\t_" * 7 + "\tM=1"]
    _, output, _ = run("parse", write("a.conllu", "\n".join(["# note", *rows])))
    assert output.splitlines()[:3] == ["# note", "# sent_id = 1", "# text = 我们的 书 本"]
    for before, after in zip(rows, output.splitlines()[3:-1], strict=True):
        kept = [
            (a, b) for a, b in zip(before.split("\t"), after.split("\t"), strict=True) if a != "_"
        ]
        assert all(a == b for a, b in kept)
    assert output.count("\troot\t") == 1


def test_malformed_conllu_names_its_line(run, write):
    text = TREEBANK.read_text("utf-8") * 80 + "1\t好\n"
    status, _, errors = run("parse", write("a.conllu", text))
    assert status == 1
    assert f"a.conllu, line {text.count(chr(10))}:" in errors


def test_html_escapes_the_text(run, write):
    _, page, _ = run("parse", write("a", "看<script>吧"), "-f", "html")
    assert "<svg" in page
    assert "<script" not in page


def test_relate_reads_markers_json_and_plain_text(run, write):
    marked = "The <e1>fire</e1> was caused by a <e2>heater</e2>."
    label, _, head, tail = run("relate", write("a", marked))[1].rstrip().split("\t")
    assert (label, head, tail) == ("Cause-Effect(e2,e1)", "fire", "heater")
    record = {"id": 7, "text": "The fire was caused by a heater.", "head": [4, 8], "tail": [25, 31]}
    answer = json.loads(run("relate", write("b", json.dumps(record)))[1])
    assert (answer["id"], answer["relations"][0]["label"]) == (7, label)
    assert "c, line 2: missing <e2>" in run("relate", write("c", f"{marked}\n<e1>a</e1>"))[2]
    assert run("relate", write("e", record["text"]))[1] == run("relate", write("f", marked))[1]
    plain = write("d", "小鸟落在树枝上。\n")
    assert run("relate", "-m", "zh-relations", "--nouns", plain)[1].startswith("Located")


def test_a_model_without_the_task_names_one_with_it(run, write):
    status, _, errors = run("parse", "-m", "zh", write("a", "好"))
    assert status == 1
    assert "zh-ud" in errors


def test_info(run):
    assert "zh-relations" in run("info")[1]
    assert "People's Daily" in run("info", "zh")[1]


def test_dictionaries_have_an_encoding_of_their_own(run, write, tmp_path):
    (text := tmp_path / "text").write_bytes("我们学习".encode("gbk"))
    (big5 := tmp_path / "big5").write_bytes("學習".encode("big5"))
    (gbk := tmp_path / "gbk").write_bytes("们学".encode("gbk"))
    start = ["cut", text, "--encoding", "gb18030", "--force-dict", "--user-dict"]
    assert run(*start, write("utf8", "们学"))[1] == "我 们学 习\n"
    assert run(*start, gbk, "--dict-encoding", "gbk")[1] == "我 们学 习\n"
    assert "--dict-encoding big5" in run(*start, big5)[2]


def test_sent_id_counts_blank_json_lines(run, write):
    _, output, _ = run(
        "cut", write("a.jsonl", '{"text": "好"}\n\n{"text": "是"}\n'), "-f", "conllu"
    )
    assert re.findall("sent_id = (.*)", output) == ["1-1", "3-1"]


@pytest.mark.parametrize(("command", "deps"), [("parse", ["_"] * 2), ("tag", ["2:old"] * 3)])
def test_new_heads_remove_the_enhanced_graph(run, write, command, deps):
    rows = [f"{id}\t来\t_\t_\t_\t_\t_\t_\t2:old\tM=1" for id in (1, 2, 2.1)]
    output = run(command, write("a.conllu", "\n".join(rows)))[1]
    assert [row.split("\t")[8:] for row in output.splitlines()[2:-1]] == [[d, "M=1"] for d in deps]


def test_relate_knows_json_however_it_is_spaced(run, write):
    line = ' {\t "text": "小鸟落在树枝上。", "head": [0, 2], "tail": [4, 6] }'
    answer = json.loads(run("relate", "-m", "zh-relations", write("a", line))[1])
    assert answer["relations"][0]["tail_text"] == "树枝"


def test_control_characters_stay_out_of_pages_and_messages(run, write):
    path = write("a", "红\x1b[31m色\x07\x9b\u202e")
    assert not set(run("parse", path, "-f", "html")[1]) & set("\x1b\x07\x9b\u202e")
    assert "\x1b" not in run("cut", "missing\x1b[31m")[2]


def test_wildcards_that_the_shell_left_are_expanded(run, write, tmp_path):
    write("[1]b.txt", "中国")
    write("[1]a.txt", "我们")
    assert run("cut", tmp_path / "[1]*.txt")[1] == "我们\n中国\n"
    assert "No such file" in run("cut", tmp_path / "*.none")[2]


def test_relate_gives_null_for_a_null_text(run, write):
    assert (
        run("relate", write("a.jsonl", '{"text": null}'))[1]
        == '{"text": null, "relations": null}\n'
    )
