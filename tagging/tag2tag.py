"""tag2tag: the title keywords that stand behind each tag, by the writer's attention."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from knowledge.ragged import places
from tagging.mining.mentions import find_mentions

ALIGNMENTS = pa.schema([("row", pa.int64()), ("tag", pa.string()), ("keyword", pa.string())])
TAG2TAG = pa.schema(
    [
        *[(name, pa.string()) for name in ("tag", "keyword", "source")],
        ("weight", pa.float64()),
        ("copies", pa.int64()),
    ]
)

KEYWORDS_PER_TAG = 30
CHIEF_KEYWORDS = 8


def is_keyword(words: pa.Array) -> NDArray[np.bool_]:
    """Lone characters, numbers and model codes are no keywords."""
    return pc.match_substring_regex(words, r"\p{Han}.|.\p{Han}|^[a-z]{3,}$").to_numpy(zero_copy_only=False)


def align(titles: pa.ListArray, copies: pa.ListArray, attention: pa.ListArray, tags: Sequence[str]) -> pa.Table:
    """Return `ALIGNMENTS`: for each mention of a tag, the title keyword that its words attended to most.

    `attention` holds each copy's matrix, (copy words, title words), flattened. A tag is never its own keyword: that it
    can be copied from a title says nothing of the titles that lack it.
    """
    words, firsts = titles.flatten(), titles.offsets.to_numpy() - titles.offsets[0].as_py()
    keywords = is_keyword(words)
    spelt = np.array(words.to_pylist(), object)
    weights, starts = attention.values.to_numpy(), attention.offsets.to_numpy()
    found = []
    for mention in find_mentions(copies, tags).to_pylist():
        row, tag = mention["row"], mention["tag"]
        title = slice(firsts[row], firsts[row + 1])
        eligible = keywords[title] & (spelt[title] != tag)
        if eligible.any():
            matrix = weights[starts[row] : starts[row + 1]].reshape(-1, len(eligible))
            position = hard_align(matrix, slice(mention["start"], mention["end"]), eligible)
            found.append({"row": row, "tag": tag, "keyword": spelt[title][position]})
    return pa.Table.from_pylist(found, ALIGNMENTS)


def hard_align(attention: NDArray[np.float32], span: slice, eligible: NDArray[np.bool_]) -> int:
    """Return the position of the title keyword that the words in `span` attended to most."""
    return int(np.argmax(np.where(eligible, attention[span].sum(axis=0), -1)))


def weigh_keywords(alignments: pa.Table, source: str) -> pa.Table:
    """Return `TAG2TAG` by tf-idf, with each tag as a document of its keywords. A tag's weights sum to 1."""
    counts = alignments.group_by(["tag", "keyword"]).aggregate([("row", "count_distinct")])
    counts = counts.sort_by([("tag", "ascending"), ("keyword", "ascending")])
    tag, keyword = (
        pc.dictionary_encode(counts[name].combine_chunks()).indices.to_numpy() for name in ("tag", "keyword")
    )
    copies = counts["row_count_distinct"].to_numpy()
    weight = copies * np.log1p((tag.max(initial=0) + 1) / np.bincount(keyword)[keyword])

    order = np.lexsort((-weight, tag))
    kept = order[places(tag[order]) < KEYWORDS_PER_TAG]
    shares = weight[kept] / np.bincount(tag[kept], weight[kept])[tag[kept]]
    columns = [
        counts["tag"].take(kept),
        counts["keyword"].take(kept),
        pa.repeat(source, len(kept)),
        shares,
        copies[kept],
    ]
    return pa.table(columns, schema=TAG2TAG)


def pooled_keywords(tag2tag: pa.Table) -> pa.Table:
    """Return each `tag`'s `keyword`s over all sources by falling `mass`. A source counts by the copies it drew on."""
    sizes = tag2tag.group_by(["tag", "source"]).aggregate([("copies", "sum")])
    joined = tag2tag.join(sizes, ["tag", "source"]).sort_by("source")
    joined = joined.append_column("mass", pc.multiply(joined["weight"], joined["copies_sum"]))
    pooled = joined.group_by(["tag", "keyword"], use_threads=False).aggregate([("mass", "sum")])
    return pooled.rename_columns({"mass_sum": "mass"}).sort_by([("mass", "descending"), ("keyword", "ascending")])


def strongest_keywords(tag2tag: pa.Table, tags: pa.Array) -> pa.ListArray:
    lists = pooled_keywords(tag2tag).group_by("tag", use_threads=False).aggregate([("keyword", "list")])
    chief = pc.list_slice(lists["keyword_list"].combine_chunks(), 0, CHIEF_KEYWORDS)
    return chief.take(pc.index_in(tags, lists["tag"].combine_chunks())).fill_null([])
