import subprocess
import sys

import numpy as np
import pytest

from kgcopy import InputError, Workspace
from knowledge.text.normalizing import normalize


def one(workspace, query):
    return workspace.sql(query)[0][0].as_py()


def test_a_shelf_holds_products_whose_titles_never_say_the_tag(built):
    unsaid = [match for match in built.recall("露营", 50, raw=True) if "露营" not in match.title][:10]
    outdoor = one(built, "select mode(category) from products where title like '%帐篷%'")
    assert sum(match.category == outdoor or "户外" in match.title for match in unsaid) >= 8


def test_because_gives_words_of_the_title(built):
    for match in built.recall("保暖御寒", 30, raw=True):
        assert match.because
        assert all(normalize(word) in normalize(match.title) for word in match.because)


def test_a_search_finds_its_product_first(built):
    for product in built.sql("select id, title from products order by hash(id) limit 20").to_pylist():
        assert product["title"] in [match.title for match in built.recall(product["title"][2:16], 3, raw=True)]


def test_a_tag_with_no_known_word_has_an_empty_shelf(built):
    for raw in (False, True):
        shelf = built.recall("qzxwv ☃", raw=raw)
        assert (shelf.matches, shelf.reason) == ([], "none of its words is known")


def test_asking_for_more_than_there_is_gives_each_real_product_once(built):
    ids = [match.id for match in built.recall("通勤", 10**9, raw=True)]
    assert len(ids) == len(set(ids)) == one(built, "select count(*) from products")


def test_filters_hold(built):
    category = one(built, "select mode(category) from products")
    shelf = built.recall("通勤", 50, raw=True, categories=category, min_price=50, max_price=200)
    assert shelf.matches
    assert all(match.category == category and 50 <= match.price <= 200 for match in shelf)
    assert built.recall("通勤", categories="没有这类").reason == "no product passes the filters"


def test_a_build_logs_two_runs_whose_attention_sums_to_one(built):
    assert {"expert", "generated"} <= set(built.sql("select kind from runs")["kind"].to_pylist())
    rows = built.sql(
        "select list_sum(weights) as total, len(weights) = len(title_words) and word = words[step + 1] as aligned "
        "from attention join copies using (run_id, copy_id)"
    )
    assert len(rows) > 1000
    assert np.allclose(rows["total"].to_numpy(), 1, atol=1e-3)
    assert all(rows["aligned"].to_pylist())


def test_tags_have_keywords_from_attention(built):
    of_copy = [tag for tag in built.tags() if tag.copies][:10]
    assert len(of_copy) == 10 and all(tag.keywords for tag in of_copy)
    totals = built.sql("select sum(weight) from tag2tag group by tag, source")[0].to_numpy()
    assert np.allclose(totals, 1)


def test_link_echoes_the_title_as_given(built):
    title = "ＵＳＢ雪紡連衣裙"
    links = built.link(title)
    assert {link.title for link in links} == {title}
    assert {"雪紡": "雪纺", "連衣裙": "连衣裙"}.items() <= {link.mention: link.entity for link in links}.items()


def test_an_unbuilt_workspace_says_what_to_do_and_stays_absent(tmp_path):
    with pytest.raises(InputError, match="kgcopy build"):
        Workspace(tmp_path / "none").recall("通勤")
    assert not (tmp_path / "none").exists()


def test_the_demo_never_replaces_a_users_workspace(workspace):
    with pytest.raises(InputError, match="your own data"):
        workspace.demo()


def test_recall_loads_neither_torch_nor_gensim(built):
    script = "import sys, kgcopy; kgcopy.Workspace(sys.argv[1]).recall('通勤'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script, built.folder], capture_output=True, text=True, check=True)
    assert "faiss" in loaded.stdout.split()
    assert not {"torch", "gensim", "sklearn", "numba"} & set(loaded.stdout.split())


@pytest.mark.parametrize("top", [0, -1])
def test_a_list_of_fewer_than_one_tag_is_refused(built, top):
    with pytest.raises(InputError, match="1 or more"):
        built.tags(top)
