"""A training run on disk: JSON and safetensors, each file replaced atomically."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from jiexi.bundle.stages import StageConfig
from jiexi.errors import InputError, ModelError
from jiexi.text.atomic import atomic_file, atomic_path, is_draft
from jiexi_training.fitting.migration import migrate_recipe, retired_options
from jiexi_training.fitting.recipe import Recipe
from jiexi_training.systems.model import Model
from jiexi_training.systems.table import SYSTEMS

FORMAT_VERSION = 2
INDEX = "checkpoint.json"


class Checkpoint:
    """A folder with the recipe and, for each task, its best model and its latest training state."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            index = json.loads((folder / INDEX).read_bytes())
            if index["format"] > FORMAT_VERSION:
                raise ModelError(f"it has the newer format {index['format']}: upgrade jiexi")
            self.record: dict[str, Any] = index["recipe"]  # as it was written, for the manifest
            table = migrate_recipe(self.record) if index["format"] == 1 else self.record
            self.recipe = Recipe.from_table(table)
            self.data_folders = [Path(path) for path in index["data"]]
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise ModelError(f"cannot read the checkpoint {folder}: {error}") from error

    @classmethod
    def start(cls, folder: Path, recipe: Recipe, data_folders: Sequence[Path]) -> "Checkpoint":
        """Make a checkpoint, or reopen one whose stages so far followed the same recipe."""
        if (folder / INDEX).exists():
            cls(folder)._check_continues_as(recipe)
        elif folder.exists() and not all(map(is_draft, folder.iterdir())):
            raise InputError(f"{folder} is neither empty nor a checkpoint: choose another folder")
        folder.mkdir(parents=True, exist_ok=True)
        index = {
            "format": FORMAT_VERSION,
            "recipe": recipe.model_dump(mode="json"),
            "data": [str(path.absolute()) for path in data_folders],
        }
        with atomic_file(folder / INDEX) as file:
            file.write(json.dumps(index, indent=1).encode())
        return cls(folder)

    def _check_continues_as(self, recipe: Recipe) -> None:
        for task, old in self.recipe.stages.items():
            if not any(self.folder.glob(f"{task}.*.safetensors")):
                continue
            advice = f"choose another folder, or delete its {task}.* files"
            if retired := retired_options(self.record["stages"][task]):
                raise InputError(
                    f"{self.folder} holds a run whose {task} stage has a value of {retired[0]} "
                    f"that training no longer offers. It can be exported; to train, {advice}"
                )
            new = recipe.stages.get(task)
            if not new or new.model_dump() != old.model_dump() or recipe.seed != self.recipe.seed:
                raise InputError(
                    f"{self.folder} holds a run whose {task} stage has other settings: {advice}"
                )

    def save_model(self, task: str, model: Model) -> None:
        tensors = {f"weights/{k}": v for k, v in model.network.state_dict().items()}
        tensors |= {f"arrays/{k}": torch.tensor(v) for k, v in model.arrays.items()}
        self.save(task, "best", tensors, {"config": model.config.to_json(), "texts": model.texts})

    def model(self, task: str) -> Model:
        if not (saved := self.load(task, "best")):
            raise ModelError(f"{self.folder} has no trained {task} stage yet: resume the training")
        tensors, facts = saved
        arrays = {name: tensor.numpy() for name, tensor in section(tensors, "arrays").items()}
        try:
            config = StageConfig.from_json(facts["config"], task)
        except ValueError as error:
            raise ModelError(f"cannot read the checkpoint {self.folder}: {error}") from error
        model = Model(SYSTEMS[config.kind].network(config), arrays, facts["texts"])
        model.network.load_state_dict(section(tensors, "weights"))
        return model

    def save(self, task: str, name: str, tensors: dict[str, Tensor], facts: dict[str, Any]) -> None:
        path = self.folder / f"{task}.{name}.safetensors"
        on_cpu = {key: value.detach().cpu().contiguous().clone() for key, value in tensors.items()}
        with atomic_path(path) as draft:
            save_file(on_cpu, draft, {"facts": json.dumps(facts)})

    def load(self, task: str, name: str) -> tuple[dict[str, Tensor], dict[str, Any]] | None:
        if not (path := self.folder / f"{task}.{name}.safetensors").exists():
            return None
        try:
            with safe_open(path, "pt") as file:
                tensors = {key: file.get_tensor(key) for key in file.keys()}  # noqa: SIM118
                return tensors, json.loads(file.metadata()["facts"])
        except SafetensorError as error:
            raise ModelError(f"{path} is corrupt: {error}") from error


def section(tensors: dict[str, Tensor], name: str) -> dict[str, Tensor]:
    prefix = f"{name}/"
    return {k.removeprefix(prefix): v for k, v in tensors.items() if k.startswith(prefix)}
