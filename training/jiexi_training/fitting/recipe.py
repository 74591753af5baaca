"""Read a TOML recipe: which networks to train, on what, and how."""

import dataclasses
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, SerializeAsAny

from jiexi.bundle.loading import Bundle
from jiexi.bundle.stages import KINDS
from jiexi.errors import InputError
from jiexi.text.files import StrPath, read_lines
from jiexi_training.corpora.catalogue import Corpus, catalogue
from jiexi_training.systems.settings import Count, Settings, StageSettings, checked, with_known_keys
from jiexi_training.systems.table import SYSTEMS

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

_RECIPES = Path(__file__).parent.with_name("recipes")
_CORPUS_KEYS = [field.name for field in dataclasses.fields(Corpus)]
_Corpus = Annotated[Corpus, BeforeValidator(partial(with_known_keys, keys=_CORPUS_KEYS))]


class Recipe(Settings):
    name: str
    """The model's name, which is the file's unless it is given."""
    description: str = ""
    """What the model card says of the model."""
    seed: Count = 1
    """The seed of all that is random in training."""
    stages: dict[str, SerializeAsAny[StageSettings]] = Field(min_length=1)
    """A table for each task, in the order of training."""
    score_on: tuple[str, ...] = ()
    """The corpora that export scores the bundle on."""
    corpora: dict[str, _Corpus] = Field(default_factory=dict)
    """Corpora under names of the recipe's own, with their formats, parts, credit and terms."""

    @staticmethod
    def from_table(table: dict[str, Any]) -> "Recipe":
        """Check each stage as the settings of the system that its `kind` names."""
        if isinstance(stages := table.get("stages"), dict):
            table = {**table, "stages": {task: _stage(task, own) for task, own in stages.items()}}
        return checked(Recipe, table)

    def training_corpora(self) -> list[str]:
        names = (name for stage in self.stages.values() for name in stage.corpora())
        return list(dict.fromkeys(names))


def recipe_names() -> list[str]:
    return sorted(path.stem for path in _RECIPES.glob("*.toml"))


def read_recipe(recipe: StrPath, overrides: Sequence[str] = ()) -> Recipe:
    """Read a built-in recipe or a file. Each override is a line of TOML, such as `seed=2`."""
    path = _RECIPES / f"{recipe}.toml" if recipe in recipe_names() else Path(recipe)
    if not path.is_file():
        raise InputError(
            f"unknown recipe {str(recipe)!r}: no such file exists, and the built-in recipes are "
            + ", ".join(recipe_names())
        )
    table = {"name": path.stem, **read_table(path)}
    return make_recipe(table, str(path), overrides)


def read_table(path: Path) -> dict[str, Any]:
    return _parse("\n".join(read_lines(path)), str(path))


def make_recipe(table: dict[str, Any], name: str, overrides: Sequence[str] = ()) -> Recipe:
    """Check a recipe's table, and add the catalogue's entries for the corpora that it names."""
    for override in overrides:
        _merge(table, _parse(override, f"--set {override}"))
    _inherit_kinds(table.get("stages"))
    try:
        parsed = Recipe.from_table(table)
        for task, stage in parsed.stages.items():
            _check_keys_apply(task, stage)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    used = [*parsed.training_corpora(), *parsed.score_on]
    used += [name for stage in parsed.stages.values() for name in stage.scoring_corpora()]
    listed = {name: corpus for name, corpus in catalogue().items() if name in used}
    stages = _segmenter_stage(parsed.stages) | parsed.stages
    return parsed.model_copy(update={"corpora": listed | parsed.corpora, "stages": stages})


def _inherit_kinds(stages: Any) -> None:
    """A stage that goes on training another model's is of that stage's kind, unless it says."""
    for task, own in stages.items() if isinstance(stages, dict) else ():
        unsaid = isinstance(own, dict) and own.get("train") and "kind" not in own
        if unsaid and isinstance(own.get("init"), str):
            old = Bundle(own["init"]).manifest.stages.get(task)
            own["kind"] = old.kind if old else "window"


def _segmenter_stage(stages: dict[str, StageSettings]) -> dict[str, StageSettings]:
    """A copy of the cut stage that a relation model names or inherits, to be saved with it."""
    if not (relate := stages.get("relate")) or "cut" in stages or relate.kind == "facts":
        return {}
    source = relate.network.given().get("segmenter")
    if source is None and relate.init:
        old = Bundle(relate.init).manifest.stages
        source = relate.init if "cut" in old else getattr(old.get("relate"), "segmenter", "")
    return {"cut": _stage("cut", {"init": source})} if source else {}


def _stage(task: str, table: Any) -> StageSettings:
    tasks = dict.fromkeys(name for config in KINDS.values() for name in config.tasks)
    if task not in tasks:
        raise InputError(f"unknown key stages.{task}; the tasks are {', '.join(tasks)}")
    kind = table.get("kind", "window") if isinstance(table, dict) else "window"
    if not isinstance(kind, str) or kind not in SYSTEMS:
        raise InputError(f"stages.{task}.kind must be one of {', '.join(SYSTEMS)}, not {kind!r}")
    # A stage that is only copied need not say its kind.
    if task not in KINDS[kind].tasks and isinstance(table, dict) and table.get("train"):
        able = " or ".join(f'"{name}"' for name in SYSTEMS if task in KINDS[name].tasks)
        raise InputError(f"a {kind} network cannot be the stage {task}: set its kind to {able}")
    return checked(SYSTEMS[kind].settings, table, "stages", task)


def _check_keys_apply(task: str, stage: StageSettings) -> None:
    given = stage.model_fields_set | {f"network.{key}" for key in stage.network.model_fields_set}
    if idle := given & stage.idle_keys(task):
        raise InputError(f"stages.{task}.{min(idle)} does not apply to the task {task}: remove it")


def _parse(text: str, name: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{name}: not valid TOML: {error}") from None


def _merge(table: dict[str, Any], changes: dict[str, Any]) -> None:
    for key, value in changes.items():
        if isinstance(value, dict) and isinstance(table.get(key), dict):
            _merge(table[key], value)
        else:
            table[key] = value
