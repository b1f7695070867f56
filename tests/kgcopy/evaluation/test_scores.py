import pyarrow as pa
import pytest

from kgcopy.evaluation.checks import check_aspects, check_lengths, check_styles
from kgcopy.writer.scores import nearest_copies, score

COPY = "这款外套采用羊毛面料，穿着保暖。"


def test_the_experts_own_copy_scores_full_marks_and_an_empty_one_none():
    found = score("", ["羊毛 外套"] * 2, [COPY, ""], [COPY] * 2)
    assert (found.bleu, found.rouge_1, found.rouge_l, found.coverage, found.distinct_2) == (50, 50, 50, 50, 100)


def test_bleu_counts_characters():
    precisions = 4 / 5 * 3 / 4 * 2 / 3 * 1 / 2
    assert score("", ["裙"], ["一二三四五"], ["一二三四六"]).bleu == pytest.approx(100 * precisions**0.25, abs=0.01)


def test_repeats_show_within_a_copy_and_across_copies():
    found = score("", ["裙"] * 2, ["面料，面料，保暖，舒适"] * 2, [COPY] * 2)
    assert (found.repetition, found.distinct_4) == (25, 50)


def test_the_nearest_title_lends_its_copy():
    training = pa.table({"title": ["羊毛外套", "保温水杯"], "copy": ["暖", "烫"]})
    assert nearest_copies(training, ["儿童水杯", "羊毛大衣"]) == ["烫", "暖"]


def test_the_checks_tell_an_obedient_writer_from_a_deaf_one():
    texts = {"a": "颜色好看", "c": "操作方便"}
    pairs = pa.table({"aspect": [*texts] * 5, "stated_aspect": [*texts] * 5, "copy": [*texts.values()] * 5})

    def passed(write):
        checks = [
            *check_aspects(write, pairs, pairs, list(texts)),
            *check_styles(write, ["简约"]),
            *check_lengths(write),
        ]
        return [check.passed for check in checks]

    assert (
        passed(lambda aspect="", style="", length=0, raw=False: [texts.get(aspect, style) + "好" * length]) == [100] * 5
    )
    assert passed(lambda **_: ["颜色好看"]) == [100, 50, 50, 0, 0]
