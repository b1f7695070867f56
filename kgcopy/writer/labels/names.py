"""Names in place of the codes that pairs use for aspects and users."""

from collections.abc import Mapping

import pyarrow as pa
import pyarrow.compute as pc

from warehouse.errors import InputError


def rename(labels: pa.Array, names: Mapping[str, str]) -> pa.Array:
    places = pc.index_in(labels, pa.array(list(names), pa.string()))
    return pc.coalesce(pa.array(list(names.values()), pa.string()).take(places), labels)


def check_codes(attribute: str, labels: pa.Array, names: Mapping[str, str]) -> None:
    codes = sorted(pc.unique(labels).drop_null().to_pylist())
    if unknown := [code for code in names if code not in codes]:
        have = f"Their codes are {', '.join(codes[:30])}." if codes else f"Give pairs that have a {attribute} column."
        raise InputError(f"No pair has the {attribute} {unknown[0]!r}, so it cannot be named. {have}")
