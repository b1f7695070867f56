"""Checking rows in batches, and exporting what is found."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from kgcopy.checking.request import MOST_CHARACTERS, Checked
from kgcopy.checking.rows import Row
from kgcopy.guard.evidence import Evidence
from kgcopy.guard.findings import Finding
from kgcopy.guard.guard import Guard
from kgcopy.runtime.listing import numbered_batches

if TYPE_CHECKING:
    import pyarrow as pa


def check_rows(rows: Iterable[Row], guard: Guard) -> Iterator[Checked]:
    for batch in numbered_batches(rows, "Checking"):
        records = list(dict.fromkeys(record for _, (_, _, record) in batch))
        evidence = dict(zip(records, guard.evidence(records), strict=True))
        for number, (id_, copy, record) in batch:
            findings, repaired = _judged(copy, evidence[record], guard)
            yield Checked(id_ or str(number), record.title, copy, not findings, findings, repaired)


def _judged(copy: str, evidence: Evidence, guard: Guard) -> tuple[list[Finding], str | None]:
    if not copy.strip():
        return [Finding("", "length", "There is no copy", 0, 0)], None
    if len(copy) > MOST_CHARACTERS:
        reason = f"The copy has {len(copy):,} characters, and was not checked. Split it in parts of {MOST_CHARACTERS:,}"
        return [Finding("", "length", reason, 0, 0)], None
    findings = guard.check(copy, evidence)
    return findings, guard.repair(copy, evidence, findings) if findings else None


def as_table(results: list[Checked], is_flat: bool) -> "pa.Table":
    """Return one row a copy. In a spreadsheet the findings are lines of text."""
    import pyarrow as pa

    finding = pa.struct(
        [(name, pa.int64() if kind is int else pa.string()) for name, kind in Finding.__annotations__.items()]
    )
    types = {"ok": pa.bool_(), "findings": pa.string() if is_flat else pa.list_(finding)}
    schema = pa.schema([(name, types.get(name, pa.string())) for name in Checked.__annotations__])
    rows = [vars(it) | {"findings": list(map(vars, it.findings))} for it in results]
    for row in rows if is_flat else ():
        row["findings"] = "\n".join("[{rule}] {reason}".format_map(finding) for finding in row["findings"])
    return pa.Table.from_pylist(rows, schema)
