"""What was last published, for the market and for each campaign. It lies outside the snapshots, so no job prunes it."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from kgcopy.market.view import View
from knowledge.linking.names import name_key
from warehouse.errors import InputError
from warehouse.store.atomic import file_version, replacing

PUBLISHED = "curation/published"

Row = dict[str, Any]


@dataclass(frozen=True)
class Edition:
    """Shelves as they stood, with what it takes to say later why they changed."""

    snapshot: int
    top: int
    least: int
    shelves: dict[str, list[Row]]  # by each tag's first name, which no later decision changes
    mined: dict[str, bool]  # whether each tag was rising
    proposals: list[list[str]]
    decisions: list[int | None]  # the numbers of those that stood
    offers: pa.Table = field(compare=False)  # id, price and on_sale of the whole catalog
    date: str | None = None  # null unless it was published
    author: str | None = None
    since: int | None = None
    changes: list[Row] = field(default_factory=list)  # from the edition before

    @classmethod
    def of(cls, view: View, shelves: dict[str, list[Row]], top: int, least: int) -> Self:
        index, mined = view.curator.index, view.current.tags
        return cls(
            *(view.current.snapshot.number, top, least),
            shelves={view.curation.find(tag).names[0]: rows for tag, rows in shelves.items()},
            mined={tag.tag: bool(tag.rising) for tag in mined},
            proposals=[[tag.tag, tag.synonym_of] for tag in mined if tag.synonym_of],
            decisions=list(dict.fromkeys(it.number for it in view.curation.standing)),
            offers=index.products.select(["id", "price"]).append_column("on_sale", pa.array(index.on_sale)),
        )

    def offers_of(self, ids: Sequence[str]) -> dict[str, Row]:
        found = self.offers.filter(pc.is_in(self.offers["id"], pa.array(ids, pa.string())))
        return {offer["id"]: offer for offer in found.to_pylist()}


class Editions:
    """A Parquet file for each: the offers are its rows, and the rest is JSON in its metadata."""

    def __init__(self, workspace: Path) -> None:
        self._folder = workspace / PUBLISHED
        self._read: dict[Path, tuple[tuple[int, ...], Edition]] = {}

    def last(self, campaign: str | None) -> Edition | None:
        if not (version := file_version(path := self._path(campaign))):
            return None
        if self._read.get(path, [None])[0] != version:
            try:
                with path.open("rb") as file:
                    offers = pq.read_table(file)
                self._read[path] = version, Edition(**json.loads(offers.schema.metadata[b"edition"]), offers=offers)
            except (OSError, ValueError, KeyError, TypeError) as error:
                raise InputError(f"{path} is damaged ({error}). Delete it, and publish again.") from None
        return self._read[path][1]

    def save(self, campaign: str | None, edition: Edition) -> None:
        record = {it.name: getattr(edition, it.name) for it in fields(edition) if it.name != "offers"}
        self._folder.mkdir(parents=True, exist_ok=True)
        with replacing(self._path(campaign)) as draft:
            table = edition.offers.replace_schema_metadata({"edition": json.dumps(record, ensure_ascii=False)})
            pq.write_table(table, draft, compression="zstd")

    def _path(self, campaign: str | None) -> Path:
        name = hashlib.sha256(name_key(campaign).encode()).hexdigest()[:16] if campaign else "market"
        return self._folder / f"{name}.parquet"
