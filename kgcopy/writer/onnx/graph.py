"""A module, exported once and then run by ONNX Runtime, which spends far less on each operation.

An exported graph holds no weights. It is kept in the user's cache, and serves every network of the same shape.
"""

import hashlib
import logging
import warnings
from collections.abc import Callable, Container, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import torch
from onnxruntime import InferenceSession, OrtValue, SessionOptions
from onnxruntime.capi.onnxruntime_pybind11_state import InvalidArgument, InvalidProtobuf
from platformdirs import user_cache_path
from torch import Tensor, nn
from torch.utils._pytree import tree_flatten, tree_unflatten

from warehouse.store.atomic import replacing

if TYPE_CHECKING:
    import onnx

logger = logging.getLogger(__name__)

OPSET = 18
SLOWER_WHEN_FUSED = ["SkipLayerNormFusion"]  # its kernel takes six times as long as the two that it replaces
FATAL = 4  # errors are raised, so they need not be logged


class Graph:
    """`module` takes nests of tensors of any size, but for axes that first come with size 1.

    It must return those that it changes in place.
    `settings` must name all that its course depends on, beside the code, its weights' shapes and its inputs' nesting.
    """

    def __init__(self, module: nn.Module, settings: str) -> None:
        self._module, self._settings = module, settings
        self._session: InferenceSession | None = None

    def bind(self, *inputs: Any) -> Callable[[], Any]:
        """Return a call that reads the tensors as they are then. Each call overwrites what the last one returned."""
        session = self._session or self._open(inputs)
        self._session, binding = session, session.io_binding()
        tensors = _leaves(inputs)
        for name, place in self._read:
            binding.bind_cpu_input(name, tensors[place].numpy())
        for name, table in self._tables.items():
            binding.bind_ortvalue_input(name, table)
        for name, at in self._results:
            if at is None:
                binding.bind_output(name)
            else:
                array = tensors[at].numpy()
                binding.bind_output(name, "cpu", 0, array.dtype, array.shape, tensors[at].data_ptr())
        results: list[Any] = []

        def run() -> Any:
            session.run_with_iobinding(binding)
            if not results:
                made = zip(self._results, binding.get_outputs(), strict=True)
                outputs = [torch.from_numpy(value.numpy()) if at is None else tensors[at] for (_, at), value in made]
                results.append(_filled(self._nesting, outputs))
            return results[0]

        return run

    def _open(self, inputs: Sequence[Any]) -> InferenceSession:
        flat = _Flat(self._module, inputs)
        tensors = [tensor.clone() for tensor in _leaves(inputs)]
        outputs, weights = flat(*tensors), flat.state_dict()  # one run in torch shows how the results are nested
        places = {id(tensor): place for place, tensor in enumerate(tensors)}
        self._nesting = tree_unflatten(range(len(outputs)), flat.nesting)
        self._results = [(f"out{number}", places.get(id(output))) for number, output in enumerate(outputs)]

        shapes = {name: weight.shape for name, weight in weights.items()}
        key = repr([_code_digest(), torch.__version__, self._settings, shapes, flat.arguments])
        path = user_cache_path("kgcopy") / "graphs" / f"{hashlib.sha256(key.encode()).hexdigest()[:24]}.onnx"
        try:
            session = _start(path.read_bytes(), weights)
        except (OSError, InvalidProtobuf, InvalidArgument):
            model = _export(flat, tensors, [name for name, _ in self._results])
            session = _start(model, weights)
            with suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
                with replacing(path) as draft:
                    draft.write_bytes(model)
        names = [given.name for given in session.get_inputs()]
        self._read = [(name, int(name.removeprefix("in"))) for name in names if name not in weights]
        self._tables = {name: OrtValue.ortvalue_from_numpy(weights[name].numpy()) for name in names if name in weights}
        return session


class _Flat(nn.Module):
    """A module as the exporter wants it: from plain tensors to plain tensors."""

    def __init__(self, module: nn.Module, inputs: Sequence[Any]) -> None:
        super().__init__()
        self.module, self.arguments = module, tree_flatten(inputs)[1]
        self.eval()

    def forward(self, *tensors: Tensor) -> tuple[Tensor, ...]:
        outputs, self.nesting = tree_flatten(self.module(*tree_unflatten(tensors, self.arguments)))
        if torch.compiler.is_exporting():  # a graph's output cannot be one of its inputs
            return tuple(output.clone() if id(output) in map(id, tensors) else output for output in outputs)
        return tuple(outputs)


def _start(model: bytes, weights: dict[str, Tensor]) -> InferenceSession:
    options = SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, FATAL
    used = [name for name in weights if _location(name).encode() in model]
    values = [OrtValue.ortvalue_from_numpy(weights[name].numpy()) for name in used]
    options.add_external_initializers(used, values)
    return InferenceSession(model, options, ["CPUExecutionProvider"], disabled_optimizers=SLOWER_WHEN_FUSED)


def _export(flat: _Flat, tensors: list[Tensor], outputs: list[str]) -> bytes:
    logger.info("Preparing a pass of the writer for this machine, once")
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    fixed, free = torch.export.Dim.STATIC, torch.export.Dim.AUTO
    axes = {f"in{at}": [fixed if size == 1 else free for size in tensor.shape] for at, tensor in enumerate(tensors)}
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            flat,
            tuple(tensors),
            input_names=list(axes),
            output_names=outputs,
            dynamic_shapes=(tuple(axes.values()),),
            opset_version=OPSET,
            optimize=False,  # it would fold the weights into the graph
            verbose=False,
        )
    assert program is not None
    return _without_weights(program.model_proto, flat.state_dict()).SerializeToString()


def _without_weights(model: "onnx.ModelProto", weights: Container[str]) -> "onnx.ModelProto":
    """The runtime copies and packs a constant. That is wasted on a table that is only looked up, so it is an input."""
    import onnx

    tables = {node.input[0] for node in model.graph.node if node.op_type == "Gather"}
    for weight in [given for given in model.graph.initializer if given.name in weights]:
        if weight.name in tables:
            model.graph.input.append(onnx.helper.make_tensor_value_info(weight.name, weight.data_type, weight.dims))
            model.graph.initializer.remove(weight)
        else:
            weight.ClearField("raw_data")
            weight.data_location = onnx.TensorProto.EXTERNAL
            weight.external_data.add(key="location", value=_location(weight.name))
    for node in model.graph.node:
        node.ClearField("metadata_props")  # stack traces, which are nine tenths of the file
    return model


def _location(weight: str) -> str:
    return f"<{weight}>"


def _leaves(nest: Any) -> list[Tensor]:
    """`tree_leaves`, ten times as fast."""
    return [nest] if isinstance(nest, Tensor) else [leaf for part in nest for leaf in _leaves(part)]


def _filled(nest: Any, tensors: list[Tensor]) -> Any:
    """Replace each number in a nest by that one of the `tensors`: `tree_unflatten`, several times as fast."""
    if isinstance(nest, int):
        return tensors[nest]
    return getattr(nest, "_make", type(nest))([_filled(part, tensors) for part in nest])


@cache
def _code_digest() -> str:
    modules = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256(b"".join(map(Path.read_bytes, modules))).hexdigest()
