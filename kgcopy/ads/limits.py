"""The length of an ad's parts, as search platforms count it."""

from unicodedata import east_asian_width

TITLE_UNITS, BODY_UNITS = 30, 90  # of a responsive search ad at Google and Microsoft


def units(text: str) -> int:
    """A Chinese character or mark is two units. So are those, such as ℃, that are wide only in Chinese text."""
    wide = ("W", "F") if all(east_asian_width(each) != "W" for each in text) else ("W", "F", "A")
    return sum(1 + (east_asian_width(each) in wide) for each in text)
