"""Which entity names the segmenter should keep whole."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc
from ahocorasick_rs import AhoCorasick

from knowledge.entity import LONGEST_NEED, SHOPPING_KINDS
from knowledge.linking.kinds import NEED_KINDS, is_linkable
from knowledge.text.normalizing import normalize

LONGEST_NAME = 20


def names_to_keep_whole(entities: pa.Table, texts: Sequence[str]) -> set[str]:
    """Return the glossary's words, and those of the user's shopping names that occur in `texts`."""
    length = pc.utf8_length(pc.field("name"))
    is_phrase = pc.field("kind").isin(NEED_KINDS) & (length > LONGEST_NEED)
    is_shopping = pc.field("kind").isin(SHOPPING_KINDS) | pc.match_substring_regex(pc.field("name"), r"\P{Han}")
    named = entities.filter(is_linkable(entities)).filter(
        is_shopping & ~is_phrase & (length > 1) & (length <= LONGEST_NAME)
    )
    builtin = set(named.filter(pc.field("builtin"))["name"].to_pylist())
    finder = AhoCorasick(sorted(set(map(normalize, named.filter(~pc.field("builtin"))["name"].to_pylist())) - {""}))
    return builtin.union(*(finder.find_matches_as_strings(normalize(text), overlapping=True) for text in texts))
