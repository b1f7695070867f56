import pytest

from kgcopy.writer.spelling import spell
from knowledge.text.segmenter import Segmenter

cut = Segmenter().cut


@pytest.mark.parametrize(
    "text",
    [
        "You won't believe NASA's well-known trick (it costs $1,200.50), will you?",
        'She said "no way" to 50% of them.',
        "iPhone sales rise",
        "华为Mate 60搭载5000mAh电池，售價很低。",
    ],
)
def test_a_text_comes_back_from_its_words(text):
    assert spell(cut(text), text) == text


def test_words_that_no_source_has_are_spaced_as_english_is():
    text = 'You won\'t see a well-known "old trick" (it costs $1,200.50, or 5%), will you?'
    assert spell(cut(text)) == text


def test_an_ending_that_the_source_has_elsewhere_joins_its_word():
    assert spell(cut("it's why I'll go"), "She's sure they'll stay") == "It's why i'll go"


def test_a_word_takes_no_capitals_from_a_longer_word_or_from_opening_a_sentence():
    source = "The ISIS story, as the BBC tells it"
    assert spell(["bbc", "is", "the", "best"], source) == "BBC is the best"
    assert spell([]) == ""
