"""Checking rows in batches, and exporting what is found."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from kgcopy.checking.request import MOST_CHARACTERS, Checked
from kgcopy.checking.rows import Row
from kgcopy.guard.evidence import Evidence
from kgcopy.guard.findings import Finding
from kgcopy.guard.guard import Guard
from warehouse.progress import progress

ROWS_AT_ONCE = 1_000


def check_rows(rows: Iterable[Row], guard: Guard) -> Iterator[Checked]:
    numbered = enumerate(rows, 1)
    with progress("Checking") as bar:
        while batch := list(islice(numbered, ROWS_AT_ONCE)):
            records = list(dict.fromkeys(record for _, (_, _, record) in batch))
            evidence = dict(zip(records, guard.evidence(records), strict=True))
            for number, (id_, copy, record) in batch:
                findings, repaired = _judged(copy, evidence[record], guard)
                yield Checked(id_ or str(number), record.title, copy, not findings, findings, repaired)
            bar.update(len(batch))


def _judged(copy: str, evidence: Evidence, guard: Guard) -> tuple[list[Finding], str | None]:
    if not copy.strip():
        return [Finding("", "length", "There is no copy", 0, 0)], None
    if len(copy) > MOST_CHARACTERS:
        reason = f"The copy has {len(copy):,} characters, and was not checked. Split it in parts of {MOST_CHARACTERS:,}"
        return [Finding("", "length", reason, 0, 0)], None
    findings = guard.check(copy, evidence)
    return findings, guard.repair(copy, evidence, findings) if findings else None


def exported(results: Iterable[Checked], path: Path) -> Iterator[Checked]:
    """Write one row a copy, and return the results. In a spreadsheet the findings are lines of text."""
    import pyarrow as pa

    from warehouse.export import export_table

    held = list(results)
    is_flat = path.suffix.lower() in (".csv", ".xlsx")
    finding = pa.struct(
        [(name, pa.int64() if kind is int else pa.string()) for name, kind in Finding.__annotations__.items()]
    )
    types = {"ok": pa.bool_(), "findings": pa.string() if is_flat else pa.list_(finding)}
    schema = pa.schema([(name, types.get(name, pa.string())) for name in Checked.__annotations__])
    rows = [vars(it) | {"findings": list(map(vars, it.findings))} for it in held]
    for row in rows if is_flat else ():
        row["findings"] = "\n".join("[{rule}] {reason}".format_map(finding) for finding in row["findings"])
    export_table(pa.Table.from_pylist(rows, schema), path)
    return iter(held)
