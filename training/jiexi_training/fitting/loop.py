"""The one training loop: seeded, resumable after any epoch, keeping what is best on dev data."""

import json
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm

from jiexi.bundle.loading import Bundle
from jiexi.errors import JiexiError
from jiexi_training.corpora.data import Data
from jiexi_training.fitting.checkpoint import Checkpoint, section
from jiexi_training.fitting.recipe import Recipe
from jiexi_training.fitting.restore import restore
from jiexi_training.systems.model import Model
from jiexi_training.systems.settings import StageSettings
from jiexi_training.systems.table import SYSTEMS
from jiexi_training.systems.trainer import Job, Trainer

_WARM_UP = 0.03
_ENCODER_LEARNING_RATE = 2e-5


def train(
    recipe: Recipe, data_folders: Sequence[Path], output: Path, *, device: str = "cpu"
) -> Checkpoint:
    """Train a recipe's stages in order, going on from whatever `output` already holds."""
    if device.startswith("cuda") and not torch.cuda.is_available():
        raise JiexiError("PyTorch finds no CUDA device: install a CUDA build of it, or use the CPU")
    torch.set_flush_denormal(True)  # decaying optimizer moments would slow the CPU severalfold
    data = Data(recipe.corpora, data_folders)
    for name in [*recipe.training_corpora(), *(s.dev for s in recipe.stages.values() if s.dev)]:
        data.paths(data.corpus(name).path)  # a missing file should not surface hours later
    checkpoint = Checkpoint.start(output, recipe, data_folders)
    models: dict[str, Model] = {}
    for task, stage in recipe.stages.items():
        latest = checkpoint.load(task, "latest")
        if not latest or latest[1]["epoch"] < stage.epochs:
            init = restore(Bundle(stage.init), task) if stage.init else None
            job = Job(task, stage, data, dict(models), init, device)
            if init and not stage.train:
                checkpoint.save_model(task, init)
            elif not (stage.train and stage.dev and stage.epochs):
                raise job.fail("it needs train and dev corpora, and at least one epoch")
            else:
                torch.manual_seed(recipe.seed)
                _fit(SYSTEMS[stage.kind].trainer(job), checkpoint, recipe.seed)
        models[task] = checkpoint.model(task)
        models[task].network.to(device)
    return checkpoint


def _fit(trainer: Trainer, checkpoint: Checkpoint, seed: int) -> None:
    task, recipe = trainer.job.task, trainer.job.recipe
    network = trainer.model.network.to(trainer.job.device)
    optimizer = _optimizer(network, recipe)
    rates = [group["lr"] for group in optimizer.param_groups]
    done, best = _resume(checkpoint, task, network, optimizer)
    if not done and recipe.keeps_labels:  # never end up worse than it
        best = list(trainer.dev_scores().values())[-1]
        checkpoint.save_model(task, trainer.model)
    for epoch in range(done, recipe.epochs):
        # Randomness depends on the seed and the epoch only, so a resumed run is the same run.
        rng = np.random.default_rng([seed, epoch])
        torch.manual_seed(int(rng.integers(1 << 62)))
        began, total = time.process_time(), 0.0
        batches = trainer.batches(rng)
        network.train()
        bar = tqdm(batches, f"{task} {epoch + 1}/{recipe.epochs}", leave=False, disable=None)
        for step, batch in enumerate(bar):
            progress = (epoch + (step + 0.5) / len(batches)) / recipe.epochs
            factor = min(progress / _WARM_UP, 1 - progress)
            for group, rate in zip(optimizer.param_groups, rates, strict=True):
                group["lr"] = rate * factor
            optimizer.zero_grad()
            loss = trainer.loss(batch, rng)
            loss.backward()
            if recipe.clip:
                torch.nn.utils.clip_grad_norm_(network.parameters(), recipe.clip)
            optimizer.step()
            total += loss.item()
        if not np.isfinite(total):
            raise trainer.job.fail("the loss is no longer finite: lower learning_rate")
        network.eval()
        report = {"task": task, "epoch": epoch + 1, "loss": round(total / len(batches), 4)}
        report["cpu_seconds"] = round(time.process_time() - began, 1)
        scores = trainer.dev_scores()
        if (score := list(scores.values())[-1]) >= best:
            best = score
            checkpoint.save_model(task, trainer.model)
        tensors = {f"weights/{k}": v for k, v in network.state_dict().items()}
        for index, state in optimizer.state_dict()["state"].items():
            tensors |= {f"optimizer/{index}/{name}": value for name, value in state.items()}
        checkpoint.save(task, "latest", tensors, {"epoch": epoch + 1, "best": best})
        print(*(f"{k} {v}" for k, v in (report | scores).items()), sep="  ", file=sys.stderr)
        with (checkpoint.folder / "log.jsonl").open("a") as log:
            print(json.dumps(report | scores), file=log)


def _optimizer(network: torch.nn.Module, recipe: StageSettings) -> torch.optim.Optimizer:
    named = list(network.named_parameters())
    groups = [
        {
            "params": [p for n, p in named if not n.startswith("encoder.")],
            "lr": recipe.learning_rate,
        },
        {
            "params": [p for n, p in named if n.startswith("encoder.")],
            "lr": _ENCODER_LEARNING_RATE,
        },
    ]
    if recipe.optimizer == "adamw":
        return torch.optim.AdamW(
            groups, betas=(0.9, 0.99), weight_decay=recipe.weight_decay, fused=True
        )
    return torch.optim.Adagrad(groups, weight_decay=recipe.weight_decay)


def _resume(
    checkpoint: Checkpoint, task: str, network: torch.nn.Module, optimizer: torch.optim.Optimizer
) -> tuple[int, float]:
    """Load the latest state, if any. Returns the epochs done and the best score so far."""
    if not (latest := checkpoint.load(task, "latest")):
        return 0, -1.0
    tensors, facts = latest
    network.load_state_dict(section(tensors, "weights"))
    state: dict[int, dict[str, torch.Tensor]] = {}
    for key, value in section(tensors, "optimizer").items():
        index, name = key.split("/")
        state.setdefault(int(index), {})[name] = value
    optimizer.load_state_dict({**optimizer.state_dict(), "state": state})
    return facts["epoch"], facts["best"]
