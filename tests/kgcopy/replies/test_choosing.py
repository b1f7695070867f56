from hypothesis import given, settings
from hypothesis import strategies as st

from kgcopy.replies.canonical import TONES
from kgcopy.replies.choosing import OPPOSITES, choose
from kgcopy.replies.request import Reply


def test_an_unlikely_no_follows_two_that_say_yes():
    ranked = [Reply(text, text, "positive") for text in "abc"] + [Reply("d", "d", "negative")]
    assert [reply.reply for reply in choose(ranked, likely=3)] == ["a", "b", "d"]
    assert [reply.reply for reply in choose(ranked, likely=1)] == ["a"]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.tuples(st.sampled_from("uvwxyz"), st.sampled_from(TONES)), max_size=12))
def test_the_choice_is_varied(kinds):
    ranked = [Reply(str(rank), *kind) for rank, kind in enumerate(kinds)]
    chosen = choose(ranked, len(ranked))
    assert chosen[:1] == ranked[:1]
    assert len({reply.intent for reply in chosen}) == len(chosen) == min(3, len({intent for intent, _ in kinds}))
    if len(chosen) == 3 and len({reply.tone for reply in chosen}) == 1:
        others = [reply for reply in ranked if reply.intent not in (chosen[0].intent, chosen[1].intent)]
        assert OPPOSITES.get(chosen[0].tone) not in {reply.tone for reply in others}
