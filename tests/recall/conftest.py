import pyarrow as pa
import pytest

from kgcopy import BuildConfig, Workspace
from kgcopy.runtime.models import SAMPLE
from knowledge.glossary import load_glossary
from knowledge.linking.linker import Linker
from knowledge.linking.titles import LinkedTitles
from knowledge.products.record import Record
from knowledge.text.segmenter import Segmenter
from warehouse.inputs import PRODUCTS


@pytest.fixture(scope="session")
def read_products():
    """A function from titles, and other columns by name, to products and their linked titles."""
    glossary = load_glossary()
    segmenter = Segmenter(glossary["name"].to_pylist())
    linker = Linker(glossary, segmenter)

    def read(titles, **columns):
        blank = {name: [None] * len(titles) for name in PRODUCTS.names}
        products = pa.table(blank | {"title": titles, "on_sale": [True] * len(titles)} | columns, schema=PRODUCTS)
        return products, LinkedTitles.read(map(Record.of, products.to_pylist()), segmenter, linker)

    return read


@pytest.fixture(scope="module")
def few_lists():
    """Have a search skip most lists of a test's catalog, as it does those of a large one."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("recall.index.neighbours.LEAST_SCANNED", 0)
        yield


@pytest.fixture(scope="session")
def tuned(tmp_path_factory):
    """The sample's catalog with fully tuned vectors, which those of `built` are not. Tests must not change it."""
    workspace = Workspace(tmp_path_factory.mktemp("tuned") / "workspace")
    workspace.build(catalog=SAMPLE / "catalog.csv", config=BuildConfig(shelved_tags=5))
    return workspace
