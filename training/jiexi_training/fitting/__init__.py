"""Run a recipe: the training loop, checkpoints and fine-tuning."""
