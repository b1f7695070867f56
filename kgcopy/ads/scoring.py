"""Ranking a user's own texts by the click model."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

from kgcopy.ads.clicks import ClickModel
from kgcopy.ads.impressions import MAX_AD_CHARACTERS, click_fields, with_whole_texts
from kgcopy.ads.request import Scored
from warehouse.errors import InputError
from warehouse.reading.options import ReadOptions
from warehouse.reading.table import read_table

AT_ONCE = 10_000
ID_HEADERS = ["创意id", "创意编号", "广告id", "ad id", "creative id", "编号"]


class Text(NamedTuple):
    headline: str
    body: str = ""
    id: str | None = None


def read_texts(paths: Sequence[Path], options: ReadOptions) -> list[Text]:
    """Return a text for each row, blank or not. A file with one column needs no header."""
    known = click_fields()
    fields = replace(
        known,
        names={**known.names, "id": ID_HEADERS},
        required=("headline",),
        sparse=("headline",),
        guess=lambda rows: {"headline": 0} if len(rows[0]) == 1 else {},
    )
    rows = with_whole_texts(read_table(paths, fields, options).rows)
    return [Text(**row) for row in rows.select(Text._fields).to_pylist()]


def score_texts(model: ClickModel, ads: Sequence[Text]) -> list[Scored]:
    """Return a row for each ad, in the order given. One without a headline gets no score."""
    for ad in ads:
        if (longest := max(len(ad.headline), len(ad.body))) > MAX_AD_CHARACTERS:
            raise InputError(
                f"The ad {ad.headline[:20]!r}… has {longest:,} characters. Keep it to {MAX_AD_CHARACTERS:,}."
            )
    worded = [ad for ad in ads if ad.headline]
    scores = np.zeros(len(worded))
    for first in range(0, len(worded), AT_ONCE):
        headlines, bodies, _ = zip(*worded[first : first + AT_ONCE], strict=True)
        scores[first : first + AT_ONCE] = model.score(headlines) + model.score(bodies)
    columns = (rankdata(-scores, "min"), np.exp(scores).round(4), model.rate(scores).round(6))
    found = zip(*(column.tolist() for column in columns), strict=True)
    return [Scored(ad.id, "\n".join(filter(None, ad[:2])), *(next(found) if ad.headline else ())) for ad in ads]
