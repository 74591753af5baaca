"""`jiexi fetch`, from a folder and from a server that the tests run."""

import os
import pickle
import subprocess
import sys
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from safetensors.numpy import load_file, save

import jiexi
from helpers import odd_texts
from jiexi.bundle import published
from jiexi.bundle.loading import Bundle, shipped_models
from jiexi_export import export

TEXTS = odd_texts(10)


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        if self.path != "/mirror/tiny/bert/resolve/main/model.safetensors" and self.path != "/file":
            return self.send_error(404)
        if self.path != "/file":  # the hub sends large files on to another address
            self.send_response(302)
            self.send_header("Location", "/file")
            return self.end_headers()
        start = int(self.headers["Range"][6:-1]) if hub.takes_ranges else 0
        hub.starts.append(start)
        self.send_response(206 if hub.takes_ranges else 200)
        self.send_header("Content-Length", str(len(hub.content) - start))
        self.end_headers()
        if hub.meeting:
            hub.meeting.wait(100)
        self.wfile.write(hub.content[start:][: hub.drops_after])

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("JIEXI_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "encoders"


@pytest.fixture(autouse=True)
def hub(tiny_encoder, monkeypatch):
    """It serves the weights under the names that bert-base-chinese has, among unwanted ones."""
    weights = {
        f"bert.{name}".replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): own
        for name, own in load_file(Path(tiny_encoder, "model.safetensors")).items()
    }
    weights["bert.encoder.layer.0.unwanted"] = weights["bert.pooler.dense.weight"]
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.content, server.starts, server.meeting = save(weights), [], None
        server.takes_ranges, server.drops_after = True, None
        server.handle_error = lambda *_: None  # a client hangs up once it has what it wants
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}/mirror/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def heads(bert_model, tmp_path_factory):
    """The tiny model without its encoder, which it knows by a name on the hub."""
    folder = tmp_path_factory.mktemp("heads")
    manifest = export(bert_model / "bundle", folder, with_encoder=False)
    cut = manifest.stages["cut"]
    cut = replace(cut, encoder=replace(cut.encoder, name="tiny/bert"))
    manifest = replace(manifest, stages={**manifest.stages, "cut": cut})
    (folder / "manifest.json").write_text(manifest.dump(), "utf-8")
    return folder


def holds_the_export(cache, bert_model):
    exported = (bert_model / "bundle" / "cut.encoder.onnx").read_bytes()
    return [path.read_bytes() for path in cache.iterdir()] == [exported]


def test_loading_never_downloads_and_works_after_a_fetch(run, heads, hub, cache, bert_model):
    with pytest.raises(jiexi.ModelError, match=r"(?s)not there yet.*jiexi fetch .*heads"):
        jiexi.load(heads)
    assert not hub.starts and not cache.parent.exists()
    for _ in range(2):
        status, output, errors = run("fetch", heads)
        assert (status, errors) == (0, "") and "is ready" in output
    assert holds_the_export(cache, bert_model)
    nlp, exported = pickle.loads(pickle.dumps(jiexi.load(heads))), jiexi.load(bert_model / "bundle")
    assert [d.to_dict() for d in nlp.pipe(TEXTS)] == [d.to_dict() for d in exported.pipe(TEXTS)]
    assert hub.starts == [0]


@pytest.mark.parametrize("takes_ranges", [True, False])
def test_unwanted_weights_are_skipped(
    run, heads, hub, cache, bert_model, takes_ranges, monkeypatch
):
    monkeypatch.setattr(published, "_BLOCK", 1000)
    hub.takes_ranges = takes_ranges
    assert run("fetch", heads)[0] == 0
    assert holds_the_export(cache, bert_model) and len(hub.starts) == 1 + takes_ranges


def test_a_dropped_connection_is_taken_up_where_it_was(run, heads, hub, cache, bert_model):
    hub.drops_after = 20_000
    assert run("fetch", heads)[0] == 0
    assert holds_the_export(cache, bert_model) and hub.starts[:3] == [0, 20_000, 40_000]


@pytest.mark.parametrize("part", ["", "model.safetensors"])
def test_a_folder_needs_no_server(run, heads, hub, cache, bert_model, tiny_encoder, part):
    assert run("fetch", heads, "--encoder", Path(tiny_encoder, part))[0] == 0
    assert holds_the_export(cache, bert_model) and not hub.starts


@pytest.mark.parametrize("source", ["server", "folder"])
@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda own: own[:50_000] + bytes(4000) + own[54_000:], "fails its checksum"),
        (lambda own: own[:50_000], "ends too early"),
        (lambda own: b"", "ends too early"),
        (lambda own: b"<html>Please sign in</html>", "not a safetensors file"),
        (lambda own: (2).to_bytes(8, "little") + b"[]", "not a safetensors file"),
        (lambda own: own.replace(b"layer.1.", b"layer.7."), "no float32 weight encoder.layer.1"),
        (lambda own: own.replace(b'"F32"', b'"F16"'), "no float32 weight"),
    ],
)
def test_wrong_weights_leave_nothing(run, heads, hub, cache, tmp_path, source, damage, message):
    (tmp_path / "model.safetensors").write_bytes(content := damage(hub.content))
    hub.content = content
    status, _, errors = run("fetch", heads, *["--encoder", tmp_path] * (source == "folder"))
    assert status == 1 and message in errors
    assert not list(cache.iterdir())


def test_a_wrong_address_or_folder_is_named(run, heads, tmp_path, monkeypatch):
    assert "has no model.safetensors" in run("fetch", heads, "--encoder", tmp_path)[2]
    assert "absent: No such file" in run("fetch", heads, "--encoder", tmp_path / "absent")[2]
    monkeypatch.setenv("HF_ENDPOINT", os.environ["HF_ENDPOINT"] + "wrong")
    errors = run("fetch", heads)[2]
    assert all(part in errors for part in ("/wrong/tiny/bert", "404", "HF_ENDPOINT", "--encoder"))
    monkeypatch.setenv("HF_ENDPOINT", "no-scheme")
    assert "must start with https://" in run("fetch", heads)[2]


def test_a_damaged_cache_is_refused_and_mended(run, heads, cache, bert_model):
    run("fetch", heads)
    next(cache.iterdir()).write_bytes(b"x")
    with pytest.raises(jiexi.ModelError, match=r"(?s)is damaged.*jiexi fetch"):
        jiexi.load(heads)
    assert run("fetch", heads)[0] == 0 and holds_the_export(cache, bert_model)


def test_two_processes_fetch_at_once_without_the_train_extra(heads, hub, cache, bert_model):
    hub.meeting = threading.Barrier(2)
    program = (
        "import sys; sys.modules.update(torch=None, onnx=None, transformers=None, safetensors=None)"
        f"; from jiexi.cli import main; sys.exit(main(['fetch', {str(heads)!r}]))"
    )
    processes = [subprocess.Popen([sys.executable, "-c", program]) for _ in range(2)]
    assert [process.wait(120) for process in processes] == [0, 0]
    assert holds_the_export(cache, bert_model)


def test_a_missing_extra_is_found_before_the_download(run, heads, hub, monkeypatch):
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    assert "'bert' extra" in run("fetch", heads)[2] and not hub.starts


def test_a_complete_model_needs_nothing(run, bert_model, cache):
    for model in ("zh", bert_model / "bundle"):
        assert "needs no download" in run("fetch", model)[1]
    assert not cache.exists()


def test_the_shipped_models_share_one_encoder():
    absent = [own for name in shipped_models() for own in Bundle(name).absent_encoders()]
    assert len({(name, outline.plan.checksum) for name, outline in absent}) == 1 < len(absent)
