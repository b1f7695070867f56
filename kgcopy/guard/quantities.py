"""Numbers in copy, compared with the record's by value: 两万毫安 is 20000mAh, and 1.5L is 1500ml."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from kgcopy.guard.wording import clause_at, follows, listed, pattern, precedes, words

LOOSELY = 1.5  # how far a figure given as "under" or "over" may be from the true one

_DIGITS = dict(zip("零一二两三四五六七八九", (0, 1, 2, 2, 3, 4, 5, 6, 7, 8, 9), strict=True))
_POWERS = {"十": 10, "百": 100, "千": 1_000, "万": 10_000, "亿": 100_000_000}
_ARABIC = r"\d{1,12}(?:,\d{3}(?!\d))*(?:\.\d{1,6})?(?:[万亿]|千(?![克瓦米卡帕]))?"
_DIGIT = "[一二两三四五六七八九]"
_CHINESE = rf"半|(?:{_DIGIT}|十{_DIGIT}?)(?:(?:[十百万亿]|千(?![克瓦米卡帕]))零?{_DIGIT}?){{0,4}}"


class Quantity(NamedTuple):
    start: int
    end: int
    number: float
    unit: str  # or empty
    is_spelt_out: bool = False
    upto: float | None = None  # where it starts a range

    @property
    def measure(self) -> str | None:
        return _units().get(self.unit, (None, 1))[0]

    @property
    def size(self) -> float:
        return self.number * _units().get(self.unit, (None, 1))[1]

    def is_like(self, other: "Quantity") -> bool:
        return (self.measure or self.unit[-1:]) == (other.measure or other.unit[-1:])


def find_quantities(text: str) -> list[Quantity]:
    """Return the numbers of a normalised text. Those of a model's name, as in ipx7, are left out."""
    return [quantity for found in _pattern().finditer(text) for quantity in _quantities(found)]


def _quantities(found: re.Match[str]) -> Iterator[Quantity]:
    if found["percent"]:
        yield Quantity(*found.span(), _spelt_value(found["percent"]), "%", is_spelt_out=True)
    elif found["tenths"]:
        percent = 10 * _DIGITS[found["tenths"][0]] + _DIGITS.get(found["tenths"][2:], 0)  # 九成五 is 95%
        yield Quantity(*found.span(), percent, "%", is_spelt_out=True)
    elif found["spelt"]:
        fraction = 0.5 if found["rest"] == "半" else _DIGITS.get(found["rest"], 0) / 10  # 两斤半, 一米二
        yield Quantity(*found.span(), _spelt_value(found["spelt"]) + fraction, found["spelt_unit"], is_spelt_out=True)
    elif found["numbers"]:
        numbers = [_value(number) for number in re.findall(_ARABIC, found["numbers"])]  # 120*60cm, 3-6岁
        is_range = len(numbers) == 2 and re.search("[-~至到]", found["numbers"])
        for number in numbers:
            yield Quantity(*found.span(), number, found["unit"] or "", upto=numbers[1] if is_range else None)


def _value(number: str) -> float:
    return float(number.rstrip("千万亿").replace(",", "")) * _POWERS.get(number[-1], 1)


def _spelt_value(number: str) -> float:
    if number == "半":
        return 0.5
    if "点" in number:
        whole, _, decimals = number.partition("点")
        return _spelt_value(whole) + float("0." + "".join(str(_DIGITS[digit]) for digit in decimals))
    total = digit = 0
    for character in number:
        if character in _DIGITS:
            digit = _DIGITS[character]
        elif character in "万亿":
            total, digit = (total + digit) * _POWERS[character], 0
        else:
            total, digit = total + (digit or 1) * _POWERS[character], 0
    return total + digit * (_POWERS.get(number[-2:-1], 10) // 10)  # 一万二 is 12,000


def is_stated(quantity: Quantity, text: str, stated: Sequence[Quantity], record: str) -> bool:
    """Tell whether a record with the `stated` numbers has this one, in any unit or as the total of a pack."""
    label = _label(quantity, text)
    namesakes = (
        [known for known in stated if known.is_like(quantity) and _label(known, record) == label] if label else []
    )
    counts = {1, *(known.number for known in stated if not known.measure)}
    for known in namesakes or stated:  # 宽120cm is not borne out by 长120cm 宽60cm
        if quantity.measure and quantity.measure == known.measure:
            if quantity.size == known.size or (known.size and round(quantity.size / known.size, 6) in counts):
                return True
            if known.size and _is_rounded(quantity, text, known.size):
                return True
        elif quantity.number == known.number and _may_be_one_unit(quantity, known):
            return True
        if (
            known.upto
            and known.is_like(quantity)
            and known.size <= quantity.size <= known._replace(number=known.upto).size
        ):
            return True
    return False


def _is_rounded(quantity: Quantity, text: str, size: float) -> bool:
    """一个月 is 30 days, and 260g is 两百多克 and 不到三百克."""
    ratio = quantity.size / size
    if precedes("quantities.around.nearly", text, quantity.start):
        return 1 <= ratio <= LOOSELY
    if re.search("[多余]", text[quantity.start : quantity.end + 1]):
        return 1 / LOOSELY <= ratio <= 1
    return quantity.measure == "time" and abs(ratio - 1) < 0.02


def _label(quantity: Quantity, text: str) -> str | None:
    found = pattern("quantities.around.label", r"\Z").search(text, max(0, quantity.start - 8), quantity.start)
    return found and found[1]


def _may_be_one_unit(one: Quantity, other: Quantity) -> bool:
    """256g is 256gb, and 6块 is 6个; 12% is not 12cm."""
    if one.measure or other.measure or "%" in (one.unit, other.unit):
        return one.unit.startswith(other.unit) or other.unit.startswith(one.unit)
    return (
        one.unit == other.unit or not {one.unit, other.unit} <= words("quantities.features") or one.unit in "档挡级段速"
    )


def describes_product(quantity: Quantity, text: str, stated: Sequence[Quantity]) -> bool:
    """Tell a claim (续航30小时, 四层加厚) from a number in the buyer's life (每天10分钟, 跑上三圈)."""
    start, end = quantity.start, quantity.end
    rivals = [known for known in stated if known.is_like(quantity)]
    is_measured = quantity.measure or quantity.unit == "%"
    if precedes("quantities.around.other_before", text, start) and not (rivals and is_measured):
        return False
    if quantity.unit == "年" and quantity.number > 1_000:
        return bool(rivals)
    if quantity.measure == "time":
        is_vague = quantity.is_spelt_out and quantity.number == 1 and not rivals
        clause = clause_at(text, start, end)
        is_rival = rivals and quantity.number != 1 and not pattern("quantities.around.daily_life").search(clause)
        return bool(is_rival or (not is_vague and pattern("quantities.around.lasting").search(clause)))
    if follows("quantities.around.other_after", text, end) and (quantity.measure or not (rivals and quantity.unit)):
        return False
    if quantity.is_spelt_out and quantity.number <= 1:
        return bool(quantity.measure and rivals) and quantity.unit != "度"
    if quantity.unit in words("quantities.pieces"):
        if precedes("quantities.around.usage", text, start):
            return False
        is_packed = precedes("quantities.around.packing", text, start) or follows(
            "quantities.around.packing", text, end
        )
        if not rivals:  # 十六根伞骨 against 8骨, 上千颗 against 颗粒数:200
            rivals = [known for known in stated if not known.measure and known.unit != "%" and quantity.number > 5]
        is_more = rivals and quantity.number > max(rival.number for rival in rivals)
        return bool(is_packed or is_more) or not quantity.is_spelt_out
    if quantity.is_spelt_out:
        return bool(rivals) or quantity.unit not in "色号星代平转门段股位"
    return f"{quantity.number:g}" not in words("quantities.around.well_known") or bool(quantity.unit.strip("度°"))


@cache
def _units() -> dict[str, tuple[str, float]]:
    return {
        unit: (measure, size)
        for measure, units in listed("quantities.measures").items()
        for unit, size in units.items()
    }


@cache
def _pattern() -> re.Pattern[str]:
    units = sorted([*_units(), *words("quantities.features"), *words("quantities.pieces")], key=len, reverse=True)
    unit = "|".join(re.escape(unit) + "(?![a-wyz])" * unit[-1].isalpha() * unit.isascii() for unit in units)
    chinese_unit = "|".join(unit for unit in units if not unit.isascii())
    return re.compile(
        rf"(?=[\da-z百半一二两三四五六七八九十])(?:(?!x\d)[a-z]+[\d.]*"  # a name is passed over
        rf"|百分之(?P<percent>{_CHINESE})"
        rf"|(?P<tenths>[三四五六七八九]成{_DIGIT}?)(?![熟饱新干满热])"
        rf"|(?P<numbers>{_ARABIC}(?:[-~*x×至到]{_ARABIC}){{0,3}})(?: ?[多余+]?(?P<unit>{unit}|[a-z]+))?"
        rf"|(?<![一二两三四五六七八九几数])(?P<spelt>{_CHINESE}(?:点[零一二三四五六七八九]+)?)[多余]?"
        rf"(?P<spelt_unit>{chinese_unit})(?P<rest>(?<=[米斤升年天匹])半|(?<=[米升度斤]){_DIGIT}(?![十百千]))?)"
    )
