import pytest

from jiexi.text.batch import Batch
from jiexi.text.rules import FORBIDDEN, FORCED, constraints


def marked(text, **options):
    """The text with | at each forced boundary and ? at each free one."""
    gaps = constraints(Batch([text], 1).shapes, **options)[1:]
    marks = [{FORCED: "|", FORBIDDEN: ""}.get(gap, "?") for gap in gaps]
    return "".join(map("".join, zip(marks, text, strict=False)))[1:]


@pytest.mark.parametrize(
    "expected",
    [
        *["买?T?恤", "卡?拉?OK?吧", "用?5G?网", "用?3D?打", "测|α|线", "去?cafe\u0301?吧"],
        *["买?iPhone15|吧", "用|C#|写", "用|Node.js|写", "有?3.5?万"],
        *["见|https://a.cn/x|吧", "见|www.a.example|吧", "见|a.com/x|吧", "见|a.com|吧"],
        *["给|me@a.cn|发", "自|2024-03-15|起", "T|，|恤"],
    ],
)
def test_letters_may_join_chinese_only_when_asked(expected):
    text = expected.replace("|", "").replace("?", "")
    assert marked(text, mixed_script=True) == expected
    assert marked(text).replace("?", "|") == expected.replace("?", "|")


def test_letters_stay_apart_from_chinese_by_default():
    assert marked("买T恤唱OK吧") == "买|T|恤?唱|OK|吧"


def test_a_stop_or_colon_joins_only_digits_on_both_sides():
    assert marked("第1:是:2.好.3") == "第?1|:|是|:|2|.|好|.|3"
