"""Muon for the layers' matrices and AdamW for the rest."""

from collections import defaultdict

import torch
from torch import Tensor, nn

# Each is the odd quintic that comes nearest to 1 on what the one before it leaves of the range 0.01 to 1.02.
POLYNOMIALS = ((7.9425, -22.2875, 15.824), (3.5875, -2.5845, 0.4893), (2.6604, -1.9134, 0.4194))
MOMENTUM = 0.9
WEIGHT_DECAY = 0.1
TABLE_SPEED = 2.5  # embeddings and biases are on a larger scale than matrices


class Optimizer:
    """torch's own Muon computes in bfloat16 whatever the hardware, so this one takes the precision."""

    def __init__(self, network: nn.Module, precision: torch.dtype, table_decay: float) -> None:
        linears = [module for module in network.modules() if isinstance(module, nn.Linear)]
        self.matrices = [linear.weight for linear in linears if linear.bias is None]
        lstms = [module for module in network.modules() if isinstance(module, nn.LSTM)]
        self.matrices += [tensor for lstm in lstms for tensor in lstm.parameters() if tensor.dim() == 2]
        self.others = [tensor for tensor in network.parameters() if all(tensor is not m for m in self.matrices)]
        self.momenta = [torch.zeros_like(matrix) for matrix in self.matrices]
        self.adam = torch.optim.AdamW(self.others, betas=(0.9, 0.98), weight_decay=0.0, fused=True)
        self.table, self.table_decay = network.get_parameter("words.learned"), table_decay
        self.precision = precision

    @torch.no_grad()
    def step(self, learning_rate: float) -> None:
        for tensor in self.others:
            if tensor.grad is not None and tensor.grad.is_sparse:
                tensor.grad = tensor.grad.to_dense()
        self.adam.param_groups[0]["lr"] = learning_rate * TABLE_SPEED
        self.adam.step()
        self.adam.zero_grad()
        if self.table_decay:
            self.table.mul_(1 - learning_rate * self.table_decay)
        alike = defaultdict(list)
        for matrix, momentum in zip(self.matrices, self.momenta, strict=True):
            if matrix.grad is not None:  # a batch may leave a decoder unused
                alike[matrix.shape].append((matrix, matrix.grad, momentum))
                matrix.grad = None
        for shape, group in alike.items():
            matrices, gradients, momenta = zip(*group, strict=True)
            torch._foreach_lerp_(momenta, gradients, 1 - MOMENTUM)
            torch._foreach_lerp_(gradients, momenta, MOMENTUM)
            updates = orthogonalise(torch.stack(gradients).to(self.precision)).float().unbind()
            torch._foreach_mul_(matrices, 1 - learning_rate * WEIGHT_DECAY)
            size = 0.2 * max(shape) ** 0.5  # that of an AdamW step
            torch._foreach_add_(matrices, updates, alpha=-learning_rate * size)

    def state(self) -> dict[str, Tensor]:
        adam = self.adam.state_dict()["state"]
        return {f"muon.{row}": momentum for row, momentum in enumerate(self.momenta)} | {
            f"adam.{row}.{name}": tensor for row in adam for name, tensor in adam[row].items()
        }

    def restore(self, state: dict[str, Tensor]) -> None:
        adam: dict[int, dict[str, Tensor]] = {}
        for key, tensor in state.items():
            method, row, *name = key.split(".")
            if method == "muon":
                self.momenta[int(row)].copy_(tensor)
            else:
                adam.setdefault(int(row), {})[name[0]] = tensor.clone()
        self.adam.load_state_dict(self.adam.state_dict() | {"state": adam})


def orthogonalise(matrices: Tensor) -> Tensor:
    """Push the singular values of each matrix in a stack toward 1, by Newton-Schulz iteration (Jordan et al. 2024)."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalise(matrices.mT).mT
    matrices = matrices / _norms(matrices)
    for step, (linear, cubic, quintic) in enumerate(POLYNOMIALS):
        gram = matrices @ matrices.mT
        if step == 0:  # a tighter bound on the largest singular value than the matrix's own norm saves iterations
            bound = _norms(gram)
            matrices, gram = matrices / bound.sqrt(), gram / bound
        factor = torch.baddbmm(gram, gram, gram, beta=cubic, alpha=quintic)
        matrices = torch.baddbmm(matrices, factor, matrices, beta=linear)
    return matrices


def _norms(matrices: Tensor) -> Tensor:
    return torch.linalg.vector_norm(matrices, dim=(1, 2), keepdim=True).clamp(min=1e-12)
