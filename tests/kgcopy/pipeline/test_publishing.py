import pytest

from kgcopy import Workspace
from kgcopy.pipeline.publishing import add_stages
from warehouse.store.snapshots import Store
from warehouse.store.stages import keep_input


def add_model(workspace, text):
    store = Store(workspace.folder)

    def make(before):
        return {"model:own": keep_input(store.stages, "own", lambda folder: (folder / "own").write_text(text))}, {}

    return add_stages(store, "own", make)


def test_a_model_of_its_own_files_needs_no_build_and_rolls_back(tmp_path):
    workspace = Workspace(tmp_path / "new")
    assert [add_model(workspace, text)["snapshot"] for text in ("one", "two")] == [1, 2]
    workspace.rollback()
    assert (workspace.current.stages["model:own"] / "own").read_text() == "one"


@pytest.mark.parametrize(
    "command",
    [
        ("recall", "通勤"),
        ("tags",),
        ("link", "裙"),
        ("write", "裙", "--raw"),
        ("sql", "from tags"),
        ("train", "kobe"),
        ("evaluate",),
    ],
)
def test_what_needs_a_build_says_so_beside_such_a_model(tmp_path, cli, command):
    add_model(workspace := Workspace(tmp_path / "new"), "one")
    result = cli(workspace, *command)
    assert result.code == 2 and "Nothing has been built" in result.err


def test_such_a_model_outlives_a_build(workspace, inputs):
    add_model(workspace, "one")
    workspace.build(**inputs)
    assert (workspace.current.stages["model:own"] / "own").read_text() == "one"
