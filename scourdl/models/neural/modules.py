"""The Lightning modules. Each trains a stack of independent members, by default a stack of one.

Any `Trainer` can fit them on batches of (x, y), which every member then sees. The estimators
send an `Epoch` or a list of `Share` instead, in which each member has its own rows.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import torch
from pytorch_lightning import LightningModule
from torch import Tensor

from scourdl.errors import unknown
from scourdl.models.neural.networks import ELM, MLP, Network, per_member
from scourdl.models.neural.tabnet import TabNet

Each = float | Sequence[float]  # one value for all members, or one for each

# All step at rate 1, and each member's move is then scaled by its own rate.
OPTIMIZERS = {
    "adamw": partial(torch.optim.AdamW, weight_decay=0.0, fused=True),
    "adam": partial(torch.optim.Adam, fused=True),
    "sgd": partial(torch.optim.SGD, momentum=0.9),
    "rmsprop": torch.optim.RMSprop,
}
MAX_GRADIENT = 1.0  # the norm at which a member's gradient is clipped
# Added to gradients, so that a dead unit's moments never decay to slow, subnormal numbers.
TRICKLE = 1e-15


class Epoch(NamedTuple):
    """Many optimiser steps for one Lightning step, which costs more than any of them."""

    batches: Tensor  # (steps, members, features + 2, rows): inputs, target and row weight
    pace: Tensor  # (members, 1): the share of its learning rate that each member now uses


class Share(NamedTuple):
    """Members of an ELM stack that have the same rows and hidden layer."""

    table: Tensor  # (rows, features + 2): inputs, target and row weight
    members: list[int]


class StackedModule(LightningModule):
    """A network's members under Lightning. Called on (rows, features), it gives their mean."""

    x_scaling: Tensor  # (4, features): mean, scale, low, high
    y_scaling: Tensor  # mean, scale

    def __init__(self, network: Network, n_features: int) -> None:
        super().__init__()
        self.automatic_optimization = False
        self.network = network
        # These change nothing until an estimator's checkpoint fills them from its table.
        neutral = torch.tensor([[0.0], [1.0], [-torch.inf], [torch.inf]], dtype=torch.float64)
        self.register_buffer("x_scaling", neutral.repeat(1, n_features))
        self.register_buffer("y_scaling", neutral[:2, 0].clone())

    def forward(self, x: Tensor) -> Tensor:
        mean, scale = self.y_scaling
        return mean + scale * self.network.predict(self._inputs(x)).mean(dim=0).to(mean.dtype)

    def validation_step(self, batch: Sequence[Tensor], batch_idx: int) -> None:
        x, y = batch
        self.log("validation_loss", (self(x) - y.flatten()).square().mean(), batch_size=len(x))

    def predict_step(self, batch: Tensor | Sequence[Tensor], batch_idx: int) -> Tensor:
        return self(batch if isinstance(batch, Tensor) else batch[0])

    def _inputs(self, x: Tensor) -> Tensor:
        mean, scale, low, high = self.x_scaling
        z = (x.to(mean.dtype).clamp(low, high) - mean) / scale
        return z.T.to(self.network.weights.dtype).expand(len(self.network.weights), -1, -1)

    def _target(self, y: Tensor) -> Tensor:
        mean, scale = self.y_scaling
        return ((y.flatten().to(mean.dtype) - mean) / scale).to(self.network.weights.dtype)


class DescentModule(StackedModule):
    """Gradient descent on squared error, with each member's own rate and weight decay."""

    members: Tensor  # which of the original members the network still holds
    rate: Tensor
    decay: Tensor

    def __init__(
        self, network: Network, n_features: int, optimizer: str, rate: Each, decay: Each
    ) -> None:
        super().__init__(network, n_features)
        if optimizer not in OPTIMIZERS:
            raise unknown("optimizer", optimizer, OPTIMIZERS)
        self.rule = optimizer
        count = len(network.weights)
        self.register_buffer("members", torch.arange(count), persistent=False)
        self.register_buffer("rate", per_member(rate, count), persistent=False)
        self.register_buffer("decay", per_member(decay, count), persistent=False)

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return OPTIMIZERS[self.rule]([self.network.weights], lr=1.0)  # type: ignore[operator]

    def loss(self, x: Tensor, y: Tensor, weight: Tensor) -> tuple[Tensor, Tensor]:
        """Return what each member minimises, and the part of it that is squared error."""
        error = squared_error(self.network(x), y, weight)
        return error, error

    def training_step(self, batch: Epoch | Sequence[Tensor], batch_idx: int) -> dict[str, Tensor]:
        dtype = self.network.weights.dtype
        rate, decay = self.rate[self.members].to(dtype), self.decay[self.members].to(dtype)
        if isinstance(batch, Epoch):
            optimizer, rate = self.optimizers(use_pl_optimizer=False), rate * batch.pace
            errors = [
                self._step(optimizer, rows[:, :-2], rows[:, -2], rows[:, -1], rate, decay)
                for rows in batch.batches
            ]
            return {"errors": sum(errors[1:], errors[0]) / len(errors)}
        x, y = self._inputs(batch[0]), self._target(batch[1])
        error = self._step(self.optimizers(), x, y, torch.ones_like(y), rate, decay)
        self.log("train_loss", error.mean(), batch_size=len(y))
        return {"errors": error}

    def keep(self, rows: Tensor) -> None:
        """Go on with only these rows of the stack."""
        optimizer = self.trainer.optimizers[0]
        moments = optimizer.state.pop(self.network.weights)
        state = self.network.member_state()
        self.network.set_members({name: value.detach()[rows] for name, value in state.items()})
        self.members = self.members[rows]
        optimizer.param_groups[0]["params"] = [self.network.weights]
        optimizer.state[self.network.weights] = {
            name: value[rows] if value.dim() else value for name, value in moments.items()
        }

    def _step(
        self, optimizer: Any, x: Tensor, y: Tensor, weight: Tensor, rate: Tensor, decay: Tensor
    ) -> Tensor:
        weights = self.network.weights
        objective, error = self.loss(x, y, weight)
        (gradient,) = torch.autograd.grad(objective.sum(), weights)
        with torch.no_grad():
            norm = torch.linalg.vector_norm(gradient, dim=1, keepdim=True)
            weights.grad = gradient.mul_(MAX_GRADIENT / norm.clamp_(min=MAX_GRADIENT)).add_(TRICKLE)
            if self.rule == "adamw":
                weights.mul_(1 - rate * decay)
            else:
                gradient.addcmul_(weights, decay)
            before = weights.clone()
            optimizer.step()
            torch.lerp(before, weights, rate, out=weights)
        return error.detach()


def squared_error(predicted: Tensor, y: Tensor, weight: Tensor) -> Tensor:
    return ((predicted - y).square() * weight).mean(dim=1)


class MLPModule(DescentModule):
    """MLPs, one for each seed. Standardise the inputs and the target that you give it."""

    def __init__(
        self,
        n_features: int,
        hidden_units: int = 64,
        layers: int = 2,
        optimizer: str = "adamw",
        learning_rate: Each = 0.005,
        weight_decay: Each = 1e-3,
        seeds: Sequence[int] = (0,),
    ) -> None:
        network = MLP(n_features, hidden_units, layers, seeds)
        super().__init__(network, n_features, optimizer, learning_rate, weight_decay)
        self.save_hyperparameters()


class TabNetModule(DescentModule):
    """TabNets, one for each seed. Standardise the target that you give it.

    Batch norms measure the first `norm_steps` batches and keep their statistics from then on:
    on a small, skewed table, their change from batch to batch would drown the fit in noise.
    """

    network: TabNet
    sparsity: Tensor

    def __init__(
        self,
        n_features: int,
        width: int = 8,
        n_steps: int = 2,
        gamma: Each = 1.3,
        sparsity: Each = 1e-3,
        norm_steps: int = 120,
        optimizer: str = "adamw",
        learning_rate: Each = 0.01,
        weight_decay: Each = 1e-3,
        seeds: Sequence[int] = (0,),
    ) -> None:
        network = TabNet(n_features, width, n_steps, gamma, seeds)
        super().__init__(network, n_features, optimizer, learning_rate, weight_decay)
        self.register_buffer("sparsity", per_member(sparsity, len(seeds))[:, 0], persistent=False)
        self.norm_steps = norm_steps
        self.steps_taken = 0
        self.save_hyperparameters()

    def on_train_start(self) -> None:
        self.steps_taken = self.global_step  # above zero when a checkpoint is resumed

    def loss(self, x: Tensor, y: Tensor, weight: Tensor) -> tuple[Tensor, Tensor]:
        decision = self.network.decide(x, measure=self.steps_taken < self.norm_steps)
        self.steps_taken += 1
        error = squared_error(decision.prediction, y, weight)
        return error + self.sparsity[self.members].to(x.dtype) * decision.entropy(), error


class ELMModule(StackedModule):
    """ELMs, one for each seed. One epoch gathers the sums from which the read-out is solved."""

    network: ELM
    ridge: Tensor
    errors: Tensor  # each member's mean squared error on its rows

    def __init__(
        self,
        n_features: int,
        hidden_units: int = 128,
        activation: str = "tanh",
        weight_scale: Each = 0.35,
        ridge: Each = 0.2,
        seeds: Sequence[int] = (0,),
    ) -> None:
        network = ELM(n_features, hidden_units, activation, weight_scale, seeds)
        super().__init__(network, n_features)
        self.register_buffer("ridge", per_member(ridge, len(seeds)), persistent=False)
        self.register_buffer("errors", torch.zeros_like(self.ridge[:, 0]), persistent=False)
        self.sums: Tensor | None = None
        self.save_hyperparameters()

    def configure_optimizers(self) -> list[torch.optim.Optimizer]:
        return []

    def training_step(self, batch: list[Any], batch_idx: int) -> None:
        if isinstance(batch[0], Share):
            for table, members in batch:
                first = slice(members[0], members[0] + 1)
                sums = [
                    self._sums(rows[:, :-2].T[None], rows[:, -2], rows[:, -1], first)[0]
                    for rows in table.split(4096)
                ]
                self._solve(sum(sums[1:], sums[0]), members)
        else:
            x, y = self._inputs(batch[0]), self._target(batch[1])
            more = self._sums(x, y, torch.ones_like(y), slice(None))
            self.sums = more if self.sums is None else self.sums + more

    def on_train_epoch_end(self) -> None:
        if self.sums is not None:
            for member, sums in enumerate(self.sums):
                self._solve(sums, [member])
            self.sums = None

    def on_validation_start(self) -> None:
        self.on_train_epoch_end()  # Lightning validates before it ends the epoch

    def _sums(self, x: Tensor, y: Tensor, weight: Tensor, members: slice) -> Tensor:
        """Return the weighted sums of products of (hidden units, target, 1), for each member."""
        hidden = self.network.hidden(x, members)
        ends = torch.stack([y, torch.ones_like(y)]).expand(len(hidden), -1, -1)
        columns = torch.cat([hidden, ends], dim=1).mul_(weight.sqrt())
        return columns @ columns.mT

    def _solve(self, sums: Tensor, members: list[int]) -> None:
        """Set the read-outs by ridge regression, with an intercept that is not penalised."""
        total, mean = sums[-1, -1], sums[-1, :-1] / sums[-1, -1]
        centred = sums[:-1, :-1] - total * torch.outer(mean, mean)
        # One decomposition serves every ridge value. Directions lost in rounding are left out.
        values, vectors = torch.linalg.eigh(centred[:-1, :-1])
        cross = (centred[:-1, -1] @ vectors) * (values > 1e-14 * sums[:-2, :-2].trace())
        ridge = self.ridge[members]
        turned = cross / (values.clamp(min=0) + ridge)
        # Member by member, as the rounding of a matrix product depends on its size.
        readout = torch.stack([vectors @ row.clone() for row in turned])
        blocks = self.network.blocks()
        blocks["weight1"][members, 0] = readout
        blocks["bias1"][members, 0, 0] = mean[-1] - (readout * mean[:-1]).sum(dim=1)
        explained = (turned * (cross + ridge * turned)).sum(dim=1)
        self.errors[members] = (centred[-1, -1] - explained).clamp(min=0) / total
