import sys

import pytest

pytestmark = pytest.mark.large

TEXTS = ["我们用 café 𠮷👍🏽 学习。你好", None, "", "北京"]


@pytest.fixture(scope="module")
def spark():
    from pyspark.sql import SparkSession

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        builder = SparkSession.builder.master("local[2]").config("spark.ui.enabled", "false")
        with builder.config("spark.driver.host", "127.0.0.1").getOrCreate() as session:
            yield session


@pytest.fixture
def with_tokens():
    from jiexi.spark import with_tokens

    return with_tokens


def test_the_dictionary_travels_with_the_job(spark, with_tokens, tmp_path):
    (words := tmp_path / "words.txt").write_text("们用 nz", "utf-8")
    frame = spark.createDataFrame(list(enumerate(TEXTS)), "id int, text string").repartition(2)
    tagged = with_tokens(frame, "text", user_dict=words)
    words.unlink()
    rows = sorted(tagged.collect())
    assert (rows[0].tokens[1].text, rows[0].tokens[1].pos) == ("们用", "nz")
    assert [row.tokens for row in rows[1:3]] == [None, []]
    assert [row.text for row in rows] == TEXTS


def test_columns_may_have_any_name(spark, with_tokens):
    frame = spark.sql("select 1 as `a``b`, 2 as new, 3 as new, '北京' as `post.body`")
    frame = frame.select("*", frame["`post.body`"].alias("id", metadata={"note": "kept"}))
    tagged = with_tokens(frame, "post.body", output="post.tokens")
    assert tagged.columns == [*frame.columns, "post.tokens"]
    assert tagged.schema.fields[:-1] == frame.schema.fields
    *given, tokens = tagged.first()
    assert (given, tokens[0].text) == ([1, 2, 3, "北京", "北京"], "北京")


def test_invalid_utf8_is_named(spark, with_tokens):
    frame = spark.sql("select concat('你好', cast(X'ff' as string)) as body")
    with pytest.raises(Exception, match=r"column 'body'.*not valid UTF-8.*after '你好'"):
        with_tokens(frame, "body").collect()
