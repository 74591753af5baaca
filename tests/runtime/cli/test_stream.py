"""The commands as real processes: pipes, signals, workers and failures."""

import errno
import os
import signal
import subprocess
import sys
from pathlib import Path
from subprocess import PIPE
from types import SimpleNamespace

import pytest

from helpers import command

linux = pytest.mark.skipif(sys.platform != "linux", reason="uses /proc, /dev/full and signals")


def start(*arguments):
    line = [sys.executable, "-m", "jiexi", "cut", *map(str, arguments)]
    # A shell's background job ignores Ctrl-C, and so would its children unless they are told.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return subprocess.Popen(line, stdin=PIPE, stdout=PIPE, stderr=PIPE)
    finally:
        signal.signal(signal.SIGINT, before)


def ask(process):
    process.stdin.write("我们学习\n".encode())
    process.stdin.flush()
    return process.stdout.readline().decode()


def test_output_is_utf8_in_any_locale():
    environment = {**os.environ, "LC_ALL": "C", "PYTHONIOENCODING": "ascii", "PYTHONUTF8": "0"}
    result = command("cut", input="我们学习".encode("utf-16"), env=environment)
    assert result.stdout.decode() == "我们 学习\n"


def test_jobs_keep_the_order_and_the_dictionary(tmp_path):
    (tmp_path / "words").write_text("学习中文", "utf-8")
    text = "".join(f"{i} 我们学习中文\n" for i in range(60_000))
    one, two = (
        command("cut", "--jobs", n, "--user-dict", tmp_path / "words", input=text) for n in (1, 2)
    )
    assert one.stdout == two.stdout
    assert two.stdout.decode().count("学习中文") == 60_000


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_live_line_is_answered_and_a_closed_pipe_is_quiet(jobs):
    with start("--jobs", jobs) as process:
        assert ask(process) == ask(process) == "我们 学习\n"
        process.stdout.close()
        process.stdin.write(b"more\n")
        process.stdin.flush()
        assert (process.wait(30), process.stderr.read()) == (0, b"")


@linux
@pytest.mark.parametrize("jobs", [1, 2])
def test_ctrl_c(jobs):
    with start("--jobs", jobs) as process:
        ask(process)
        process.send_signal(signal.SIGINT)
        assert (process.wait(30), process.stderr.read()) == (130, b"jiexi: interrupted\n")


@linux
def test_a_killed_worker_is_reported():
    with start("--jobs", 2) as process:
        ask(process)
        found = subprocess.run(["pgrep", "-P", str(process.pid)], stdout=PIPE)
        for worker in found.stdout.split():
            os.kill(int(worker), signal.SIGKILL)
        _, errors = process.communicate(b"more\n", timeout=30)
        assert process.returncode == 1
        assert b"worker process died" in errors


@linux
def test_a_full_disk_is_reported():
    result = command("cut", "-o", "/dev/full", input="你好")
    assert result.returncode == 1
    assert b"No space left" in result.stderr
    assert Path("/dev/full").is_char_device()


def test_a_failed_run_leaves_the_old_output(run, tmp_path):
    (tmp_path / "in").write_bytes(b"fine\n" * 100_000 + b"\xff")
    (tmp_path / "out").write_text("old")
    status, _, errors = run("cut", tmp_path / "in", "-o", tmp_path / "out")
    assert (status, (tmp_path / "out").read_text()) == (1, "old")
    assert "line 100001" in errors
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in", "out"]


def test_the_output_never_replaces_an_input(run, tmp_path):
    (tmp_path / "in").write_text("keep me")
    (tmp_path / "link").symlink_to(tmp_path / "in")
    assert run("cut", tmp_path / "in", "-o", tmp_path / "link")[0] == 1
    assert (tmp_path / "in").read_text() == "keep me"


def shell(line, folder):
    script = f'jiexi() {{ "{sys.executable}" -m jiexi "$@"; }}; {line}'
    (folder / "in").write_text("我们学习\n", "utf-8")
    return subprocess.run(["sh", "-c", script], cwd=folder, capture_output=True, timeout=60)


@linux
def test_a_redirected_log_keeps_what_it_held(tmp_path):
    shell("echo a > log; { echo b; jiexi cut in -o /dev/stdout; echo c; } >> log", tmp_path)
    assert (tmp_path / "log").read_text("utf-8") == "a\nb\n我们 学习\nc\n"


@linux
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("jiexi cut <&-", b"standard input is closed"),
        ("jiexi cut in >&-", b"standard output is closed"),
        ("jiexi cut in >> in", b"is an input too"),
    ],
)
def test_unusable_standard_streams_are_named(tmp_path, line, cause):
    result = shell(line, tmp_path)
    assert (result.returncode, len(result.stderr.splitlines())) == (1, 1)
    assert cause in result.stderr


@linux
def test_streams_that_are_not_needed_may_be_closed(tmp_path):
    assert shell("jiexi cut in -o out <&- >&- 2>&-", tmp_path).returncode == 0
    assert (tmp_path / "out").read_text("utf-8") == "我们 学习\n"


def test_a_closed_pipe_is_quiet_on_windows_too(monkeypatch, run):
    def write(args):
        raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr("jiexi.cli.info.run", write)
    monkeypatch.setattr("jiexi.cli.sys", SimpleNamespace(**{**vars(sys), "platform": "win32"}))
    assert run("info") == (0, "", "")


@linux
def test_escapes_reach_a_pipe_but_not_a_terminal(run, tmp_path):
    (path := tmp_path / "in").write_text("红\x1b[31m色\x9b\x07", "utf-8")
    assert run("cut", path)[1].replace(" ", "") == path.read_text("utf-8") + "\n"
    screen, terminal = os.openpty()
    assert run("cut", path, "-o", f"/dev/fd/{terminal}")[0] == 0
    shown = os.read(screen, 1000).decode()
    os.close(screen), os.close(terminal)
    assert "".join(shown.split()) == "红\ufffd[31m色\ufffd\ufffd"


def test_a_long_run_shows_a_bar_on_a_terminal(monkeypatch, run, tmp_path):
    (path := tmp_path / "in").write_text("好\n" * 100, "utf-8")
    monkeypatch.setattr("jiexi.cli.progress._DELAY", 0)
    assert run("cut", path)[2] == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "400/800" in run("cut", path, path)[2]


def test_a_short_run_does_not_import_tqdm():
    program = "import sys, jiexi.cli; jiexi.cli.main(['cut']); sys.exit('tqdm' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], input=b"a").returncode == 0


def test_the_bar_is_cleared_before_an_error(monkeypatch, run, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "a"}\nbad', "utf-8")
    monkeypatch.setattr("jiexi.cli.progress._DELAY", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert " \rjiexi: " in run("cut", tmp_path / "a.jsonl")[2]
