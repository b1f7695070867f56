from warehouse.resources import shipped_toml
from warehouse.store.changes import CHANGE_STAGES
from warehouse.store.stages import make_stage

INPUTS = {"pairs", "catalog", "knowledge", "demand", "config"}  # named by their content


def test_a_stage_whose_version_has_risen_is_made_again(tmp_path, monkeypatch):
    def make(text):
        return (make_stage(tmp_path, "titles", lambda folder: (folder / "made").write_text(text)) / "made").read_text()

    assert (make("old"), make("new")) == ("old", "old")
    monkeypatch.setitem(shipped_toml("warehouse.store", "stage_versions.toml"), "titles", 1_000)
    assert make("new") == "new"


def test_every_stage_of_a_build_has_a_version(built):
    names = {folder.name.rpartition("-")[0] for folder in built.current.stages.values()}
    assert not names - {*shipped_toml("warehouse.store", "stage_versions.toml"), *INPUTS, *CHANGE_STAGES}
