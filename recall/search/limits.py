"""The limits that a tag puts on its products: a price, things that it rules out, and the year."""

import re
from datetime import date, timedelta

from warehouse.resources import shipped_toml

ANIMALS = "猴鸡狗猪鼠牛虎兔龙蛇马羊"  # by the year's remainder of twelve
NEW_YEAR_SALES = timedelta(days=61)  # shops sell the coming year's goods from November on
ABOUT = 0.25  # of the price, on either side

_NO_ANIMALS = "[牛羊猪]皮|羊[毛绒]|牛[仔筋角奶]|兔[毛绒]|尼龙|马[甲克海丁面卡]|鼠标|虎眼|鸡[翅血心]"
_DIGITS = dict(zip("零一二三四五六七八九两", [*range(10), 2], strict=True))
_UNITS = {"十": 10, "百": 100, "千": 1000, "k": 1000, "万": 10_000, "w": 10_000}
_AMOUNT = r"\d+(?:\.\d+)?[百千万kw]?|[一二三四五六七八九两十百千万][零一二三四五六七八九两十百千万]*"
_MONEY = "元(?![旦宵宝素气])|块钱?|rmb"
_PRICE = re.compile(
    rf"(?P<about>预算|价格|价位|售价|单价)?在?(?:(?P<under>不超过|不高于|不到|低于|少于|最多|<=?|≤)|(?P<over>不低于|超过|高于|至少|>=?|≥))?"
    rf"(?P<sign>[¥$])?(?<![a-z\d.])(?P<amount>{_AMOUNT})(?:(?:{_MONEY})?(?:-|~|到|至)¥?(?P<upper>{_AMOUNT}))?(?P<money>{_MONEY})?"
    r"(?:(?P<within>[以之]内|以下|封顶|内(?![衣裤搭饰存]))|(?P<above>[以往]上|起(?!泡))|(?P<around>左右|上下|[价档]位?|级)|之间|包邮)?"
)


def take_price(text: str) -> tuple[str, float | None, float | None]:
    """Return a normalised tag without its price, and the least and the most that it allows."""
    low = high = None
    for found in reversed(list(_PRICE.finditer(text))):
        amount, after = _number(found["amount"]), text[found.end() :]
        is_bounded = found["within"] or found["above"] or found["around"]
        is_money = (
            found["sign"]
            or found["about"]
            or found["money"] in ("元", "块钱", "rmb")
            or (found["money"] and (is_bounded or found["upper"]))
        )
        is_compared = (found["under"] or found["over"]) and not re.match(r"[^的\s]", after)
        if not (is_money or is_compared or (amount >= 10 and (found["within"] or found["above"]))):
            continue
        if found["amount"] in "一二三" and not is_bounded:  # 二次元 aside, 三元 and 一元 start names
            continue
        if found["upper"]:
            low, high = sorted([amount, _number(found["upper"])])
        elif found["over"] or found["above"]:
            low = amount
        elif found["around"]:
            low, high = amount * (1 - ABOUT), amount * (1 + ABOUT)
        elif found["under"] or found["within"] or found["about"] or found["amount"][0].isdigit():
            high = amount
        else:  # 百元 and 千元机 name a class of prices
            high = 2 * amount
        text = f"{text[: found.start()]} {after}"
    return text, low, high


def _number(text: str) -> float:
    if text[0].isdigit():
        return float(text.rstrip("百千万kw")) * _UNITS.get(text[-1], 1)
    total, digit, unit = 0, 0, 10
    for character in text:
        if character == "万":
            total, digit, unit = (total + digit or 1) * 10_000, 0, 10_000
        elif character in _UNITS:
            total, digit, unit = total + (digit or 1) * _UNITS[character], 0, _UNITS[character]
        else:
            digit, unit = _DIGITS[character], 10 if character == "零" else unit
    return total + digit * unit // 10  # 一百五 is 150


def zodiac_year(text: str, today: date) -> str | None:
    """Return the animal that a tag names, or the year's if the tag is about the zodiac and names none."""
    if named := re.search(f"([{ANIMALS}])年|(?:(?<![金专])属|生肖)([{ANIMALS}])", text):
        return named[1] or named[2]
    is_dated = any(word in text for word in shipped_toml(__package__, "words.toml")["zodiac"].split())
    return ANIMALS[selling_year(today) % 12] if is_dated else None


def selling_year(today: date) -> int:
    return (today + NEW_YEAR_SALES).year


def is_of_another_year(title: str, animal: str) -> bool:
    """Whether a title is dated to another animal's year, or names another animal and not this one or all twelve."""
    years = [ANIMALS[int(year) % 12] for year in re.findall(r"(?<![\da-z])20[0-4]\d(?!\d|m|g)", title)]
    if years and f"{animal}年" not in title:
        return animal not in years
    named = set(re.sub(_NO_ANIMALS, "", title)).intersection(ANIMALS)
    return bool(named) and animal not in named and not re.search("十二|12生肖", title)
