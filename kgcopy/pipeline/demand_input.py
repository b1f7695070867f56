"""Adding searches, reviews and notes to those that are stored, without their personal details."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from kgcopy.replies.patterns import patterns
from knowledge.text.normalizing import normalize
from tagging.clauses import split_clauses
from warehouse.inputs import SEARCH, Sifted
from warehouse.reading.sifting import reject, with_columns

_CONTACT = re.compile(r"1[3-9]\d{9}|\d{15}|\w@\w")  # a search is full of model numbers, which are not personal


def without_personal_details(read: Sifted) -> Sifted:
    """Drop each clause with a name, a number, an address or an account. It is never stored."""
    kinds, texts = read.rows["kind"].to_pylist(), map(normalize, read.rows["text"].to_pylist())
    kept = pa.array(map(_impersonal, kinds, texts), pa.string())
    rows = with_columns(read.rows, text=kept)
    return reject(Sifted(rows, read.rejects), pc.equal(kept, ""), "only personal details", "demand", "text")


def _impersonal(kind: str, text: str) -> str:
    if kind == SEARCH:
        return "" if _CONTACT.search(text) else text
    personal = patterns("withheld")["personal"]
    if not personal.search(text):
        return text
    return "".join(clause for clause in split_clauses(text) if not personal.search(clause))
