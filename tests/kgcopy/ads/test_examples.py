import pyarrow as pa
import pytest

from kgcopy.ads.examples import ad_texts, read_examples
from warehouse.reading.options import ReadOptions


@pytest.mark.parametrize(
    "header",
    [
        "title,body,ad_title,ad_body",
        "标题,正文,创意标题,创意描述",
        "落地页标题,落地页内容,广告标题,广告描述",
        "landing_page_title,landing_page_body,headline,description",
        "title,description,ad_title,ad_body",
    ],
)
def test_a_pages_body_is_told_from_its_ads(tmp_path, header):
    (tmp_path / "ads.csv").write_text(f"{header}\n雨伞,页面,轻便雨伞,广告\n", "utf-8")
    (row,) = read_examples([tmp_path / "ads.csv"], ReadOptions()).to_pylist()
    assert row == {"title": "雨伞", "details": "页面", "short_title": "轻便雨伞", "copy": "广告"}


def test_a_banner_is_learned_only_if_it_is_from_the_page():
    page = {"title": "山屿雨伞", "details": None, "short_title": "【山屿】轻便雨伞", "copy": "【抖音爆款】放进包里就走"}
    assert ad_texts(pa.Table.from_pylist([page]))["target"].to_pylist() == ["【山屿】轻便雨伞", "放进包里就走"]


def test_a_page_is_read_without_its_html():
    page = {
        "title": "雨伞",
        "details": f"<style>{'p{}' * 2_000}</style><b>轻便</b>",
        "short_title": "轻便雨伞",
        "copy": "",
    }
    assert ad_texts(pa.Table.from_pylist([page]))["text"].to_pylist() == ["轻便"]
