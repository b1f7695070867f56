"""A request's options, each defined once. The command line, Python and HTTP all take theirs from the request class."""

import inspect
import math
import os
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import MISSING, dataclass, field, fields
from functools import cache, wraps
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar, cast, get_args

from warehouse.errors import InputError, check_text
from warehouse.reading.options import ReadOptions

P = ParamSpec("P")
R = TypeVar("R", bound="Request")
S = TypeVar("S")
T = TypeVar("T")

Texts = Sequence[str]  # a lone string counts as one text
Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
Target = str | os.PathLike[str] | None

REQUIRED: Any = MISSING
NAMES_SHOWN = 40


@dataclass(frozen=True)
class Option:
    name: str
    type: Any  # the field's, less None
    default: Any
    help: str
    flag: str  # on the command line; without dashes, it is an argument
    metavar: str | None = None
    choices: Collection[str] = ()
    least: float | None = None
    most: float | None = None
    repeated: bool = False  # its flag takes one value each time, so that arguments may follow
    alone: int | None = None  # what its flag means when no value follows
    local: bool = False  # HTTP does not take it, as it does not take files

    def checked(self, value: Any) -> Any:
        """Return the value in the form that features read."""
        if self.type == Texts:
            return tuple(as_texts(() if value is None else value))
        if self.type == Paths:
            return as_paths(value)
        if value is None:
            return None
        if self.type in (int, float):
            self._check_number(value)
        elif self.type is str:
            _as_text(value)
            if self.choices:
                check_known(self.name, value, self.choices)
        return value

    def _check_number(self, value: Any) -> None:
        if not issubclass(type(value), Integral if self.type is int else Real):
            raise InputError(f"{self.flag} is {value!r}. Give a {'whole ' * (self.type is int)}number.")
        if self.least is not None and not self.least <= value <= (self.most or math.inf):
            upper = "or more" if self.most is None else f"to {self.most}"
            raise InputError(f"{self.flag} is {value}. Give {self.least} {upper}.")


def option(default: Any, help: str, **details: Any) -> Any:
    """Declare a field of a request. `details` are fields of `Option`."""
    return field(default=default, metadata={"help": help, **details})


@cache
def options_of(request: type) -> list[Option]:
    """Return the declared fields, in the order of the signature. Other fields are for Python alone."""
    declared = {it.name: it for it in fields(request) if it.metadata}
    ordered = (declared[name] for name in inspect.signature(request).parameters if name in declared)
    return [
        Option(it.name, _without_none(it.type), it.default, **{"flag": f"--{it.name.replace('_', '-')}", **it.metadata})
        for it in ordered
    ]


def _without_none(annotation: Any) -> Any:
    members = get_args(annotation)
    return members[0] if type(None) in members and annotation != Target else annotation


@dataclass(frozen=True)
class Request:
    def __post_init__(self) -> None:
        for it in options_of(cast(type, type(self))):
            object.__setattr__(self, it.name, it.checked(getattr(self, it.name)))

    def part(self, base: type[R]) -> R:
        """Return just the fields that come from one of this request's bases."""
        return base(**{it.name: getattr(self, it.name) for it in fields(base)})


@dataclass(frozen=True, kw_only=True)
class ReadsFiles(Request):
    options: ReadOptions = option(None, "for files that do not speak for themselves", local=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "options", self.options or ReadOptions())

    def refuse_for_files(self, names: Iterable[str], typed: str) -> None:
        """Call it when nothing is typed: the options in `names` describe only what is."""
        for name in names:
            if getattr(self, name):
                raise InputError(f"--{name} is for typed {typed}. For files, name a column with --column {name}=NAME.")


@dataclass(frozen=True, kw_only=True)
class Sharded(ReadsFiles):
    scheduler: str | None = option(
        None, "a Dask cluster to do the bulk work (docs/cluster.md)", metavar="ADDRESS", local=True
    )


@dataclass(frozen=True, kw_only=True)
class Exports(ReadsFiles):
    out: Target = option(None, "export to .xlsx, .csv, .json, .jsonl or .parquet", local=True)

    def target(self, *inputs: Paths) -> Path | None:
        """Refuse, before the long work, a file that cannot be written or that is one of the `inputs`."""
        if self.out is None:
            return None
        from warehouse.export import check_export_path

        target = Path(self.out).expanduser()
        check_export_path(target, [path for paths in inputs for path in as_paths(paths)])
        return target


def takes(request: Callable[P, R]) -> Callable[[Callable[[S, R], T]], Callable[Concatenate[S, P], T]]:
    """Let a method that needs a request be called with the request's fields as its own arguments."""

    def decorate(method: Callable[[S, R], T]) -> Callable[Concatenate[S, P], T]:
        @wraps(method)
        def verb(self: S, /, *arguments: P.args, **named: P.kwargs) -> T:
            return method(self, request(*arguments, **named))

        own = inspect.signature(method)
        parameters = [own.parameters["self"], *inspect.signature(request).parameters.values()]
        vars(verb)["__signature__"] = own.replace(parameters=parameters)
        return verb

    return decorate


def check_known(name: str, value: str | None, known: Collection[str]) -> None:
    if value is None or value in known:
        return
    if not known:
        raise InputError(f"There is no {name} {value!r}: the writer learned none. Leave --{name} out.")
    more = f" and {len(known) - NAMES_SHOWN} more (see `kgcopy controls`)" if len(known) > NAMES_SHOWN else ""
    raise InputError(f"There is no {name} {value!r}. Choose from {', '.join(list(known)[:NAMES_SHOWN])}{more}.")


def as_paths(paths: Paths) -> list[Path]:
    return [Path(path).expanduser() for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


def as_texts(texts: Iterable[str]) -> list[str]:
    is_several = isinstance(texts, Iterable) and not isinstance(texts, str | bytes)
    return list(map(_as_text, texts if is_several else [texts]))


def _as_text(text: object) -> str:
    if not isinstance(text, str):
        raise InputError(f"{text!r:.40} is not text. Give a string, or leave it out.")
    return check_text(text)
