"""Running a function's linear maps in 8-bit integers, which a CPU multiplies three times as fast.

Each map's input has one fixed scale, measured beforehand, so that no row's rounding depends on the rows beside it.
"""

from collections.abc import Callable
from itertools import chain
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
    """A module whose maps are rounded if they have `ranges`. It is meant to be exported: torch only mimics it."""

    def __init__(self, module: nn.Module, ranges: Ranges) -> None:
        super().__init__()
        self.module, self.maps = module, nn.ModuleDict()
        self._ranges = {name: ranges[at] for name, weight in self._weights() if (at := weight.data_ptr()) in ranges}

    def forward(self, *inputs: Any) -> Any:
        names = {id(weight): name for name, weight in self._weights()}  # the exporter puts stand-ins in their place

        def linear(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
            if (name := names.get(id(weight), "")) not in self._ranges:
                return functional.linear(inputs, weight, bias)
            if name not in self.maps:
                self.maps[name] = _Map(weight, *self._ranges[name])
            return self.maps[name](inputs, bias)

        with _Linear(linear):
            return self.module(*inputs)

    def _weights(self) -> list[tuple[str, Tensor]]:
        named = chain(self.module.named_parameters(), self.module.named_buffers())
        return [(name.replace(".", "_"), weight) for name, weight in named]


class _Map(nn.Module):
    def __init__(self, weight: Tensor, least: float, most: float) -> None:
        super().__init__()
        steps = weight.abs().amax(1).clamp(min=1e-12) / LARGEST_WEIGHT
        self.register_buffer("step", torch.tensor(HEADROOM * (most - least) / 255))
        self.register_buffer("zero", torch.tensor(round(-255 * least / (most - least)), dtype=torch.uint8))
        self.register_buffer("weight", (weight / steps[:, None]).round_().to(torch.int8).T.contiguous())
        self.register_buffer("steps", steps)

    def forward(self, inputs: Tensor, bias: Tensor | None) -> Tensor:
        step, zero, weight, steps = self.buffers()
        if not torch.compiler.is_exporting():
            levels = ((inputs / step).round() + zero).clamp(0, 255) - zero
            return levels @ weight.float() * (step * steps) + (0 if bias is None else bias)
        operation = torch.onnx.ops.symbolic
        levels = operation("QuantizeLinear", (inputs, step, zero), dtype=torch.uint8, shape=inputs.shape)
        factors = (levels, weight, step, steps, zero, *(() if bias is None else (None, bias)))
        shape = (*inputs.shape[:-1], len(steps))
        return operation("com.microsoft::MatMulIntegerToFloat", factors, dtype=inputs.dtype, shape=shape, version=1)


class _Linear(TorchFunctionMode):
    """Within this, `linear` stands in for torch's."""

    def __init__(self, linear: Callable[..., Tensor]) -> None:
        self._linear = linear

    def __torch_function__(self, function: Any, types: Any, arguments: Any = (), named: Any = None) -> Any:
        return (self._linear if function is functional.linear else function)(*arguments, **named or {})
