"""Reading the goods that entities' descriptions list: 常用帐篷、睡袋."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import compress

from knowledge.entity import VAGUE, Entity
from knowledge.linking.kinds import NEED_KINDS
from knowledge.linking.names import name_key
from knowledge.text.denial import find_denials
from knowledge.text.normalizing import normalize
from recall.search.concepts import ATTRIBUTE, GOODS, NEED, Concept

LONGEST_ITEM = 12  # characters
LONGEST_TEACHING = 300  # characters; a longer description is an encyclopedia's
LISTED_SHARE = 0.15  # of a description that is no mere prose, names of goods make up so much
LONGEST_GOODS = 4  # characters of a name that no entry has
FEWEST_ENDINGS = 4  # goods whose names end with a character, for it to tell their kind

_ITEM_END = re.compile(r"[、,;。:()/|!\s]|以及|还有|或者?|(?<=\w\w)[和与及跟](?=\w\w)|等(?=\w{0,8}(?:\W|$))")
_LEAD_IN = re.compile(
    r".*(?:[常多首可宜][用选见备买吃穿]于?|[比例]如|包括|主要是|就是|指的?是|推荐|适合|需要)|^[如是指选买]|.*的(?=..)"
)


class Items:
    """Reads entities into concepts, and numbers the items that they list."""

    def __init__(self, entities: Sequence[Entity]) -> None:
        self.numbers: dict[str, int] = {}
        self.kinds: dict[str, str | None] = {}
        self._attributes = {name_key(it.name) for it in entities if it.kind != "product"}
        self._users = defaultdict(list)
        self._canonical = {name_key(it.name): name_key(it.canonical) for it in entities if it.canonical}
        for entity in sorted(entities, key=lambda entity: not entity.builtin):
            key = name_key(entity.name)
            if entity.kind == "product" and entity.parent != VAGUE and (entity.parent or self.head(key)):
                self.kinds[key] = entity.parent or self.kinds.get(key)
                for use in entity.uses or ():
                    self._users[name_key(use)].append(key)
        self._endings: dict[str, Counter[str]] = defaultdict(Counter)
        for key, kind in self.kinds.items():
            for ending in {key[-1:], key[-2:]} if kind else ():
                self._endings[ending][kind or ""] += 1

    def kind(self, text: str) -> str | None:
        """Return the broader kind of an item: its head's, or that of most goods that end as it does."""
        if (head := self.head(text)) and self.kinds[head]:
            return self.kinds[head]
        for ending in () if text in self._attributes else (text[-2:], text[-1:]):
            if (kinds := self._endings.get(ending)) and (len(ending) > 1 or kinds.total() >= FEWEST_ENDINGS):
                kind, count = kinds.most_common(1)[0]
                return kind if 2 * count >= kinds.total() else None
        return None

    def other_goods(self) -> list[str]:
        """Return names of goods that have no entry: short items that end like goods, and endings such as 裙."""
        is_goods = [len(self._endings.get(text[-1], ())) > 0 and not self.head(text) for text in self.numbers]
        items = [text for text in compress(self.numbers, is_goods) if len(text) <= LONGEST_GOODS]
        return items + [ending for ending in sorted(self._endings) if len(ending) == 1 and self.kind(ending)]

    def number(self, text: str) -> int:
        return self.numbers.setdefault(text, len(self.numbers))

    def head(self, text: str) -> str | None:
        return next((text[start:] for start in range(len(text)) if text[start:] in self.kinds), None)

    def usual_name(self, goods: str) -> str:
        return self._canonical.get(goods, goods)

    def concept(self, entity: Entity) -> Concept | None:
        key = name_key(entity.name)
        may_list = entity.kind in (*NEED_KINDS, None) or not (entity.builtin or entity.kind == "brand" or entity.parent)
        listed, excluded = self._listed(entity) if may_list else ([], [])
        if not listed and entity.kind not in ("scene", "audience", "benefit"):
            if entity.kind is None or entity.parent == VAGUE:  # 户外用品 is better read as 户外
                return None
            role = GOODS if entity.kind == "product" else ATTRIBUTE
            return Concept(entity.name, role, None, False, [self.number(key)], [], [])
        is_own = bool(listed) and not entity.builtin
        names = () if is_own else (key, *map(name_key, entity.aliases or ()))
        related = dict.fromkeys(self.number(goods) for name in names for goods in self._users.get(name, ()))
        return Concept(entity.name, NEED, entity.kind, is_own, list(map(self.number, listed)), list(related), excluded)

    def _listed(self, entity: Entity) -> tuple[list[str], list[str]]:
        """Return the items that a description lists, and those that it rules out. Mere prose has none."""
        text = normalize(entity.description or "")
        if entity.builtin:  # its first clause says what the need is, and a second sentence has another sense
            text = text.split(";")[0].partition(",")[2]
            found = [_LEAD_IN.sub("", piece) for piece in text.split("、")] if text.count("、") > 2 else []
            return [item.split(",")[0] for item in found if item], []
        listed, excluded = [], []
        for clause in re.split("[,;。]", text):
            cues = [denial.cue_start for denial in find_denials(clause) if len(denial.cue) > 1]
            cut = min(cues, default=len(clause))
            listed += self._pieces(clause[:cut])
            excluded += [
                self.head(piece) or piece
                for piece in self._pieces(re.sub("^不[要含带是]|^不包[括含]", "", clause[cut:]))
            ]
        return (list(dict.fromkeys(listed)), excluded) if self._is_list(entity, text, listed) else ([], [])

    def _is_list(self, entity: Entity, text: str, items: list[str]) -> bool:
        """Tell a list of what serves a need from an encyclopedia's definition, which names goods in passing."""
        key, is_need = name_key(entity.name), entity.kind in NEED_KINDS
        goods = [head for item in items if key not in item and (head := self.head(item))]
        share = sum(map(len, goods)) / max(len(text.replace(key, "")), 1)
        if len(text) > LONGEST_TEACHING or (key in self.kinds and (key in text or not is_need)):
            return False
        if key in text:  # a definition starts from the name
            return len(goods) > 1 and share >= 2 * LISTED_SHARE
        if is_need and len(items) > 2 and 2 * len("".join(items)) > len(text):  # it may list attributes: 宽松、棉麻
            return True
        return share >= LISTED_SHARE and (len(goods) > 1 or is_need or items == [text])

    def _pieces(self, clause: str) -> list[str]:
        pieces = [_LEAD_IN.sub("", piece) for piece in _ITEM_END.split(clause)]
        return [piece for piece in pieces if 1 < len(piece) <= LONGEST_ITEM and ("、" in clause or self.head(piece))]
