"""A portable file gives the Python runtime's words and tags, in a bare ONNX Runtime session."""

import gzip
import json
import random
import re

import numpy as np
import onnx
import onnxruntime
import pytest

import jiexi
import jiexi_training
from helpers import FIXTURES, TREEBANK, odd_texts, stage, window
from jiexi.bundle.loading import Bundle
from jiexi.bundle.stages import WORD_TEMPLATES
from jiexi.errors import InputError, ModelError
from jiexi.tagging.cascade import CascadeSegmenter
from jiexi.text.batch import Batch, code_points
from jiexi.text.rules import PATTERNS, constraints
from jiexi_export import ExportError, export

# docs/portable.md fixes these numbers, so they are not imported.
SEPARATOR, FORCE, FORBID, PREFER = 0x110000, 1 << 24, 2 << 24, 3 << 24
SENTENCES = re.findall(r"# text = (.*)", TREEBANK.read_text("utf-8"))


class Portable:
    def __init__(self, model, path, **options):
        export(model, path, target="portable", **options)
        self.path, self.session = path, onnxruntime.InferenceSession(path)
        self.metadata = self.session.get_modelmeta().custom_metadata_map

    def __call__(self, codes):
        return self.session.run(None, {"codes": np.asarray(codes, np.int32)})

    def tokens(self, text, codes=None):
        starts, *tags = self(code_points(text) if codes is None else codes)
        words = [text[at : at + starts[at]] for at in starts.nonzero()[0]]
        if not tags:
            return words
        assert ((tags[0] == -1) == (starts == 0)).all()
        names = json.loads(self.metadata["tags"])
        return list(zip(words, [names[tag] for tag in tags[0][starts > 0]], strict=True))


def texts():
    """Sentences, hostile text, and shuffled characters, which make many close calls."""
    rng, characters = random.Random(0), "".join(SENTENCES)
    shuffled = ["".join(rng.choices(characters, k=rng.randrange(60))) for _ in range(60)]
    return [*SENTENCES, *odd_texts(300, longest=12), *shuffled, "\U000e0100葛\U000e0100\U0010ffff"]


def check_like_python(portable, nlp):
    """Texts that a pattern matches get Python's constraints, and the others get none."""
    n_plain = 0
    for text in texts():
        codes, shapes = code_points(text), Batch([text], 1).shapes
        if PATTERNS["links"].search(raw := shapes.tobytes()) or re.search(rb"[A-Za-z]-?\d", raw):
            gaps = constraints(shapes, mixed_script=CascadeSegmenter.mixed_script)[1:-1]
            codes += FORCE * (gaps > 0) + FORBID * (gaps < 0)
        else:
            n_plain += 1
        expected = nlp.tag(text) if json.loads(portable.metadata["tags"]) else nlp.cut(text)
        assert portable.tokens(text, codes) == expected
    assert n_plain > 200


@pytest.fixture(scope="module")
def tiny(build):
    """One grain, short n-grams, a wide band of close calls, and a tagger with every template."""
    network = {"widths": [16], "embedding_width": 4, "longest": 2, "reach": 2, "unsure": 6.0}
    tagger = window("tags", activation="relu6", templates=list(WORD_TEMPLATES))
    tagger |= {"windows": [5, 5], "widths": [16, 16], "embedding_width": 24}
    return build(
        cut=stage("cascade", network=network, epochs=1),
        tag=stage(network=tagger, epochs=1, min_count=[1]),
    )


@pytest.fixture(scope="module")
def portable(tiny):
    return Portable(tiny / "bundle", tiny / "tiny.onnx", tasks=["cut", "tag"])


def test_words_and_tags_are_pythons(tiny, portable):
    check_like_python(portable, jiexi.load(tiny / "bundle"))


@pytest.mark.parametrize(
    ("model", "grain", "tasks"),
    [
        ("zh", None, "cut,tag"),
        ("zh", "fine", "tag"),
        ("zh-tiny", None, None),
        ("zh-tiny", "fine", None),
        ("zh-open", None, "cut,tag"),
    ],
)
def test_shipped_models(model, grain, tasks, tmp_path):
    portable = Portable(model, tmp_path / "m.onnx", grain=grain, tasks=tasks)
    assert portable.metadata["grain"] == (grain or "coarse")
    check_like_python(portable, jiexi.load(model, grain=grain))
    if model == "zh-tiny":
        assert len(gzip.compress(portable.path.read_bytes())) <= 700_000


@pytest.mark.parametrize(
    ("line", "grains"),
    [
        ("王小明 研究 知识产权 写程序 。", ("fine", "")),
        ("王 小明 研究 知识 产权 写程序 。", ("", "fine")),
    ],
)
def test_a_fine_tuned_model(line, grains, tmp_path):
    (data := tmp_path / "data").mkdir()
    (data / "train.txt").write_text(f"{line}\n" * 20, "utf-8")
    jiexi_training.train(init="zh-tiny", data=data, output=tmp_path / "run")
    export(tmp_path / "run", bundle := tmp_path / "bundle")
    assert Bundle(bundle).manifest.stages["cut"].grains == grains
    portable = Portable(bundle, tmp_path / "m.onnx")
    assert portable.tokens(line.replace(" ", "")) == line.split()
    check_like_python(portable, jiexi.load(bundle))


def test_the_file_is_standard_and_says_what_it_holds(tiny, portable):
    model = onnx.load(portable.path)
    onnx.checker.check_model(model, full_check=True)
    assert {node.domain for node in model.graph.node} == {""}
    ports = [*portable.session.get_inputs(), *portable.session.get_outputs()]
    expected = [(name, "tensor(int32)", ["n"]) for name in ("codes", "starts", "tags")]
    assert [(port.name, port.type, port.shape) for port in ports] == expected
    assert [portable.metadata[key] for key in ("format", "model", "grain")] == ["1", "tiny", "fine"]


def test_the_vectors_hold(portable):
    vectors = json.loads(portable.path.with_name("tiny.vectors.json").read_text("utf-8"))
    assert len(vectors) > 10
    for vector in vectors:
        assert [own.tolist() for own in portable(vector["codes"])] == [
            vector["starts"],
            vector["tags"],
        ]
        assert "".join(vector["words"]) == "".join("".join(vector["text"]).split())


def test_separators_hide_texts_from_each_other(portable):
    between = [SEPARATOR] * int(portable.metadata["margin"])
    together = portable([code for text in texts() for code in [*map(ord, text), *between]])
    at = 0
    for text in texts():
        alone = portable(code_points(text))
        assert [own[at : at + len(text)].tolist() for own in together] == [
            a.tolist() for a in alone
        ]
        at += len(text) + len(between)


def test_a_long_text_is_hashed_like_a_short_one(portable):
    """Past 65,536 characters the powers in a word's key need their second table."""
    codes = [*map(ord, SENTENCES[0])]
    far = portable([SEPARATOR] * 65533 + codes)
    assert [own[65533:].tolist() for own in far] == [own.tolist() for own in portable(codes)]


@pytest.mark.parametrize(
    ("text", "constraint", "words"),
    [
        ("ab中文", FORCE, ["a", "b", "中", "文"]),
        ("ab中文", PREFER, ["ab", "中", "文"]),
        ("a，中 文!", FORBID, ["a，中", "文!"]),
        (" \u0301a", FORBID, ["\u0301a"]),
    ],
)
def test_constraints(portable, text, constraint, words):
    assert [word for word, _ in portable.tokens(text, code_points(text) + constraint)] == words


def test_any_int32_gives_words_that_stay_in_the_text(portable):
    codes = np.random.default_rng(0).integers(-(2**31), 2**31, 5000)
    codes[::2] &= 0x300FFFF
    starts = portable([*codes, -1, -(2**31), 2**31 - 1])[0]
    places = starts.nonzero()[0]
    assert len(places) > 1000
    assert (places + starts[places] <= [*places[1:], len(starts)]).all()


def test_the_command_takes_a_checkpoint(tiny, run, tmp_path):
    status, output, _ = run(
        "export", tiny / "run", "--target", "portable", "-o", tmp_path / "m.onnx"
    )
    assert (status, "m.vectors.json" in output) == (0, True)
    export(tiny / "bundle", tmp_path / "same.onnx", target="portable")
    assert (tmp_path / "m.onnx").read_bytes() == (tmp_path / "same.onnx").read_bytes()
    assert [own.name for own in onnx.load(tmp_path / "m.onnx").graph.output] == ["starts"]


def test_what_cannot_be_portable_is_refused_with_the_reason(tiny, tmp_path):
    export(tiny / "run", tmp_path / "float", quantized=False, tasks=["cut"])
    export(tiny / "bundle", tmp_path / "edge", target="edge", tasks=["cut"])
    export(tiny / "bundle", tmp_path / "untagged", tasks=["cut"])
    for source, options, error, reason in [
        (FIXTURES / "format-1/bundle", {}, ModelError, "cut stage is a window network"),
        ("en-relations", {}, ModelError, "no cut stage"),
        (tmp_path / "float", {}, ModelError, "without --float"),
        (tmp_path / "edge", {}, ModelError, "edge bundle"),
        (tmp_path / "untagged", {"tasks": ["tag"]}, ModelError, "no tag stage"),
        (tiny / "bundle", {"grain": "coarse"}, ModelError, "no coarse grain"),
        (tiny / "bundle", {"tasks": ["parse"]}, InputError, "only cut and tag"),
        (tiny / "bundle", {"quantized": False}, InputError, "--float"),
        (tiny / "bundle", {"rows": 100}, InputError, "--rows"),
    ]:
        with pytest.raises(error, match=reason):
            export(source, tmp_path / "m.onnx", target="portable", **options)
    with pytest.raises(InputError, match=r"must end in \.onnx"):
        export(tiny / "bundle", tmp_path / "m", target="portable")
    with pytest.raises(InputError, match="--grain"):
        export(tiny / "bundle", tmp_path / "m", grain="fine")
    assert not list(tmp_path.glob("m*"))


def test_a_graph_that_disagrees_with_python_is_not_written(tiny, tmp_path, monkeypatch):
    (path := tmp_path / "m.onnx").write_bytes(b"old")
    monkeypatch.setattr("jiexi_export.portable.words.BYTE_LOG_ODDS", np.full(256, 9, np.float32))
    with pytest.raises(ExportError, match="differ from Python's"):
        export(tiny / "bundle", path, target="portable")
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], b"old")
