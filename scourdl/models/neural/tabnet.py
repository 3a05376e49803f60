"""TabNet (Arik and Pfister, 2021), equal to pytorch-tabnet's network at the same weights."""

from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from scourdl.models.neural.networks import Block, Network, per_member

SHARED = 2  # a feature transformer's first gated layers, whose matrices serve every step
GATED = 4  # all its gated layers
EPSILON = 1e-5
MOMENTUM = 0.1  # of the running statistics; a fit has too few steps for less


class Decision(NamedTuple):
    prediction: Tensor  # (members, rows)
    masks: list[Tensor]  # for each step, (members, features, rows)
    outputs: list[Tensor]  # for each step, (members, width, rows)

    def entropy(self) -> Tensor:
        """Return each member's mean mask entropy, which is low when masks are sparse."""
        masks = torch.cat(self.masks, dim=1)
        return -(masks * (masks + 1e-15).log()).sum(dim=1).mean(dim=1) / len(self.masks)

    def importance(self) -> Tensor:
        """Return the masks summed over steps, each weighted by its step's output."""
        pairs = zip(self.masks, self.outputs, strict=True)
        return torch.stack([mask * out.sum(dim=1, keepdim=True) for mask, out in pairs]).sum(dim=0)


def layout(n_features: int, width: int, n_steps: int) -> dict[str, Block]:
    """Return the blocks of one member. Transformer 0 only feeds the first step's attention."""

    def matrix(outputs: int, inputs: int, gain: float) -> Block:  # pytorch-tabnet's variances
        return Block((outputs, inputs), sqrt(6 / sqrt(gain * inputs)))

    norms = {"input": n_features}
    blocks = {"final": matrix(1, width, 4)}
    for step in range(n_steps + 1):
        if step:
            blocks[f"attention{step}"] = matrix(n_features, width, 4)
            norms[f"attention{step}"] = n_features
        for i in range(GATED):
            name = f"shared{i}" if i < SHARED else f"gate{step}_{i}"
            blocks[name] = matrix(4 * width, 2 * width if i else n_features, 1)
            norms[f"gate{step}_{i}"] = 4 * width
    for name, size in norms.items():
        blocks[f"{name}_scale"] = Block((size, 1), centre=1.0)
        blocks[f"{name}_shift"] = Block((size, 1))
    return blocks


def sparsemax(scores: Tensor) -> Tensor:
    """Project onto the simplex along axis 1.

    >>> sparsemax(torch.tensor([[1.0, 0.5, -1.0]]))
    tensor([[0.7500, 0.2500, 0.0000]])
    """
    with torch.no_grad():
        ordered = scores.sort(dim=1, descending=True).values.cumsum_(dim=1).sub_(1)
        counts = torch.ones_like(ordered).cumsum_(dim=1)
        support = (scores - (ordered / counts).amax(dim=1, keepdim=True)).sign_().clamp_(min=0)
    kept = scores * support
    threshold = (kept.sum(dim=1, keepdim=True) - 1) / support.sum(dim=1, keepdim=True)
    return ((scores - threshold) * support).relu()


class TabNet(Network):
    """`n_steps` decisions of `width` units (n_d = n_a), each on the features its mask selects."""

    gamma: Tensor

    def __init__(
        self,
        n_features: int,
        width: int = 8,
        n_steps: int = 3,
        gamma: float | Sequence[float] = 1.3,
        seeds: Sequence[int] = (0,),
    ) -> None:
        super().__init__(layout(n_features, width, n_steps), seeds, torch.float32)
        self.width, self.n_steps = width, n_steps
        # The batch norms and their sizes, in the order in which a forward pass meets them.
        self.norms = {
            name.removesuffix("_scale"): block.shape[0]
            for name, block in self.layout.items()
            if name.endswith("_scale")
        }
        channels = sum(self.norms.values())
        self.statistics = torch.tensor([0.0, 1.0]).repeat_interleave(channels).repeat(len(seeds), 1)
        self.register_buffer("gamma", per_member(gamma, len(seeds)).unsqueeze(2))

    def running(self) -> dict[str, Tensor]:
        """Return views of each batch norm's running mean and variance, as (members, size, 1)."""
        names = [f"{name}_{moment}" for moment in ("mean", "variance") for name in self.norms]
        parts = self.statistics.unsqueeze(2).split_with_sizes(2 * [*self.norms.values()], dim=1)
        return dict(zip(names, parts, strict=True))

    def arrays(self) -> dict[str, Tensor]:
        return self.blocks() | self.running()

    def forward(self, x: Tensor) -> Tensor:
        return self.decide(x).prediction

    def decide(self, x: Tensor) -> Decision:
        blocks = self.blocks()
        rows = x.shape[2]
        measuring = self.training and rows > 1  # one row has no variance
        running = {} if measuring else self.running()
        means, precisions = [], []

        def normalise(name: str, h: Tensor) -> Tensor:
            scale, shift = blocks[f"{name}_scale"], blocks[f"{name}_shift"]
            if not measuring:
                scale = scale / (running[f"{name}_variance"] + EPSILON).sqrt()
                return torch.addcmul(shift - scale * running[f"{name}_mean"], h, scale)
            # Batch norm, as a group norm of one channel a group: that kernel is vectorised.
            size = scale.numel()
            out, mean, precision = torch.native_group_norm(
                h.view(1, size, rows),
                scale.flatten(),
                shift.flatten(),
                1,
                size,
                rows,
                size,
                EPSILON,
            )
            means.append(mean.detach().view(len(h), -1))
            precisions.append(precision.detach().view(len(h), -1))
            return out.view(h.shape)

        def transform(step: int, h: Tensor) -> Sequence[Tensor]:
            for i in range(GATED):
                name = f"gate{step}_{i}"
                matrix = blocks[f"shared{i}" if i < SHARED else name]
                gated = functional.glu(normalise(name, torch.bmm(matrix, h)), dim=1)
                h = gated.add_(h).mul_(sqrt(0.5)) if i else gated
            return h.split_with_sizes([self.width, self.width], dim=1)

        x = normalise("input", x.contiguous())
        _, attention = transform(0, x)
        gamma, prior = self.gamma.to(x.dtype), torch.ones_like(x)
        masks, outputs = [], []
        for step in range(1, self.n_steps + 1):
            name = f"attention{step}"
            mask = sparsemax(normalise(name, torch.bmm(blocks[name], attention)) * prior)
            prior = prior * (gamma - mask)
            output, attention = transform(step, mask * x)
            masks.append(mask)
            outputs.append(output.relu())
        if measuring:
            variance = (torch.cat(precisions, dim=1).square().reciprocal() - EPSILON).clamp(min=0)
            measured = torch.cat([*means, variance * (rows / (rows - 1))], dim=1)
            self.statistics.mul_(1 - MOMENTUM).add_(measured.mul_(MOMENTUM))
        prediction = torch.bmm(blocks["final"], sum(outputs[1:], outputs[0])).squeeze(1)
        return Decision(prediction, masks, outputs)
