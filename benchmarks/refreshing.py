"""Whole `kgcopy refresh` commands on large catalogs: seconds and peak memory.

It leaves the largest workspace in benchmarks/work/million.
"""

import json
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from benchmarks.arguments import WORK, parser, scratch_copy
from benchmarks.build import run
from benchmarks.large_catalog import large_catalog
from kgcopy import Workspace
from warehouse.reading.sifting import with_columns

CHANGED = 0.01
STORED = "select tag, rank, id, score, because from shelves order by all"


def change(catalog: pa.Table, spare: pa.Table, random: np.random.Generator) -> tuple[pa.Table, pa.Table]:
    """Return as many changed rows as `spare` has (half retitled, a quarter repriced, a quarter new), and the rest."""
    half, most = len(spare) // 2, len(spare) * 3 // 4
    order = random.permutation(len(catalog))
    retitled = with_columns(catalog.take(order[:half]), title=spare["title"][:half])
    repriced = catalog.take(order[half:most])
    repriced = with_columns(repriced, price=pc.add(repriced["price"], 1))
    return pa.concat_tables([retitled, repriced, spare[most:]]), catalog.take(np.sort(order[most:]))


def refresh(label: str, workspace: Workspace, rows: pa.Table, *options: str) -> float:
    file = WORK / "catalog.csv"
    csv.write_csv(rows, file)
    seconds, peak = run(workspace.folder, "--quiet", "refresh", "--catalog", file, *options)
    file.unlink()
    print(f"{label}: {seconds:.1f} s, {peak:.2f} GB", flush=True)
    return seconds


def recall(workspace: Workspace, query: str) -> list[dict[str, Any]]:
    command = [sys.executable, "-m", "kgcopy", "--workspace", str(workspace.folder), "recall", "--raw", "--json", "--"]
    return list(map(json.loads, subprocess.run([*command, query], capture_output=True, check=True).stdout.splitlines()))


def check_recalled(workspace: Workspace, product: dict[str, str]) -> None:
    started = time.perf_counter()
    if product["id"] not in [match["id"] for match in recall(workspace, product["title"])]:
        raise SystemExit(f"recall does not show {product['id']}")
    print(f"  a cold recall then shows a new product in {time.perf_counter() - started:.1f} s")


def feed_offers(workspace: Workspace, products: pa.Table, random: np.random.Generator) -> None:
    """Reprice every product, and sell out a tenth. A cold `recall` must then show the one and not the other."""
    count = len(products)
    stock = np.where(random.random(count) < 0.1, 0, random.integers(1, 500, count))
    feed = pa.table(
        {"商品ID": products["id"], "价格": np.round(random.lognormal(4.3, 1.2, count) + 1, 2), "库存": stock}
    )
    seconds = refresh(f"prices and stock for {count:,}", workspace, feed)
    started, shown = time.perf_counter(), recall(workspace, "连衣裙")
    seconds += time.perf_counter() - started
    fed = feed.take(pc.index_in(pa.array([match["id"] for match in shown]), feed["商品ID"]))
    if not shown or 0 in fed["库存"].to_pylist() or fed["价格"].to_pylist() != [match["price"] for match in shown]:
        raise SystemExit("recall does not show the feed")
    print(f"  it shows in a cold recall {seconds:.1f} s after the job began")


def disk_bytes(workspace: Workspace) -> dict[str, int]:
    """Return the size of each thing that grows with the catalog."""
    folders: dict[str, Path] = {name: workspace.current.stages[name] for name in ("catalog", "titles", "index")}
    folders["warehouse"] = (workspace.folder / "warehouse.duckdb").resolve().parent
    return {name: sum(path.stat().st_size for path in folder.rglob("*")) for name, folder in folders.items()}


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--products", type=int, default=1_000_000)
    options.add_argument("--compare", action="store_true", help="also index the changed catalog from scratch")
    arguments = options.parse_args()
    count, random = arguments.products, np.random.default_rng(0)
    step = round(count * CHANGED)
    products = large_catalog(arguments.data, count + 2 * step)

    times = []
    for size in (count // 10, count):
        workspace = scratch_copy(arguments.workspace, "million")
        times.append(refresh(f"replace with {size:,}", workspace, products[:size], "--replace", "--force"))
    print(f"  10 times the products take {times[1] / times[0]:.1f} times as long")
    print("  bytes a product:", {name: size // count for name, size in disk_bytes(workspace).items()})

    feed_offers(workspace, products[:count], random)
    refresh(
        "everything back in stock",
        workspace,
        with_columns(products[:count].select(["id", "price"]), stock=pa.repeat(9, count)),
    )

    changed, others = change(products[:count], products[count : count + step], random)
    refresh(f"{step:,} updates and additions", workspace, changed, "--force")  # the new titles are unrelated
    check_recalled(workspace, changed[-1:].to_pylist()[0])
    changed, others = change(pa.concat_tables([others, changed]), products[count + step :], random)
    whole = pa.concat_tables([changed, others])  # every row is on another line than before
    refresh(f"replace with a file in which {step:,} differ", workspace, whole, "--replace", "--force")
    check_recalled(workspace, changed[-1:].to_pylist()[0])

    if arguments.compare:
        afresh = scratch_copy(arguments.workspace, "afresh")
        refresh("the same file from scratch", afresh, whole, "--replace", "--force")
        print("  the stored shelves are", "the same" if afresh.sql(STORED) == workspace.sql(STORED) else "DIFFERENT")


if __name__ == "__main__":
    main()
