"""The commands for analysts."""

from argparse import Namespace
from pathlib import Path

from kgcopy.cli.arguments import Commands
from kgcopy.cli.output import show
from kgcopy.workspace import Workspace


def add_commands(commands: Commands) -> None:
    sql = commands.add("sql", "run a read-only DuckDB query", _sql)
    sql.add_argument("query")
    sql.add_argument("--out", type=Path, metavar="FILE", help="write .csv, .xlsx, .parquet, .json or .jsonl")


def _sql(workspace: Workspace, arguments: Namespace) -> None:
    from warehouse.export import export_table

    table = workspace.sql(arguments.query)
    if arguments.out:
        export_table(table, arguments.out)
    else:
        show(arguments, table.to_pylist(), table.column_names)
