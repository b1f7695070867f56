import pyarrow as pa

from kgcopy.writer.decoding.free_words import find_free_words

COLOURS = ["红色", "蓝色", "绿色", "黑色"] * 5


def free(pairs, most_pull=0.5):
    sources, targets = (pa.array(side, pa.list_(pa.string())) for side in zip(*pairs, strict=True))
    return find_free_words(sources, targets, most_pull)


def test_a_free_word_owes_nothing_to_the_source_and_is_no_number_or_mark():
    pairs = [([colour, f"款{row}"], [colour, "彰显", f"款{row}", "100", "，"]) for row, colour in enumerate(COLOURS)]
    strays = [(["外套"], ["红色", word]) for word in "甲乙丙"]
    assert free(pairs + strays) == {"彰显"}
    assert free(pairs + strays, most_pull=5) == {"彰显", "红色"}


def test_a_target_that_many_sources_share_counts_once():
    assert not free([([colour], ["独家", "口号"]) for colour in COLOURS])
