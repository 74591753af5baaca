"""Imports run one way: between packages, between folders and between files.

Every import statement counts, wherever it stands, so none can hide in a function.
"""

import ast
import re
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
MOST_ROOT_FILES = 8

# A package imports only those after it, and so does a part of a package. Parts that share a line
# do not import each other. "" is the package's __init__.py.
LAYERS = {
    "jiexi_export": [
        ["commands"],
        [""],
        ["bundle"],
        ["source", "stages", "card", "edge", "portable"],
        ["scoring", "kinds"],
        ["graphs"],
    ],
    "jiexi_training": [
        ["commands"],
        [""],
        ["distilling"],
        ["fitting"],
        ["systems"],
        ["scoring"],
        ["features"],
        ["corpora"],
    ],
    "jiexi": [
        ["__main__"],
        ["cli", "pyinstaller"],
        ["spark"],
        ["arrow"],
        [""],
        ["compat", "relations"],
        ["pipeline"],
        ["search"],
        ["tagging", "parsing"],
        ["document"],
        ["features"],
        ["bundle"],
        ["text"],
        ["errors", "forking"],
    ],
    "jiexi_models": [[""]],
}
MODULE_NAME = re.compile(rf"({'|'.join(LAYERS)})\.[\w.]*(:\w*)?")
DISPATCH = "jiexi.cli.dispatch"  # the one `jiexi` command also starts training and export


def read_modules():
    sources = {}
    for package in LAYERS:
        (folder,) = ROOT.glob(f"*/{package}/__init__.py")
        for path in folder.parent.rglob("*.py"):
            parts = path.relative_to(folder.parents[1]).with_suffix("").parts
            sources[".".join(parts).removesuffix(".__init__")] = path.read_text("utf-8")
    return sources


def imports_of(source, modules):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names if alias.name in modules)
        elif isinstance(node, ast.ImportFrom) and node.module in modules:
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in modules else node.module for name in names)


def place(module):
    """Its package's rank, its part's rank, and its part."""
    package, part, *_ = *module.split("."), ""
    ranks = [rank for rank, line in enumerate(LAYERS[package]) if part in line]
    assert ranks, f"give {package}.{part} a place in LAYERS"
    return list(LAYERS).index(package), ranks[0], part


def hidden_imports(source):
    for node in ast.walk(ast.parse(source)):
        if "TYPE_CHECKING" in (getattr(node, "id", None), getattr(node, "attr", None)):
            yield "TYPE_CHECKING"
        elif isinstance(node, ast.ImportFrom) and node.level:
            yield "a relative import"
        elif isinstance(node, ast.Constant) and MODULE_NAME.fullmatch(str(node.value)):
            yield f"the string {node.value!r}"


def faults(sources):
    graph = {module: set(imports_of(source, sources)) for module, source in sources.items()}
    for module, imported in graph.items():
        own = place(module)
        for other in imported:
            if module == DISPATCH and re.fullmatch(r"jiexi_\w+\.commands", other):
                continue
            if place(other) != own and place(other)[:2] <= own[:2]:
                yield f"{module} imports {other}, which is not below it"
        yield from (f"{module} hides an import by {how}" for how in hidden_imports(sources[module]))
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        yield f"a circle: {' <- '.join(error.args[1])}"


def test_imports_run_one_way():
    assert list(faults(read_modules())) == []


@pytest.mark.parametrize(
    ("first", "second", "fault"),
    [
        ("def f():\n    from jiexi.bundle import c", "", "not below it"),
        ("import jiexi_training.corpora", "", "not below it"),
        ("from jiexi.text.b import x", "from jiexi.text import a", "a circle"),
        ("if typing.TYPE_CHECKING: pass", "", "TYPE_CHECKING"),
        ("load('jiexi.cli.info:run')", "", "the string"),
        ("load(f'jiexi.cli.{name}')", "", "the string"),
        ("from . import b", "", "relative"),
    ],
)
def test_the_check_sees_each_fault(first, second, fault):
    others = ["jiexi.text", "jiexi.bundle", "jiexi.bundle.c", "jiexi_training.corpora"]
    (found,) = faults({"jiexi.text.a": first, "jiexi.text.b": second, **dict.fromkeys(others, "")})
    assert fault in found


@pytest.mark.parametrize("package", LAYERS)
def test_a_package_has_few_files_at_its_root(package):
    assert 0 < len(list(ROOT.glob(f"*/{package}/*.py"))) <= MOST_ROOT_FILES
