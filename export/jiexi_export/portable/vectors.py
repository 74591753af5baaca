"""Test vectors: inputs of a portable graph, with the outputs that the Python runtime gives."""

import random
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from jiexi.pipeline.pipeline import Pipeline
from jiexi.tagging.cascade import CascadeSegmenter
from jiexi.text.batch import Batch, code_points
from jiexi.text.rules import constraints
from jiexi_export.portable.text import FORBID, FORCE, SEPARATOR

_PLAIN = (
    "我们在北京大学学习自然语言处理。",
    "结婚的和尚未结婚的都来了",
    "王小明上个月在图书馆研究知识产权，他说：“这本书真不错！”",
    "臺灣的天氣比去年熱，我們決定後天去海邊。",
    "她穿着T恤用Python写了三十行程序，１９９８年时还不会。",
    " 前后有空白，\t中间\u3000也有\r\n还有换行\u00a0",
    "𠮷先生点了cafe\u0301和ラーメン——很好吃……",
    "全家👨\u200d👩\u200d👧一起点赞👍🏽❤\ufe0f",
    "好",
    " ",
    "",
)
_WITH_PATTERNS = (
    "详情见https://example.com/a?b=1，或写信给li.hua@example.org。",
    "价格从3.75元涨到1,234.5元，涨幅超过20%，日期是2024-03-15。",
    "他用Node.js和C++给iPhone15写了插件🇨🇳",
)


def vectors_of(nlp: Pipeline, tags: Sequence[str], margin: int) -> list[dict[str, Any]]:
    """Texts alone, then some whose patterns are given as constraints, then several in one call."""
    vectors = [_vector(nlp, tags, text, code_points(text)) for text in _PLAIN]
    for text in _WITH_PATTERNS:
        shapes = Batch([text], 1).shapes
        gaps = constraints(shapes, mixed_script=CascadeSegmenter.mixed_script)[1:-1]
        codes = code_points(text) + FORCE * (gaps > 0) + FORBID * (gaps < 0)
        vectors.append(_vector(nlp, tags, text, codes))
    together: dict[str, Any] = {"text": [own["text"] for own in vectors[:3]]}
    for key, filler in {"words": None, "codes": SEPARATOR, "starts": 0, "tags": -1}.items():
        if key in vectors[0]:
            between = [] if filler is None else [filler] * margin
            together[key] = [item for own in vectors[:3] for item in own[key] + between]
    return [*vectors, together]


def trials(nlp: Pipeline, tags: Sequence[str]) -> Iterator[dict[str, Any]]:
    """More vectors, only for checking: shuffled characters make many close calls."""
    rng, characters = random.Random(0), "".join(_PLAIN[:4])
    for _ in range(20):
        text = "".join(rng.choices(characters, k=100))
        yield _vector(nlp, tags, text, code_points(text))


def _vector(nlp: Pipeline, tags: Sequence[str], text: str, codes: np.ndarray) -> dict[str, Any]:
    columns = nlp.columns([text], tasks=["tag" if tags else "cut"])
    starts = np.zeros(len(text), int)
    starts[columns.starts] = columns.ends - columns.starts
    words = [text[start:end] for start, end in zip(columns.starts, columns.ends, strict=True)]
    vector = {"text": text, "words": words, "codes": codes.tolist(), "starts": starts.tolist()}
    if tags:
        own = np.full(len(text), -1)
        own[columns.starts] = columns.tags
        vector["tags"] = own.tolist()
    return vector
