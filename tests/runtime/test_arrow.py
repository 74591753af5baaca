import pyarrow as pa
import pytest

from jiexi import InputError, arrow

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


def test_invalid_utf8_names_its_row(zh):
    values = pa.array([None] * 10_001 + ["你好".encode() + b"\xff"], pa.binary())
    with pytest.raises(InputError, match=r"row 10001 .*xff' at byte 6, after '你好'"):
        arrow.tokens(zh, pa.chunked_array([values.view(pa.string())]))
