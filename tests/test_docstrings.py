"""Every public name has a docstring, and the examples in the docstrings are true."""

import doctest
import importlib
import inspect
from functools import cached_property
from pathlib import Path

import pytest

import jiexi
import jiexi.arrow
import jiexi_export
import jiexi_training

ROOT = Path(__file__).parent.parent
# The calls that need no example of their own, since they are for jiexi's own use.
INTERNAL = {"Columns.concatenate", "Columns.join_texts", "Columns.of_tokens", "Relation.shifted"}


def modules_with_examples():
    for package in ROOT.glob("*/jiexi*/__init__.py"):
        for path in sorted(package.parent.rglob("*.py")):
            if ">>> " in path.read_text("utf-8"):
                name = ".".join(path.relative_to(package.parents[1]).with_suffix("").parts)
                yield name.removesuffix(".__init__")


def public_objects():
    """What the packages export, and the methods and properties that jiexi gives their classes."""
    found = {"arrow.tokens": jiexi.arrow.tokens, "compat.install": jiexi.compat.install}
    for package in (jiexi, jiexi_training, jiexi_export):
        found |= {name: getattr(package, name) for name in package.__all__}
    for name, value in list(found.items()):
        bases = reversed(value.__mro__) if inspect.isclass(value) else ()
        for base in (base for base in bases if base.__module__.startswith("jiexi")):
            for key, member in vars(base).items():
                is_code = inspect.isfunction(member) or isinstance(
                    member, property | cached_property | staticmethod | classmethod
                )
                if is_code and (not key.startswith("_") or key == "__call__"):
                    found[f"{name}.{key}"] = member
    return found


@pytest.mark.parametrize("name", sorted(modules_with_examples()))
def test_the_examples_are_true(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert doctest.testmod(importlib.import_module(name), verbose=False).failed == 0


def test_every_public_name_has_a_docstring():
    def is_documented(value):
        text = value.__doc__ or ""
        # A dataclass without a docstring gets its signature for one.
        return text and not (inspect.isclass(value) and text.startswith(f"{value.__name__}("))

    objects = public_objects()
    assert {"load", "Pipeline.cut", "Pipeline.__call__", "Doc.tokens", "export"} <= set(objects)
    assert [name for name, value in objects.items() if not is_documented(value)] == []


def test_every_public_call_has_an_example():
    calls = {name: value for name, value in public_objects().items() if inspect.isfunction(value)}
    assert {name for name, call in calls.items() if ">>> " not in call.__doc__} <= INTERNAL
