"""Finding lists by the words that an operator types."""

from collections.abc import Mapping

from kgcopy.rankings.stored import StoredList
from knowledge.linking.names import name_key
from knowledge.products.wording import pattern
from knowledge.text.denial import find_denials, is_denied


def find_lists(lists: Mapping[str, StoredList], typed: list[str]) -> list[str]:
    """Return the titles that have all the words or, if none has, the nearest that say only part of them.

    显瘦法式碎花裙 finds 法式碎花连衣裙, but 男士手表 never finds 女士手表.
    """
    words = [name_key(word) for text in typed for word in text.split()]
    if not words:
        return list(lists)
    found, wider = [], {}
    for title, listed in lists.items():
        own = [listed.product_type, *listed.keywords]
        spelt = [_spelt_out(word, listed) for word in words]
        if not (missing := "".join(_missing(word, title, own) for word in spelt)):
            found.append(title)
        elif any(word.endswith(own[0]) for word in spelt) and all(_asks_for(" ".join(spelt), word) for word in own):
            wider[title] = len(missing)
    fewest = min(wider.values(), default=0)
    return found or [title for title, missing in wider.items() if missing == fewest]


def _asks_for(typed: str, word: str) -> bool:
    """不加绒 and 仿真皮 ask for the opposite of what they name."""
    start = typed.find(word)
    is_imitated = pattern("imitation", r"{}\Z").search(typed, 0, max(start, 0))
    return start >= 0 and not (is_imitated or is_denied(find_denials(typed), start))


def _spelt_out(word: str, listed: StoredList) -> str:
    """After a keyword, the end of the type stands for it: 碎花裙 is 碎花连衣裙."""
    name = listed.product_type
    for cut in range(1, len(name)):
        if word.endswith(name[cut:]) and (stem := word.removesuffix(name[cut:])).endswith(tuple(listed.keywords)):
            return stem + name
    return word


def _missing(word: str, title: str, own: list[str]) -> str:
    if word in title:
        return ""
    for known in own:
        word = word.replace(known, "")
    return word
