"""A training run on disk: JSON and safetensors, each file replaced atomically."""

import dataclasses
import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from jiexi.errors import InputError, ModelError
from jiexi_training.fitting.recipe import Recipe, build
from jiexi_training.systems.model import Model

FORMAT_VERSION = 1
INDEX = "checkpoint.json"


class Checkpoint:
    """A folder with the recipe and, for each task, its best model and its latest training state."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            index = json.loads((folder / INDEX).read_bytes())
            if index["format"] > FORMAT_VERSION:
                raise ModelError(f"it has the newer format {index['format']}: upgrade jiexi")
            self.recipe = build(Recipe, index["recipe"])
            self.data_folders = [Path(path) for path in index["data"]]
        except (OSError, ValueError, KeyError) as error:
            raise ModelError(f"cannot read the checkpoint {folder}: {error}") from error

    @classmethod
    def start(cls, folder: Path, recipe: Recipe, data_folders: Sequence[Path]) -> "Checkpoint":
        """Make a checkpoint, or reopen one whose stages so far followed the same recipe."""
        if (folder / INDEX).exists():
            old = cls(folder).recipe
            for task, stage in old.stages.items():
                changed = recipe.stages.get(task) != stage or recipe.seed != old.seed
                if changed and any(folder.glob(f"{task}.*.safetensors")):
                    raise InputError(
                        f"{folder} holds a run whose {task} stage has other settings: "
                        f"choose another folder, or delete its {task}.* files"
                    )
        elif folder.exists() and any(folder.iterdir()):
            raise InputError(f"{folder} is neither empty nor a checkpoint: choose another folder")
        folder.mkdir(parents=True, exist_ok=True)
        index = {
            "format": FORMAT_VERSION,
            "recipe": dataclasses.asdict(recipe),
            "data": [str(path.absolute()) for path in data_folders],
        }
        (draft := folder / f"{INDEX}.tmp").write_text(json.dumps(index, indent=1), "utf-8")
        os.replace(draft, folder / INDEX)
        return cls(folder)

    def save_model(self, task: str, model: Model) -> None:
        tensors = {f"weights/{k}": v for k, v in model.network.state_dict().items()}
        tensors |= {f"arrays/{k}": torch.tensor(v) for k, v in model.arrays.items()}
        self.save(task, "best", tensors, {"config": model.config, "texts": model.texts})

    def model(self, task: str) -> Model:
        if not (saved := self.load(task, "best")):
            raise ModelError(f"{self.folder} has no trained {task} stage yet: resume the training")
        tensors, facts = saved
        arrays = {name: tensor.numpy() for name, tensor in section(tensors, "arrays").items()}
        model = Model(facts["config"], arrays, facts["texts"])
        model.network.load_state_dict(section(tensors, "weights"))
        return model

    def save(self, task: str, name: str, tensors: dict[str, Tensor], facts: dict[str, Any]) -> None:
        path = self.folder / f"{task}.{name}.safetensors"
        on_cpu = {key: value.detach().cpu().contiguous().clone() for key, value in tensors.items()}
        save_file(on_cpu, draft := path.with_suffix(".tmp"), {"facts": json.dumps(facts)})
        os.replace(draft, path)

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
