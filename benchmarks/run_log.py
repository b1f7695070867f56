"""A cold query on `copies` after many small requests, each of which is logged as a run."""

import statistics
import time

from benchmarks.arguments import parser, scratch_copy
from benchmarks.build import run
from benchmarks.commands import catalog_titles

QUERIES = ("select count(*) from copies", "select title, copy from copies where copy like '%通勤%'")


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--requests", type=int, default=10_000)
    arguments = options.parse_args()
    workspace, titles = scratch_copy(arguments.workspace, "run_log"), catalog_titles(arguments.data, arguments.requests)
    started = time.perf_counter()
    for title in titles:
        workspace.write(title)
    print(f"{len(titles):,} requests: {1000 * (time.perf_counter() - started) / len(titles):.1f} ms each")
    for query in QUERIES:
        print(f"{query}: {statistics.median(run(workspace.folder, 'sql', query)[0] for _ in range(3)):.2f} s")


if __name__ == "__main__":
    main()
