import pytest

from kgcopy import InputError, Workspace


def cut(folder):
    """Halve the largest file of a stage, and return its name."""
    file = max((path for path in folder.rglob("*") if path.is_file()), key=lambda path: path.stat().st_size)
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    return file.name


def shelf(workspace):
    return [match.id for match in Workspace(workspace.folder).recall("露营", raw=True).matches]


@pytest.mark.parametrize("stages", [["index", "titles", "product_changes"], ["tag_vectors", "mined"]])
def test_a_damaged_stage_is_named_and_a_refresh_makes_it_again(workspace, cli, stages):
    expected, folders = shelf(workspace), dict(workspace.current.stages.items())
    name, *_ = [cut(folders[stage]) for stage in stages]
    failed = cli(Workspace(workspace.folder), "recall", "露营")
    assert (failed.code, f"{name} is damaged" in failed.err) == (2, True)
    report = workspace.refresh()
    assert (set(report["repaired"]), report["retrained"]) == (set(stages) - {"product_changes"}, "mined" in stages)
    assert shelf(workspace) == expected
    assert len(workspace.sql("from products"))


def test_a_damaged_catalog_comes_back_from_its_file(workspace, inputs):
    expected = shelf(workspace)
    cut(workspace.current.stages["catalog"])
    with pytest.raises(InputError, match=r"products\.parquet is damaged.*--replace --catalog"):
        workspace.refresh(catalog=inputs["catalog"])
    assert workspace.refresh(catalog=inputs["catalog"], replace=True)["repaired"] == ["catalog"]
    assert shelf(workspace) == expected


def test_sql_goes_on_without_a_damaged_run(workspace, caplog):
    cut(workspace.current.stages["generated"])
    assert workspace.sql("select distinct kind from copies join runs using (run_id)")["kind"].to_pylist() == ["expert"]
    assert "copies.parquet is damaged" in caplog.text
