"""The one training loop: seeded, resumable after any epoch, keeping what is best on dev data."""

import json
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm

from jiexi.bundle.loading import Bundle
from jiexi.errors import InputError, JiexiError
from jiexi_training.corpora.data import Data
from jiexi_training.fitting.checkpoint import Checkpoint, section
from jiexi_training.fitting.recipe import Recipe
from jiexi_training.fitting.restore import restore
from jiexi_training.fitting.results import Progress
from jiexi_training.fitting.resuming import check_same_inputs, input_digests, saved_progress
from jiexi_training.scoring.tasks import TASKS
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
    trained = {
        task: stage for task, stage in recipe.stages.items() if stage.train or not stage.init
    }
    for task, stage in trained.items():
        if not (stage.train and stage.dev and stage.epochs):
            raise InputError(
                f"stages.{task}: it needs train and dev corpora, and at least one epoch"
            )
    # A missing or changed file should not surface hours later, nor alter the folder.
    digests = {task: input_digests(stage, data) for task, stage in trained.items()}
    saved = saved_progress(output)
    for task in filter(saved.__contains__, trained):
        check_same_inputs(output, task, saved[task], digests[task])
    due = {t: s for t, s in trained.items() if saved.get(t, Progress()).epoch < s.last_epoch}
    _survey(recipe, due, data)
    checkpoint = Checkpoint.start(output, recipe, data_folders)
    models: dict[str, Model] = {}
    for task, stage in recipe.stages.items():
        if task in due:
            init = restore(Bundle(stage.init), task) if stage.init else None
            torch.manual_seed(recipe.seed)
            trainer = SYSTEMS[stage.kind].trainer(
                Job(task, stage, data, dict(models), init, device)
            )
            _fit(trainer, checkpoint, recipe.seed, digests[task])
        elif task not in trained and not (saved and checkpoint.load(task, "best")):
            # Once training has begun, the copy stays the one that later stages learnt beside.
            checkpoint.save_model(task, restore(Bundle(str(stage.init)), task))
        models[task] = checkpoint.model(task)
        models[task].network.to(device)
    return checkpoint


def _survey(recipe: Recipe, due: Mapping[str, StageSettings], data: Data) -> None:
    """Read the corpora, say what they hold, and refuse one that cannot teach its stage."""
    described = set()
    for task, stage in due.items():
        needed = TASKS[task].learns_from
        uses = [*((source.corpus, source.head) for source in stage.train), (str(stage.dev), "main")]
        for name, head in uses:
            if name not in described:
                described.add(name)
                sort = {"relations": needed == "relations", "facts": stage.kind == "facts"}
                _say(f"Read {name}: {data.describe(name, **sort)}")
            if needed == "relations" or head != "main":
                continue
            if task == "cut" and data.annotations(stage.train[0].corpus) == ["names"]:
                needed = "names"  # a teacher of names is a segmenter whose words they are
            if needed not in (held := data.annotations(name)):
                raise InputError(f"stages.{task} needs {needed}, and {name} has {', '.join(held)}")
    if due:
        kept = ", ".join(task for task in recipe.stages if task not in due)
        _say(f"Training {', '.join(due)}" + f"; keeping {kept}" * bool(kept))


def _say(line: str) -> None:
    print(line, file=sys.stderr)


def _fit(trainer: Trainer, checkpoint: Checkpoint, seed: int, digests: dict[str, str]) -> None:
    task, recipe = trainer.job.task, trainer.job.recipe
    network = trainer.model.network.to(trainer.job.device)
    if not list(network.parameters()):  # it was made whole by counting
        checkpoint.save_model(task, trainer.model)
        done = Progress(epoch=recipe.epochs, digests=digests)
        return checkpoint.save(task, "latest", {}, asdict(done))
    optimizer = _optimizer(network, recipe)
    rates = [group["lr"] for group in optimizer.param_groups]
    scores = trainer.dev_scores()
    measure = TASKS[task].measure(scores)
    progress = _resume(checkpoint, task, network, optimizer)
    progress = replace(progress, measure=measure, start=scores[measure], digests=digests)
    if recipe.keeps_labels and not progress.epoch:  # never end up worse than the starting model
        progress = replace(progress, best=scores[measure])
        checkpoint.save_model(task, trainer.model)
    for epoch in range(progress.epoch, recipe.last_epoch):
        # Randomness depends on the seed and the epoch only, so a resumed run is the same run.
        rng = np.random.default_rng([seed, epoch])
        torch.manual_seed(int(rng.integers(1 << 62)))
        began, total = time.process_time(), 0.0
        batches = trainer.batches(rng)
        network.train()
        bar = tqdm(batches, f"{task} {epoch + 1}/{recipe.epochs}", leave=False, disable=None)
        for step, batch in enumerate(bar):
            elapsed = (epoch + (step + 0.5) / len(batches)) / recipe.epochs
            factor = min(elapsed / _WARM_UP, 1 - elapsed)
            for group, rate in zip(optimizer.param_groups, rates, strict=True):
                group["lr"] = rate * factor
            optimizer.zero_grad()
            with torch.autocast(network.device.type, torch.bfloat16, recipe.bfloat16):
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
        progress = replace(progress, epoch=epoch + 1)
        if scores[measure] >= progress.best:
            progress = replace(progress, best=scores[measure])
            checkpoint.save_model(task, trainer.model)
        tensors = {f"weights/{k}": v for k, v in network.state_dict().items()}
        for index, state in optimizer.state_dict()["state"].items():
            tensors |= {f"optimizer/{index}/{name}": value for name, value in state.items()}
        checkpoint.save(task, "latest", tensors, asdict(progress))
        _say("  ".join(f"{k} {v}" for k, v in (report | scores).items()))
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
) -> Progress:
    """Load the latest state, if any."""
    if not (latest := checkpoint.load(task, "latest")):
        return Progress()
    tensors, facts = latest
    network.load_state_dict(section(tensors, "weights"))
    state: dict[int, dict[str, torch.Tensor]] = {}
    for key, value in section(tensors, "optimizer").items():
        index, name = key.split("/")
        state.setdefault(int(index), {})[name] = value
    optimizer.load_state_dict({**optimizer.state_dict(), "state": state})
    return Progress(**facts)
