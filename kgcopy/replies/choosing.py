"""From ranked replies to three that give the agent a real choice."""

from collections.abc import Iterable, Sequence

from kgcopy.replies.canonical import NEGATIVE, POSITIVE
from kgcopy.replies.request import SUGGESTIONS, Reply

OPPOSITES = {POSITIVE: NEGATIVE, NEGATIVE: POSITIVE}


def choose(ranked: Sequence[Reply], likely: int) -> list[Reply]:
    """Take the best reply of each of the best intents, among the first `likely` replies.

    After two that say yes comes one that says no, however unlikely, and the reverse.
    """
    chosen: list[Reply] = []
    while len(chosen) < SUGGESTIONS:
        tones = {reply.tone for reply in chosen}
        wanted = OPPOSITES.get(tones.pop()) if len(tones) == 1 and len(chosen) == SUGGESTIONS - 1 else None
        opposed = (reply for reply in ranked if reply.tone == wanted) if wanted else ()
        if not (best := _first_new(opposed, chosen) or _first_new(ranked[:likely], chosen)):
            break
        chosen.append(best)
    return chosen


def _first_new(ranked: Iterable[Reply], chosen: Sequence[Reply]) -> Reply | None:
    intents, texts = {reply.intent for reply in chosen}, {reply.reply for reply in chosen}
    return next((reply for reply in ranked if reply.intent not in intents and reply.reply not in texts), None)
