"""What the jobs are asked."""

from dataclasses import KW_ONLY, dataclass

from kgcopy.pipeline.config import BuildConfig
from kgcopy.runtime.options import Paths, Request, Sharded, option


@dataclass(frozen=True)
class Files(Sharded):
    pairs: Paths = option((), "titles with expert copy")
    catalog: Paths = option((), "the products to fill shelves with")
    knowledge: Paths = option((), "encyclopedia dumps, or tables of names and descriptions")
    demand: Paths = option((), "search-term reports, reviews and social notes")
    _: KW_ONLY
    force: bool = option(False, "allow removing over half of an input, or overwriting products with other goods")


@dataclass(frozen=True)
class BuildRequest(Files):
    _: KW_ONLY
    config: BuildConfig | None = None


@dataclass(frozen=True)
class RefreshRequest(Files):
    _: KW_ONLY
    replace: bool = option(False, "the files become the whole of their input")


@dataclass(frozen=True)
class RetrainRequest(Request):
    scheduler: str | None = option(None, "a Dask cluster to index the catalog", metavar="ADDRESS", local=True)
