import pyarrow as pa
import pytest

from knowledge.entity import Entity, entity_id, split_sense
from knowledge.glossary import load_glossary
from knowledge.text.segmenter import Segmenter
from warehouse.inputs import ENTITIES


@pytest.fixture(scope="session")
def glossary():
    return load_glossary()


@pytest.fixture(scope="session")
def glossary_segmenter(glossary):
    return Segmenter(glossary["name"].to_pylist())


@pytest.fixture(scope="session")
def make_entities():
    """Build a user's entities from (label, kind, description, *aliases) rows."""

    def entity(label, kind, description, *aliases):
        name, sense = split_sense(label)
        values = (entity_id(name, sense), name, sense, kind, description, list(aliases), False, "mine.csv")
        return Entity(*values)._asdict()

    return lambda *rows: pa.Table.from_pylist([entity(*row) for row in rows], ENTITIES)
