"""Running a function's linear maps in 8-bit integers, which a CPU multiplies three times as fast.

Each map's input has one fixed scale, measured beforehand, so that no row's rounding depends on the rows beside it.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.overrides import TorchFunctionMode

Ranges = dict[int, tuple[float, float]]  # a weight's address -> the least and the most that it is multiplied by

LARGEST_WEIGHT = 63  # without VNNI, x86 adds two products in 16 bits, which 8-bit weights would overflow
HEADROOM = 1.5  # real inputs reach further than the few that were measured
FEWEST_OUTPUTS = 16  # a narrower map gains nothing


def measure_ranges(rehearse: Callable[[], object]) -> Ranges:
    ranges: Ranges = {}

    def measured(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
        if len(weight) >= FEWEST_OUTPUTS and inputs.any():
            least, most = ranges.get(weight.data_ptr(), (0.0, 0.0))
            ranges[weight.data_ptr()] = min(least, inputs.min().item()), max(most, inputs.max().item())
        return functional.linear(inputs, weight, bias)

    with torch.no_grad(), _Linear(measured):
        rehearse()
    return ranges


class Rounded(nn.Module):
    """A module whose maps are rounded if they have `ranges`. It is meant to be traced: torch only mimics it."""

    def __init__(self, module: nn.Module, ranges: Ranges) -> None:
        super().__init__()
        self.module, self.maps = module, nn.ModuleList()
        self._ranges, self._known = ranges, dict[int, nn.Module]()

    def forward(self, *inputs: Any) -> Any:
        with _Linear(self._linear):
            return self.module(*inputs)

    def _linear(self, inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
        if (address := weight.data_ptr()) not in self._ranges:
            return functional.linear(inputs, weight, bias)
        if address not in self._known:
            self._known[address] = _Map(weight, *self._ranges[address])
            self.maps.append(self._known[address])
        return self._known[address](inputs, bias)


class _Map(nn.Module):
    def __init__(self, weight: Tensor, least: float, most: float) -> None:
        super().__init__()
        steps = weight.abs().amax(1).clamp(min=1e-12) / LARGEST_WEIGHT
        self.register_buffer("step", torch.tensor(HEADROOM * (most - least) / 255))
        self.register_buffer("zero", torch.tensor(round(-255 * least / (most - least)), dtype=torch.uint8))
        self.register_buffer("weight", (weight / steps[:, None]).round_().to(torch.int8).T.contiguous())
        self.register_buffer("steps", steps)

    def forward(self, inputs: Tensor, bias: Tensor | None) -> Tensor:
        return _Product.apply(inputs, *self.buffers(), bias)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, inputs: Tensor, step: Tensor, zero: Tensor, weight: Tensor, steps: Tensor, bias: Tensor | None
    ) -> Tensor:
        levels = ((inputs / step).round() + zero).clamp(0, 255) - zero
        return levels @ weight.float() * (step * steps) + (0 if bias is None else bias)

    @staticmethod
    def symbolic(graph: Any, inputs: Any, step: Any, zero: Any, weight: Any, steps: Any, bias: Any) -> Any:
        levels = graph.op("QuantizeLinear", inputs, step, zero)
        rest = [] if bias is None else [graph.op("Constant", value_t=torch.tensor(0, dtype=torch.int8)), bias]
        product = graph.op("com.microsoft::MatMulIntegerToFloat", levels, weight, step, steps, zero, *rest)
        return product.setType(inputs.type().with_sizes([None] * inputs.type().dim()))


class _Linear(TorchFunctionMode):
    """Within this, `linear` stands in for torch's."""

    def __init__(self, linear: Callable[..., Tensor]) -> None:
        self._linear = linear

    def __torch_function__(self, function: Any, types: Any, arguments: Any = (), named: Any = None) -> Any:
        return (self._linear if function is functional.linear else function)(*arguments, **named or {})
