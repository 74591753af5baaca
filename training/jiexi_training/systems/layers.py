"""Layers that several networks share."""

import torch
from torch import Tensor, nn


def dropout(values: Tensor, rate: float) -> Tensor:
    """Dropout from 8 random bits a value, which on a CPU is several times faster than PyTorch's."""
    if not rate:
        return values
    threshold = round(256 * rate)
    words = torch.empty((values.numel() + 7) // 8, dtype=torch.int64, device=values.device)
    noise = words.random_(-(2**63), None).view(torch.uint8)[: values.numel()].view(values.shape)
    return values * ((noise >= threshold) * (256 / (256 - threshold)))


class Bidirectional(nn.Module):
    """A bidirectional LSTM or GRU over sequences that are padded at their ends.

    The backward direction reads each sequence reversed within its own length, so padding reaches
    no real position. Unlike packed sequences, this is fast on a CPU and exports as it is.
    """

    def __init__(self, cell: str, in_width: int, width: int, n_layers: int, rate: float) -> None:
        super().__init__()
        layer = nn.LSTM if cell == "lstm" else nn.GRU
        widths = [in_width] + [2 * width] * (n_layers - 1)
        self.forwards = nn.ModuleList(layer(w, width, batch_first=True) for w in widths)
        self.backwards = nn.ModuleList(layer(w, width, batch_first=True) for w in widths)
        self.rate = rate

    def forward(self, hidden: Tensor, lengths: Tensor) -> Tensor:
        """[n_sequences, n_steps, in_width] -> [n_sequences, n_steps, 2 * width]"""
        steps = torch.arange(hidden.shape[1], device=hidden.device)
        firsts = torch.arange(hidden.shape[0], device=hidden.device)[:, None] * hidden.shape[1]
        mirrored = firsts + torch.where(
            steps < lengths[:, None], lengths[:, None] - 1 - steps, steps
        )

        def reverse(values: Tensor) -> Tensor:
            return nn.functional.embedding(mirrored, values.flatten(0, 1))

        for ahead, back in zip(self.forwards, self.backwards, strict=True):
            hidden = torch.cat([ahead(hidden)[0], reverse(back(reverse(hidden))[0])], dim=2)
            hidden = dropout(hidden, self.rate) if self.training else hidden
        return hidden


def pad_runs(values: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
    """[n, width] runs laid end to end -> [n_runs, longest, width], and the rows that are real.

    The padding is whatever follows a run. `padded.flatten(0, 1)[real]` gives the values back.
    """
    steps = torch.arange(lengths.max(), device=values.device)  # type: ignore[call-overload]
    places = (lengths.cumsum(0) - lengths)[:, None] + steps
    real = (steps < lengths[:, None]).flatten().nonzero()[:, 0]
    return nn.functional.embedding(places.clamp(max=lengths.sum() - 1), values), real


def windows(padded: Tensor, lengths: Tensor, size: int) -> Tensor:
    """[n, steps, width] -> [n, steps, size * width], with zeros beyond each sequence's ends."""
    steps = torch.arange(padded.shape[1], device=padded.device)
    padded = padded * (steps < lengths[:, None])[:, :, None]
    blank = torch.zeros_like(padded[:, :1])
    padded = torch.cat([*[blank] * (size // 2), padded, *[blank] * ((size - 1) // 2)], dim=1)
    return torch.cat([padded[:, i : i - size + 1 or None] for i in range(size)], dim=2)
