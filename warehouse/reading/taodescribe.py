"""Read TaoDescribe's layout: line N of NAME.title, NAME.desc, NAME.cond and NAME.fact is one pair."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from warehouse.errors import InputError
from warehouse.reading.blocks import Block
from warehouse.reading.grid import BLOCK_ROWS
from warehouse.reading.options import ReadOptions
from warehouse.reading.streams import open_text, plain_suffix, read_lines, report_damage

logger = logging.getLogger(__name__)

PARTS = {".title": "title", ".desc": "copy", ".cond": "condition", ".fact": "facts"}


def title_file(path: Path) -> Path:
    """Return the `.title` file of the set that `path` belongs to, or `path` itself if it is in none."""
    return _sibling(path, ".title") if plain_suffix(path) in PARTS and path.exists() else path


def aligned_blocks(titles: Path, options: ReadOptions) -> Iterator[Block]:
    paths = {field: _sibling(titles, suffix) for suffix, field in PARTS.items()}
    paths = {field: path for field, path in paths.items() if field in ("title", "copy") or path.exists()}
    logger.info("%s: %s", titles, ", ".join(f"{field} = {path.name}" for field, path in paths.items()))
    first = 1
    with report_damage(titles), ExitStack() as stack:
        streams = {field: read_lines(stack.enter_context(open_text(p, options)), p) for field, p in paths.items()}
        while True:
            lines = {field: list(islice(stream, BLOCK_ROWS)) for field, stream in streams.items()}
            shortest = min(lines, key=lambda field: len(lines[field]))
            size = len(lines[shortest])
            if any(line.strip() for part in lines.values() for line in part[size:]):
                raise InputError(
                    f"{paths[shortest]} ends after {first - 1 + size:,} lines, before the other files of its set. "
                    "They must have one line for each pair."
                )
            if not any(lines.values()):
                return
            cells = {field: _join_characters(pa.array(part[:size], pa.string())) for field, part in lines.items()}
            if "condition" in cells:  # such as `<a> <3>`
                for field, pattern in (("aspect", r"\b(?P<value>[a-z])\b"), ("user", r"\b(?P<value>\d+)\b")):
                    cells[field] = pc.struct_field(pc.extract_regex(cells["condition"], pattern), "value")
            text = pc.binary_join_element_wise(cells["title"], cells["copy"], "\t")
            yield Block(str(titles), pa.array(np.arange(first, first + size)), cells, text, pa.nulls(size, pa.string()))
            first += size


def _sibling(path: Path, suffix: str) -> Path:
    plain = path.with_name(path.name.removesuffix(".gz")).with_suffix(suffix)
    gzipped = plain.with_name(f"{plain.name}.gz")
    return gzipped if gzipped.exists() and not plain.exists() else plain


def _join_characters(lines: pa.Array) -> pa.Array:
    """Undo tokenising in the lines that have a space between all their Chinese characters."""
    lines = pc.utf8_trim_whitespace(lines)
    spaced = pc.and_not(
        pc.match_substring_regex(lines, r"\p{Han} \p{Han}"), pc.match_substring_regex(lines, r"\p{Han}{2}")
    )
    return pc.if_else(spaced, pc.replace_substring(lines, " ", ""), lines)
