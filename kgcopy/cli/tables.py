"""The commands for analysts."""

from argparse import Namespace
from pathlib import Path

from kgcopy.cli.arguments import Commands
from kgcopy.cli.output import note, show, show_table
from kgcopy.workspace import Workspace
from warehouse.plain import distinct_names, rows_of


def add_commands(commands: Commands) -> None:
    sql = commands.add("sql", "run a read-only DuckDB query", _sql)
    sql.add_argument("query", metavar="QUERY", help="such as 'show tables'")
    sql.add_argument("--out", metavar="FILE", help="export to .xlsx, .csv, .json, .jsonl or .parquet")
    commands.add(
        "warehouse", "write warehouse.duckdb anew, with the lists and the latest runs and decisions", _warehouse
    )


def _sql(workspace: Workspace, arguments: Namespace) -> None:
    if arguments.out:
        _export(workspace, arguments.query, Path(arguments.out).expanduser())
        return
    with workspace.stream_sql(arguments.query) as result:
        if arguments.json:
            names = distinct_names(result.schema.names)
            show(arguments, (dict(zip(names, row, strict=True)) for row in rows_of(result)), names)
        elif not show_table(rows_of(result), result.schema.names):
            note("The query gave no rows.")


def _export(workspace: Workspace, query: str, target: Path) -> None:
    from warehouse.export import check_export_path, export_table
    from warehouse.sql.user_files import named_files

    check_export_path(target, named_files(query))
    with workspace.stream_sql(query) as result:
        export_table(result, target)


def _warehouse(workspace: Workspace, arguments: Namespace) -> None:
    show(arguments, [{"file": workspace.write_warehouse()}], ["file"])
