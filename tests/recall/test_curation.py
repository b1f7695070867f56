from hypothesis import given, settings
from hypothesis import strategies as st

from recall.curation.curation import Curation
from recall.curation.decisions import Decision


def curate(*steps):
    return Curation([Decision(**dict(zip(("action", "tag", "into"), step.split(), strict=False))) for step in steps])


def test_a_tag_is_one_however_it_is_spelt_and_the_last_verdict_holds():
    assert curate("approve ＯＬ風", "reject ol风").find("OL 风").status == "rejected"


def test_a_rename_changes_the_name_alone():
    tag = curate("approve 通勤", "rename 通勤 上班穿", "rename 上班穿 工作日").find("通勤")
    assert (tag.name, tag.phrases, tag.aliases, tag.status) == ("工作日", ["通勤"], ["通勤", "上班穿"], "approved")


def test_a_merge_passes_on_approval_but_overturns_no_verdict():
    assert curate("approve 藏肉", "merge 藏肉 遮肉").find("遮肉").status == "approved"
    assert curate("approve 藏肉", "reject 遮肉", "merge 藏肉 遮肉").find("藏肉").status == "rejected"
    assert curate("reject 藏肉", "merge 藏肉 遮肉").find("遮肉").status == "pending"


NAMES = st.sampled_from("甲乙丙丁")
STEPS = st.builds(Decision, action=st.sampled_from(["rename", "merge"]), tag=NAMES, into=NAMES) | st.builds(
    Decision, action=st.just("ban"), tag=NAMES, word=st.uuids().map(str)
)


@settings(derandomize=True, max_examples=100)
@given(st.lists(STEPS, max_size=10))
def test_no_run_of_renames_and_merges_loses_a_ban_or_a_name(decisions):
    curation = Curation(decisions)
    for decision in decisions:
        tag = curation.find(decision.tag)
        assert decision.tag in tag.names
        assert curation.find(tag.name) is tag
        assert tag.bans.count(decision) == (decision.action == "ban")
