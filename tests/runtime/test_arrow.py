import pyarrow as pa
import pytest

from jiexi import arrow

TEXTS = ["我们用 café 𠮷👍🏽 学习。你好", None, "", "北京"]


def test_tokens_match_docs(zh_ud):
    found = arrow.tokens(zh_ud, pa.chunked_array([TEXTS[:1], TEXTS[1:]])).to_pylist()
    assert found[1:3] == [None, []]
    for own, text in [(found[0], TEXTS[0]), (found[3], TEXTS[3])]:
        expected = [(t.text, t.start, t.end, t.pos, t.head_id, t.deprel) for t in zh_ud(text)]
        assert [tuple(token.values()) for token in own] == expected


def test_an_empty_column_keeps_its_type(zh):
    empty = arrow.tokens(zh, pa.array([], pa.string()), tasks=["cut"])
    assert [field.name for field in empty.type.value_type] == ["text", "start", "end"]


@pytest.mark.large
def test_spark(monkeypatch, tmp_path):
    import sys

    from pyspark.sql import SparkSession

    from jiexi.spark import with_tokens

    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    (words := tmp_path / "words.txt").write_text("们用 nz", "utf-8")
    builder = SparkSession.builder.master("local[2]").config("spark.ui.enabled", "false")
    with builder.config("spark.driver.host", "127.0.0.1").getOrCreate() as spark:
        frame = spark.createDataFrame(list(enumerate(TEXTS)), "id int, text string").repartition(2)
        tagged = with_tokens(frame, "text", user_dict=words)
        words.unlink()  # the workers must not need the file
        rows = sorted(tagged.collect())
    assert (rows[0].tokens[1].text, rows[0].tokens[1].pos) == ("们用", "nz")
    assert [row.tokens for row in rows[1:3]] == [None, []]
    assert [row.text for row in rows] == TEXTS
