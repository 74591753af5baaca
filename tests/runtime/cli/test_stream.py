"""The commands as real processes: pipes, signals, workers and failures."""

import os
import signal
import subprocess
import sys
from pathlib import Path
from subprocess import PIPE

import pytest

from helpers import command

linux = pytest.mark.skipif(sys.platform != "linux", reason="uses /proc, /dev/full and signals")


def start(*arguments):
    line = [sys.executable, "-m", "jiexi", "cut", *map(str, arguments)]
    return subprocess.Popen(line, stdin=PIPE, stdout=PIPE, stderr=PIPE)


def ask(process):
    process.stdin.write("我们学习\n".encode())
    process.stdin.flush()
    return process.stdout.readline().decode()


def test_output_is_utf8_in_any_locale():
    environment = {**os.environ, "LC_ALL": "C", "PYTHONIOENCODING": "ascii", "PYTHONUTF8": "0"}
    result = command("cut", input="我们学习".encode("utf-16"), env=environment)
    assert result.stdout.decode() == "我们 学习\n"


def test_jobs_keep_the_order_and_the_dictionary(tmp_path):
    (tmp_path / "words").write_text("们学", "utf-8")
    text = "".join(f"{i} 我们学习中文\n" for i in range(60_000))
    one, two = (
        command("cut", "--jobs", n, "--user-dict", tmp_path / "words", input=text) for n in (1, 2)
    )
    assert one.stdout == two.stdout
    assert two.stdout.decode().count("们学") == 60_000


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
