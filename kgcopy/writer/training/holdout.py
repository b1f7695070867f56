"""The pairs that training keeps back to measure itself by."""

import zlib

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

VALIDATION_SHARE = 0.03
VALIDATION_PAIRS = 500
LEAST_VALIDATION_PAIRS = 10  # fewer say nothing about when to stop


def split_by_title(pairs: pa.Table) -> tuple[pa.Table, pa.Table]:
    """Return training and validation pairs. A title's hash decides, so more pairs move no title into validation."""
    hashes = np.array([zlib.crc32(title.encode()) for title in pc.binary_join(pairs["title_words"], "").to_pylist()])
    held = hashes < 2**32 * min(VALIDATION_SHARE, VALIDATION_PAIRS / len(pairs))
    if not LEAST_VALIDATION_PAIRS <= held.sum() <= len(pairs) / 2:
        held[:] = False
    return pairs.filter(~held), pairs.filter(held)
