"""Write docs/recipe-keys.md from the types of a recipe.

python -m jiexi_training.fitting.reference > docs/recipe-keys.md
"""

import json
import types
from collections.abc import Collection, Iterator
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel

from jiexi.bundle.stages import KINDS
from jiexi_training.fitting.recipe import Recipe
from jiexi_training.systems.settings import Source, StageSettings
from jiexi_training.systems.table import SYSTEMS

_INTRODUCTION = """# Recipe keys

These are all the keys of a [recipe](training.md#recipes). The page is generated from their types by
`python -m jiexi_training.fitting.reference`."""
_NAMES = {int: "whole number", float: "number", str: "string", bool: "true or false"}
_HEADER = ["", "| key | type | default | meaning |", "| --- | --- | --- | --- |"]


def page() -> str:
    lines = [_INTRODUCTION, "", "## At the top of a recipe", *_HEADER, *_rows(Recipe)]
    lines += ["", "## In `[corpora.NAME]`", "", "| key | meaning |", "| --- | --- |"]
    corpus = Recipe.model_json_schema()["$defs"]["Corpus"]["properties"]
    lines += [f"| `{key}` | {_one_line(own['description'])} |" for key, own in corpus.items()]
    lines += ["", "## In every stage", *_HEADER, *_rows(StageSettings, {"network"})]
    lines += ["", "An item of `train` may be a table with these keys.", *_HEADER, *_rows(Source)]
    for kind, system in SYSTEMS.items():
        tasks = " or ".join(f"`{task}`" for task in KINDS[kind].tasks)
        network: Any = system.settings.model_fields["network"].annotation
        lines += ["", f'## In a stage with `kind = "{kind}"`', "", f"It can be the stage {tasks}."]
        lines += [*_HEADER, *_rows(system.settings, StageSettings.model_fields)]
        lines += _rows(network, prefix="network.")
    return "\n".join(lines) + "\n"


def _rows(table: type[BaseModel], skipped: Collection[str] = (), prefix: str = "") -> Iterator[str]:
    for key, field in table.model_fields.items():
        if key not in skipped:
            plain = not (field.is_required() or field.default_factory or field.default is None)
            default = f"`{json.dumps(field.default, ensure_ascii=False)}`" if plain else ""
            meaning = _one_line(field.description or "")
            yield f"| `{prefix}{key}` | {_type_name(field.annotation)} | {default} | {meaning} |"


def _type_name(annotation: Any) -> str:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _type_name(arguments[0])
    if origin is Literal:
        return " or ".join(f"`{json.dumps(value)}`" for value in arguments)
    if origin in (Union, types.UnionType):
        return " or ".join(_type_name(own) for own in arguments if own is not types.NoneType)
    if origin is tuple:
        return f"list, each a {_type_name(arguments[0])}"
    return _NAMES.get(annotation, "table")


def _one_line(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")


if __name__ == "__main__":
    print(page(), end="")
