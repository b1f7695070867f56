"""Ways to find the title words behind a tag: by the writer's attention, by co-occurrence, or by taking them all."""

from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from kgcopy.pipeline.tag_stages import attention_runs
from tagging.mining.mentions import find_mentions
from tagging.tag2tag import is_keyword
from tagging.vectors.contexts import Contexts, clause_spans
from warehouse.store.stages import load_table


def _hardest(weights: np.ndarray) -> np.ndarray:
    return np.arange(len(weights)) == weights.argmax()


# Each turns a copy's attention, (copy words, title words), into weights of the title's words.
DESIGNS: dict[str, Callable[[np.ndarray, slice, slice], np.ndarray]] = {
    "hard attention of the word": lambda attention, word, _: _hardest(attention[word].sum(axis=0)),
    "hard attention of its clause": lambda attention, _, clause: _hardest(attention[clause].sum(axis=0)),
    "soft attention of its clause": lambda attention, _, clause: attention[clause].mean(axis=0),
    "its clause's less its copy's": lambda attention, _, clause: np.maximum(
        attention[clause].mean(axis=0) - attention.mean(axis=0), 0
    ),
}


def lifts(counts: sparse.csr_array) -> sparse.csr_array:
    """Weigh each word by its count, and by how much oftener it goes with this tag than with any (positive PMI)."""
    weights = counts.tocoo()
    expected = counts.sum(axis=1)[weights.row] * counts.sum(axis=0)[weights.col] / counts.sum()
    weights.data = weights.data * np.maximum(np.log(weights.data / (expected + 0.1)), 0)
    return weights.tocsr()


def title_weights(stages: Mapping[str, Path], tags: list[str], contexts: Contexts) -> dict[str, sparse.csr_array]:
    """Return (tags, vocabulary) for each way."""
    runs = [run for name, run in attention_runs(stages).items() if name != "generated"]
    read = pa.concat_tables(load_table(run, "copies", ["title_words", "words", "attention"]) for run in runs)
    mentions, titles = find_mentions(read["words"], tags), read["title_words"].combine_chunks()
    start, _, low, high = clause_spans(read["words"], mentions)
    column = pc.index_in(titles.flatten(), contexts.vocabulary).fill_null(0).to_numpy()
    eligible, edges, rows = (
        is_keyword(titles.flatten()),
        titles.offsets.to_numpy(),
        {it: at for at, it in enumerate(tags)},
    )
    weights, places = {name: [] for name in DESIGNS}, []
    for it, before, after in zip(mentions.to_pylist(), start - low, high - start, strict=True):
        title = slice(*edges[it["row"] : it["row"] + 2])
        if eligible[title].any():
            attention = read["attention"][it["row"]].values.to_numpy().reshape(-1, title.stop - title.start)
            spans = slice(it["start"], it["end"]), slice(it["start"] - before, it["start"] + after)
            places += [(rows[it["tag"]], word) for word in column[title]]
            for name, design in DESIGNS.items():
                weights[name].append(design(attention * eligible[title], *spans))
    cells, shape = tuple(np.transpose(places)), contexts.titles.shape
    found = {
        name: sparse.csr_array((np.concatenate(parts, dtype=np.float32), cells), shape)
        for name, parts in weights.items()
    }
    return {"the titles' mean": contexts.titles, "co-occurrence": lifts(contexts.titles)} | found
