"""Proposing tags from the knowledge base, the titles and the copy, by how much each is worth a shelf."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from knowledge.linking.kinds import NEED_KINDS
from knowledge.text.normalizing import normalize
from knowledge.vectors.bags import WordLists
from tagging.mining.mentions import count_texts
from tagging.mining.tags import TAGS, known_labels, shelf_names, unbarred
from warehouse.reading.sifting import with_columns

KIND_APPEAL = {"scene": 1.0, "benefit": 0.9, "audience": 0.85, "style": 0.8}
UNLISTED = 0.75  # for a tag that the knowledge base cannot explain
FEWEST_TITLES = 3  # for a tag that only titles propose


def propose_tags(mined: pa.Table, titles: WordLists, entities: pa.Table, all_copies: int) -> pa.Table:
    """Return `TAGS` with their `titles` and `appeal`, the most appealing first."""
    labels = known_labels(entities)
    needs = entities.filter(pc.field("kind").isin(NEED_KINDS))
    listed = dict(zip(map(normalize, needs["name"].to_pylist()), needs["kind"].to_pylist(), strict=True))
    kinds = shelf_names(listed | labels)
    names = unbarred(sorted(kinds.keys() - set(mined["tag"].to_pylist())), labels)
    known = [{"tag": name, "kind": kinds[name], "chance": 1.0, "copies": 0, "examples": []} for name in names]
    tags = pa.concat_tables([mined.select(TAGS.names), pa.Table.from_pylist(known, TAGS)])

    in_titles, copies = count_texts(titles, tags["tag"].to_pylist()), tags["copies"].to_numpy()
    is_listed = np.array([tag in listed for tag in tags["tag"].to_pylist()])
    appeal = (
        tags["chance"].to_numpy() ** 2
        * np.array([KIND_APPEAL[kind] for kind in tags["kind"].to_pylist()])
        * np.where(is_listed, 1, UNLISTED)
        * (1 + _use(in_titles, len(titles)) + _use(copies, all_copies) / 2)
    )
    tags = with_columns(tags, titles=pa.array(in_titles), appeal=pa.array(appeal))
    tags = tags.filter(is_listed | (copies > 0) | (in_titles >= FEWEST_TITLES))
    return tags.sort_by([("appeal", "descending"), ("tag", "ascending")])


def _use(counts: np.ndarray, total: int) -> np.ndarray:
    """Grows to 1 with the number of texts that use a tag, and falls again as it comes to be said of everything."""
    return np.log1p(counts) * np.log((total + 1) / (counts + 1)) / (np.log(total + 2) / 2) ** 2
