"""Output layers: each turns hidden vectors into the scores and transitions of the one lattice.

Every parameter keeps a tag's rows after those of earlier tags, so that tags can be added later.
"""

import torch
from torch import Tensor, nn

from jiexi.tagging.lattice import B, E, S


def _states(n_tags: int) -> tuple[Tensor, Tensor]:
    """Each state's position in its word, and its tag."""
    states = torch.arange(4 * n_tags)
    return states // n_tags, states % n_tags


def _labels(n_tags: int, *, tag_inside: bool) -> Tensor:
    """Each state's label. Without `tag_inside`, the labels are M, B, then E and S for each tag."""
    positions, tags = _states(n_tags)
    if tag_inside:
        return 4 * tags + positions
    ends = (positions == E) | (positions == S)
    return positions // 2 + ends * (2 + 2 * tags)


class ChainHead(nn.Module):
    """A plain chain: a score for each label, and for each pair of neighbouring labels."""

    labels: Tensor

    def __init__(self, width: int, n_tags: int, *, tag_inside: bool) -> None:
        super().__init__()
        self.register_buffer("labels", _labels(n_tags, tag_inside=tag_inside), persistent=False)
        n_labels = int(self.labels.max()) + 1
        self.output = nn.Linear(width, n_labels)
        self.transitions = nn.Parameter(torch.zeros(1 + n_labels, n_labels))  # row 0: the start

    def forward(self, hidden: Tensor, shared: Tensor | None = None) -> tuple[Tensor, Tensor]:
        sources = torch.cat([self.labels + 1, self.labels.new_zeros(1)])
        transitions = self.transitions.index_select(0, sources).index_select(1, self.labels)
        return _label_scores(self.output, self.labels, hidden), transitions


def _label_scores(output: nn.Linear, labels: Tensor, hidden: Tensor) -> Tensor:
    # Selecting weights instead of scores lets ONNX Runtime do it once, at load time.
    return hidden @ output.weight.index_select(0, labels).T + output.bias.index_select(0, labels)


def _factored(boundary_transitions: Tensor, tag_transitions: Tensor) -> Tensor:
    """A[z', z] at every character, plus B[t', t] where a word begins. Row 0 of each: the start."""
    positions, tags = (a.to(tag_transitions.device) for a in _states(tag_transitions.shape[1]))
    start = positions.new_zeros(1)
    of_positions = boundary_transitions.index_select(0, torch.cat([positions + 1, start]))
    of_tags = tag_transitions.index_select(0, torch.cat([tags + 1, start]))
    begins = (positions >= B).float()
    return of_positions.index_select(1, positions) + of_tags.index_select(1, tags) * begins


class MfmHead(nn.Module):
    """The Markov family model: the tags of neighbouring words meet in a matrix of their own."""

    labels: Tensor

    def __init__(self, width: int, n_tags: int) -> None:
        super().__init__()
        self.register_buffer("labels", _labels(n_tags, tag_inside=False), persistent=False)
        self.output = nn.Linear(width, 2 + 2 * n_tags)
        self.transitions = nn.Parameter(torch.zeros(1 + n_tags, n_tags))

    def forward(self, hidden: Tensor, shared: Tensor) -> tuple[Tensor, Tensor]:
        return _label_scores(self.output, self.labels, hidden), _factored(shared, self.transitions)


class TlpHead(nn.Module):
    """Tree-like probability: a word scores P(t | t') P(t | w) / sum_u P(u | t') P(u | w).

    P(t | w) is read at the word's last character, and t' is the tag of the word after it. The
    denominator then depends only on t' and on the character before that next word, so it is part
    of the next character's score and the lattice needs nothing new.
    """

    def __init__(self, width: int, n_tags: int) -> None:
        super().__init__()
        self.position = nn.Linear(width, 4)
        self.output = nn.Linear(width, n_tags)
        self.transitions = nn.Parameter(torch.zeros(n_tags, n_tags))  # [t, t']

    def forward(self, hidden: Tensor, shared: Tensor) -> tuple[Tensor, Tensor]:
        """`hidden` is [n_sentences, n_chars, width]."""
        given_word = self.output(hidden).log_softmax(dim=2)
        given_next = self.transitions.log_softmax(dim=0)
        denominator = (given_word.exp() @ given_next.exp()).log()  # [sentence, char, t']
        owed = torch.cat([torch.zeros_like(denominator[:, :1]), denominator[:, :-1]], dim=1)
        m, e, b, s = self.position(hidden).split(1, dim=2)
        scores = [m + torch.zeros_like(owed), e + given_word, b - owed, s + given_word - owed]
        tag_transitions = torch.cat([torch.zeros_like(given_next[:1]), given_next])
        return torch.cat(scores, dim=2), _factored(shared, tag_transitions)
