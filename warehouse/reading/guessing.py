"""Find the columns of a catalog that has no header from what they hold. A column in doubt is left unread."""

import re
from statistics import fmean

from warehouse.reading.columns import holds_values, prose_size
from warehouse.reading.fields import Rows
from warehouse.reading.grid import usual_width

_MOST = 0.9
_TITLE_LEAD = 1.5  # how much more distinct text the title column holds than any other
_PATTERNS = {
    "url": r"(https?:)?//\S+",
    "price": r"[¥￥].*\d.*|.*\d元|[\d,.]+[.,]\d\d?(-[\d.]+)?",
    "id": r"[A-Za-z]{0,3}\d{5,}",
    "shop": r".{2,30}(旗舰店|专营店|专卖店|专区|小店)",
}


def guess_product_columns(rows: Rows) -> dict[str, int]:
    width = usual_width(rows)
    if width == 1:
        return {"title": 0}
    rows = [row for row in rows if len(row) == width]
    if not holds_values(rows[0]):  # it may be a header of unknown names
        return {}
    columns = {at: cells for at in range(width) if (cells := [row[at].strip() for row in rows if row[at].strip()])}
    guessed = {}
    for field, pattern in _PATTERNS.items():
        matching = [
            at for at, cells in columns.items() if fmean(bool(re.fullmatch(pattern, c)) for c in cells) >= _MOST
        ]
        if len(matching) == 1:
            guessed[field] = matching[0]
    if "id" in guessed and not _identifies(rows, guessed["id"]):
        del guessed["id"]
    text = {at: prose_size(cells) for at, cells in columns.items() if at not in guessed.values()}
    best, runner_up, *_ = [*sorted(text.values(), reverse=True), 0, 0]
    if best > _TITLE_LEAD * runner_up:
        guessed["title"] = max(text, key=text.__getitem__)
    return guessed


def _identifies(rows: Rows, at: int) -> bool:
    """Tell ids from category codes and dates, which repeat, and from sales figures, which follow the title."""
    cells = [row[at] for row in rows]
    leads = not any(re.search("[一-鿿]", cell) for cell in rows[0][:at])
    return len(set(cells)) > len(cells) / 2 and (leads or min(map(len, cells)) > 8)
