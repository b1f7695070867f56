"""Having a language model describe the words that the knowledge base lacks."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgcopy.copywriting.language_model.chat import Chat, NoReplyError
from kgcopy.copywriting.language_model.prompts import as_data, follow_up, prompt
from kgcopy.copywriting.language_model.request import Described
from kgcopy.guard.evidence import Evidence
from kgcopy.guard.guard import Guard
from kgcopy.runtime.models import Folders
from knowledge.entity import SHOPPING_KINDS
from knowledge.linking.names import name_key
from knowledge.linking.titles import LinkedTitles
from knowledge.products.record import Record
from knowledge.products.wording import broader_kinds
from warehouse.export import export_table
from warehouse.progress import progress
from warehouse.store.stages import load_table

WORDS_AT_ONCE, EXAMPLES = 10, 3
LEAST_TITLES = 2
DESCRIPTION_LENGTHS, POINT_LENGTHS = range(6, 201), range(4, 41)
COLUMNS = ("name", "kind", "description", "parent", "points", "example")

Word = tuple[Described, list[str]]  # with titles that have it


def unknown_words(stages: Folders, tags: Sequence[str], top: int) -> list[str]:
    """Return the tags that name no entity, then the most frequent title words that are part of no link."""
    titles = LinkedTitles.load(stages["titles"])
    words, offsets = titles.words.flatten(), titles.words.offsets.to_numpy()
    depth = np.zeros(len(words) + 1, np.int64)
    for edge, step in (("start", 1), ("end", -1)):
        np.add.at(depth, offsets[titles.links["row"].to_numpy()] + titles.links[edge].to_numpy(), step)
    uses = pa.table({"word": words, "row": pc.list_parent_indices(titles.words)}).filter(np.cumsum(depth)[:-1] == 0)
    counts = uses.group_by("word").aggregate([("row", "count_distinct")]).rename_columns(["word", "titles"])
    known = load_table(stages["knowledge"], "entities", ["keys"])["keys"].combine_chunks().flatten()
    is_wanted = pc.match_substring_regex(pc.field("word"), r"^\pL{2,}$") & ~pc.field("word").isin(known)
    counts = counts.filter(is_wanted & (pc.field("titles") >= LEAST_TITLES))
    frequent = counts.sort_by([("titles", "descending"), ("word", "ascending")])["word"][:top].to_pylist()
    is_known = pc.is_in(pa.array(map(name_key, tags), pa.string()), known).to_pylist()
    return [*(tag for tag, has_entity in zip(tags, is_known, strict=True) if not has_entity), *frequent]


def with_examples(words: Sequence[str], stages: Folders) -> Iterator[Word]:
    catalog = load_table(stages["catalog"], "products", ["title"])["title"] if "catalog" in stages else []
    titles = pc.utf8_lower(pa.chunked_array(catalog or [], pa.string()))
    for word in dict.fromkeys(words):
        having = titles.filter(pc.match_substring(titles, word.lower()))
        examples = having[:: max(1, len(having) // EXAMPLES)][:EXAMPLES].to_pylist()
        yield Described(word, len(having), next(iter(examples), None)), examples


def describe(words: Sequence[Word], chat: Chat, guard: Guard) -> list[Described]:
    batches = [words[first : first + WORDS_AT_ONCE] for first in range(0, len(words), WORDS_AT_ONCE)]
    described: list[Described] = []
    with progress("Describing", len(words), "words") as bar:
        for batch in chat.map(lambda batch: _described(batch, chat, guard), batches):
            described += batch
            bar.update(len(batch))
    return described


def export_knowledge(described: Sequence[Described], path: Path) -> None:
    schema = pa.schema([(name, pa.string()) for name in COLUMNS])
    export_table(pa.Table.from_pylist([vars(it) for it in described if not it.reason], schema), path)


def _described(words: Sequence[Word], chat: Chat, guard: Guard) -> list[Described]:
    system = {"role": "system", "content": prompt("describe", "system").format(kinds=" ".join(broader_kinds()))}
    messages = [system, as_data({word.name: examples for word, examples in words})]
    try:
        if (entries := _entries(reply := chat.ask(messages).text)) is None:
            entries = _entries(chat.ask([*messages, *follow_up(reply, prompt("describe", "again"))]).text)
    except NoReplyError as error:
        return [replace(word, reason=str(error)) for word, _ in words]
    if entries is None:
        return [replace(word, reason="the model gave no JSON list") for word, _ in words]
    return [_vetted(word, entries.get(name_key(word.name), {}), guard) for word, _ in words]


def _entries(reply: str) -> dict[str, dict[str, Any]] | None:
    try:
        items = json.loads(reply[reply.index("[") : reply.rindex("]") + 1])
    except (ValueError, RecursionError):
        return None
    return {name_key(str(item.get("name"))): item for item in items if isinstance(item, dict)}


def _vetted(word: Described, entry: dict[str, Any], guard: Guard) -> Described:
    """A selling point is printed as it stands, so it must pass the guard on a record of only its word and sense."""
    kind, description, parent, points = map(entry.get, COLUMNS[1:5])
    if kind not in SHOPPING_KINDS or not isinstance(description, str) or len(description) not in DESCRIPTION_LENGTHS:
        return replace(word, reason="the model does not know it as a shopping word")
    evidence = Evidence(Record(f"{word.name} {description}"))
    points = [point.strip("。 ") for point in points if isinstance(point, str)] if isinstance(points, list) else []
    plain = (point for point in points[:2] if len(point) in POINT_LENGTHS and re.fullmatch("[一-鿿，、]+", point))
    return replace(
        word,
        kind=kind,
        description=" ".join(description.encode(errors="replace").decode().split()),
        parent=parent if kind == "product" and parent in broader_kinds() else None,
        points="|".join(point for point in plain if not guard.check(point, evidence)) or None,
    )
