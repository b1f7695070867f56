"""The operator's week, in a real Chromium against a real server."""

import csv
import re
from dataclasses import replace

from playwright.sync_api import expect

from kgcopy import Workspace
from kgcopy.runtime.models import SAMPLE

MARKUP = '<img src=x onerror="alert(1)">'


def expect_shelf(page, shelf):
    expect(page.locator(".products .title")).to_have_text([match.title for match in shelf])


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


def expect_review(page):
    """Publishing and exporting do nothing until the review has filled in the shelves' size."""
    expect(page.get_by_label("每个货架件数")).to_have_value("20")


def rows_of(download):
    return list(csv.DictReader(download.path().read_text("utf-8-sig").splitlines()))


def standing(workspace):
    return [(it.action, it.product or it.word or it.tag) for it in workspace.decisions() if not it.undone]


def test_the_weekly_job(page, button, settle, exported, serve, workspace, stocked, tmp_path):
    tag = max(stocked, key=lambda it: len(workspace.recall(it)))  # it must stay long enough to publish
    first, second, third, *_ = workspace.recall(tag)
    page.goto(f"{serve(workspace)}/#review")
    button("设置").click()
    page.get_by_label("署名").fill("小林")
    expect_review(page)
    button("CSV").click()
    expect(page.get_by_role("status")).to_contain_text("还没有通过任何标签")

    # The first week: approve a tag, tidy its shelf and publish.
    page.get_by_role("link", name="标签货架").click()
    page.locator("#find").fill(tag)
    page.keyboard.press("Enter")
    expect_shelf(page, workspace.recall(tag))
    button(f"通过 {tag}").click()
    expect(button(f"通过 {tag}")).to_have_attribute("aria-pressed", "true")
    settle()
    button(f"置顶 {third.title}").click()
    expect(page.locator(".products li").first).to_contain_text("已置顶")
    button(f"不合适 {second.title}").click()
    expect(region(page, "生效中的调整")).to_contain_text(second.title)
    page.get_by_role("link", name="本周审核").click()
    expect(page.locator(".log li").last).to_contain_text(re.compile(f"通过「{tag}」.*小林"))
    expect_review(page)
    button("发布").click()
    button("确定").click()
    expect(page.locator(".heading")).to_contain_text("自上次发布")
    assert workspace.published()[0].products[0]["id"] == third.id

    # The next week: a stock file takes the pinned product off sale.
    (stock := tmp_path / "库存.csv").write_text(f"商品编号,库存\n{third.id},0\nNOBODY,5\n", "gbk")
    page.get_by_role("link", name="数据").click()
    page.locator("[type=file]").set_input_files(stock)
    expect(page.get_by_label("「库存」读作")).to_have_value("stock")
    button("新增并更新").click()
    expect(region(page, "任务")).to_contain_text("已完成", timeout=180_000)
    expect(region(page, "未采用的行")).to_contain_text("没有这个编号的商品")
    page.get_by_role("link", name="去审核").click()
    expect(region(page, "货架变化")).to_contain_text(f"{third.id} · 已下架或售罄")
    page.get_by_label("每个货架件数").fill("3")
    page.keyboard.press("Tab")
    settle()
    assert [row["标题"] for row in rows_of(exported("CSV"))] == [it.title for it in workspace.recall(tag)][:3]

    page.get_by_role("link", name="数据").click()
    button("回滚到此 #1").click()
    button("确定").click()
    expect(button("回滚到此 #2")).to_be_visible()
    page.get_by_role("link", name="标签货架").click()
    expect_shelf(page, workspace.recall(tag))
    expect(page.locator(".products li").first).to_contain_text(third.title)
    assert first.id in workspace.recall(tag).ids


def test_an_empty_workspace_is_built_from_a_corrected_file(page, button, serve, tmp_path):
    titles = [f"{colour}户外露营{goods}" for colour in ("白色", "军绿", "卡其") for goods in ("帐篷", "天幕", "睡袋")]
    (catalog := tmp_path / "-商品 =1.csv").write_text("甲,价格\n" + "".join(f"{it},99\n" for it in titles), "utf-8")
    workspace = Workspace(tmp_path / "new")
    page.goto(serve(workspace))
    expect(page.locator("main")).to_contain_text("最大 200 MB")
    page.locator("[type=file]").set_input_files(catalog)
    expect(region(page, "文件预览")).to_contain_text("没有认出标题列")
    page.get_by_label("「甲」读作").select_option("title")
    button("开始载入").click()
    expect(region(page, "任务")).to_contain_text("读到 9 行", timeout=120_000)
    page.reload()
    expect(region(page, "任务")).to_contain_text("已完成", timeout=300_000)
    expect(page.locator("#top")).to_contain_text("9 件商品")
    assert sorted(workspace.sql("select title from products")["title"].to_pylist()) == sorted(titles)


def test_the_address_holds_the_tag_the_filters_and_the_panel(page, button, serve, built, stocked):
    shelf = built.recall(stocked[0])
    page.goto(f"{serve(built)}/#shelves?tag={shelf.tag}")
    page.get_by_role("link", name=shelf.matches[0].title).click()
    expect(page.get_by_role("dialog")).to_contain_text("把握")
    page.go_back()
    expect(page.get_by_role("dialog")).to_have_count(0)
    page.get_by_label("最低价").fill("9999999")
    page.keyboard.press("Tab")
    page.reload()
    expect(page.locator(".shelf")).to_contain_text("筛选条件挡住了所有商品")
    page.get_by_label("最高价").fill("9")
    page.keyboard.press("Tab")
    expect(page.locator(".shelf")).to_contain_text("高于最高价 9。")
    page.go_back()
    button("清除筛选").click()
    expect_shelf(page, shelf)
    expect(page.get_by_label("最低价")).to_have_value("")


def test_one_click_is_one_decision_and_undo_takes_back_ones_own(page, button, settle, serve, workspace, stocked):
    tag = stocked[0]
    first, second, *_ = workspace.recall(tag)
    page.goto(f"{serve(workspace)}/#shelves?tag={tag}")
    button(f"屏蔽 {first.title}").hover()
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        expect(page.locator(".products")).not_to_contain_text(first.title)  # the next row is under the pointer
    button(f"合适 {second.title}").click()
    expect(button(f"取消合适 {second.title}")).to_be_visible()
    assert standing(workspace) == [("ban", first.id), ("like", second.id)]

    workspace.undo(workspace.decisions()[-1].number, author="阿强")
    workspace.approve(tag, author="阿强")
    page.keyboard.press("Control+z")
    expect(page.locator(".products")).to_contain_text(first.title)
    assert standing(workspace) == [("approve", tag)]


def test_a_colleagues_decision_moves_no_button_from_under_the_pointer(page, button, settle, serve, workspace, stocked):
    workspace.reject(stocked[0])
    page.goto(f"{serve(workspace)}/#review?top=20&least=5")
    button("撤销 #1").wait_for()
    settle()
    button("撤销 #1").hover()
    workspace.reject(stocked[1], author="阿强")
    for _ in range(2):
        page.wait_for_event("response", lambda response: response.url.endswith("/status"))
    page.mouse.down()
    page.mouse.up()
    expect(page.locator(".log li")).to_contain_text(["阿强", "已撤销"])
    assert standing(workspace) == [("reject", stocked[1])]


def test_a_request_that_hangs_can_be_cancelled(page, button, serve, built):
    page.clock.install()
    page.route("**/api/write", lambda route: None)
    page.goto(f"{serve(built)}/#write?title=连衣裙")
    button("生成文案").click()
    page.clock.fast_forward(10_000)
    button("取消").click()
    expect(page.locator(".result")).to_contain_text("已停止等待")


def test_a_wide_decision_is_shown_before_it_is_made(page, button, settle, serve, workspace, stocked):
    tag = stocked[0]
    page.goto(f"{serve(workspace)}/#shelves?tag={tag}")
    for label, text, refusal in [("合并到", "夏李", "没有“夏李”这个标签"), ("屏蔽词", "鑫鑫鑫", "没有商品的标题含")]:
        page.get_by_label(label).fill(text)
        page.keyboard.press("Enter")
        expect(page.get_by_role("status")).to_contain_text(refusal)
    page.get_by_label("屏蔽词").fill("帐篷 睡袋")
    page.get_by_label("范围").select_option("everywhere")
    button("屏蔽").click()
    covered = workspace.preview("ban", words=["帐篷", "睡袋"]).covered
    expect(page.get_by_role("dialog")).to_contain_text(f"有 {covered} 件商品符合")
    assert workspace.decisions() == []
    button("确定").click()
    expect(region(page, "生效中的调整")).to_contain_text("全局屏蔽 词语「睡袋」")

    page.get_by_label("每个品类最多").fill("1")
    button("保存规则").click()
    button("确定").click()
    expect(region(page, "生效中的调整")).to_contain_text("每个品类最多 1 件")
    expect_shelf(page, workspace.recall(tag))
    page.get_by_label("新名称").fill("新名字")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("新名字")
    button("撤销 #3", page.get_by_role("status")).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(tag)


def test_typing_outlives_a_colleague_the_language_and_a_reload(page, button, serve, workspace, stocked):
    page.goto(f"{serve(workspace)}/#shelves?tag={stocked[0]}")
    page.get_by_label("新名称").fill("写到")
    workspace.approve(stocked[0])
    expect(page.locator(".heading .badge").first).to_have_text("已通过")
    page.keyboard.insert_text("一半")
    button("English").click()
    page.reload()
    expect(page.get_by_label("New name")).to_have_value("写到一半")


def test_the_keyboard_alone_finds_a_tag_decides_and_undoes(page, button, serve, workspace, stocked):
    page.goto(f"{serve(workspace)}/#shelves?tag={stocked[0]}")
    expect(page.locator(".products")).to_be_visible()
    tag, press = "OL职场风", page.keyboard.press
    workspace.rename(stocked[1], tag)
    press("/")
    page.keyboard.insert_text("ol职")
    expect(page.locator(".groups a")).to_have_count(1)
    press("ArrowDown")
    press("Enter")
    expect(button(f"通过 {tag}")).to_be_visible()
    press("ArrowRight")
    press("Enter")
    expect(button(f"通过 {tag}")).to_have_attribute("aria-pressed", "true")
    expect(button(f"通过 {tag}")).to_be_focused()
    press("Control+z")
    expect(button(f"通过 {tag}")).to_have_attribute("aria-pressed", "false")


def test_a_riser_shows_its_periods_and_a_merge_is_proposed(page, button, serve, workspace, monkeypatch):
    rising, synonym = (replace(tag, synonym_of=None) for tag in workspace.current.tags[:2])
    history = {"periods": ["w1", "w2", "w3"], "counts": [1, 1, 9], "totals": [50, 50, 50], "since": "w3"}
    tags = [
        replace(rising, rising=True, new=False, lift=9.0, copies=11, **history),
        replace(synonym, synonym_of=rising.tag),
    ]
    monkeypatch.setattr("kgcopy.runtime.snapshot.Current.tags", tags)
    page.goto(serve(workspace))
    expect(page.get_by_role("img", name="w3：50 条中有 9 条（18%）")).to_be_visible()
    button(f"忽略 {synonym.tag} → {rising.tag}").click()
    expect(region(page, "近义标签")).to_have_count(0)


def test_titles_tags_and_links_stay_text_and_a_type_is_corrected(page, button, serve, workspace, write_rows):
    product = {"id": "X1", "title": f"{MARKUP}露营灯 (a+", "url": "javascript:alert(1)", "category": MARKUP}
    workspace.refresh(catalog=write_rows("markup.jsonl", [product]))
    workspace.pin(MARKUP, "X1", author=MARKUP)
    page.goto(f"{serve(workspace)}/#review?product=X1")
    expect(page.locator(".log")).to_contain_text(f"在「{MARKUP}」置顶")
    expect(page.get_by_role("dialog")).to_contain_text("露营灯 (a+")
    page.get_by_label("品类不对").fill("手电筒")
    button("更正").click()
    expect(page.get_by_role("dialog")).to_contain_text("手电筒已更正")
    expect(page.locator("img[src=x], a[href^=javascript]")).to_have_count(0)


def test_a_ranking_list_is_found_curated_exported_and_hidden(page, button, exported, serve, workspace):
    workspace.refresh(catalog=SAMPLE / "rankings.csv")
    found = workspace.rankings("碎花裙").lists
    page.goto(f"{serve(workspace)}/#rankings")
    page.locator("#find").fill("碎花裙")
    page.keyboard.press("Enter")
    expect(page.locator(".groups .name")).to_have_text([it.title for it in found])
    expect_shelf(page, found[0].matches)
    last = found[0].matches[-1]
    button(f"置顶 {last.title}").click()
    expect(page.locator(".products li").first).to_contain_text(last.title)
    shown = page.locator(".products .title").all_inner_texts()
    assert [row["标题"] for row in rows_of(exported("CSV"))][: len(shown)] == shown
    assert {it.scope for it in workspace.decisions()} == {"list"}

    button(f"隐藏榜单 {found[0].title}").click()
    expect(page.locator(".shelf")).to_contain_text("这个榜单已不存在")
    button(f"恢复 {found[0].title}").click()
    expect(page.locator(".products li").first).to_contain_text(last.title)
    page.get_by_role("link", name="未上榜的热销品").click()
    expect(page.locator(".shelf .title")).to_have_text([it.title for it in workspace.left_out()])


def test_a_campaign_is_made_and_published(page, button, serve, workspace, stocked):
    page.goto(f"{serve(workspace)}/#campaigns")
    page.get_by_label("活动名称").fill("年货节")
    page.get_by_label("包含的标签").fill("、".join(stocked[:2]))
    button("保存").click()
    page.get_by_role("link", name="审核并发布").click()
    expect_review(page)
    button("发布").click()
    button("确定").click()
    expect(page.get_by_role("status")).to_contain_text("已发布 2 个货架")
    assert [(it.campaign, it.tag) for it in workspace.published()] == [("年货节", tag) for tag in stocked[:2]]


def test_copy_stays_with_its_title_and_is_kept(page, button, serve, workspace):
    title, other = "纯棉连衣裙女夏季宽松", "不锈钢保温杯大容量"
    page.goto(f"{serve(workspace)}/#write?title={title}")
    page.get_by_label("模板").fill("{nothing}")
    button("生成文案").click()
    expect(page.locator(".result")).to_contain_text("模板里不能用 {nothing}")
    page.get_by_label("模板").fill("【新品】{copy}")
    button("重试").click()
    copy = workspace.write(title, template="【新品】{copy}")[0].copy
    expect(page.locator(".copy")).to_have_text(copy)
    page.reload()
    expect(region(page, "依据")).to_contain_text("纯棉")
    expect(page.get_by_role("rowheader").first).to_be_visible()
    page.get_by_label("商品标题").fill(other)
    expect(page.locator(".copy")).to_have_count(0)
    region(page, "写过的文案").get_by_role("link").click()
    expect(page.locator(".copy")).to_have_text(copy)
    expect(page.get_by_label("商品标题")).to_have_value(title)


def test_a_file_gets_copy_and_pasted_copy_is_checked_with_no_build(page, button, exported, serve, tmp_path):
    (products := tmp_path / "新品.csv").write_text("商品标题\n纯棉连衣裙女夏季宽松\n中华香烟硬盒\n", "utf-8")
    page.goto(f"{serve(Workspace(tmp_path / 'new'))}/#batch")
    page.locator("[type=file]").set_input_files(products)
    expect(page.get_by_label("「商品标题」读作")).to_have_value("title")
    button("全部生成").click()
    expect(region(page, "任务")).to_contain_text("写出 1 条文案；1 件商品没有写", timeout=120_000)
    written, declined = rows_of(exported("CSV"))
    assert "纯棉" in written["文案"] and "人工撰写" in declined["原因"]

    page.get_by_role("link", name="检查文案").click()
    page.get_by_role("textbox", name="商品标题").fill("纯棉连衣裙")  # the last view has a label with these words too
    page.get_by_label("要检查的文案").fill("😀真丝面料，穿着舒适。")
    button("检查").click()
    expect(page.locator(".copy mark")).to_have_text(["真丝"])
    expect(region(page, "检查结果")).to_contain_text("商品信息里没有这种材质")


def test_failures_are_shown_as_failures_and_signing_in_and_out(page, button, serve, built):
    page.goto(serve(built, token="a-token-of-enough-length"))
    page.route("**/api/recall*", lambda route: route.abort())
    for token, outcome in [("wrong", "令牌不对"), ("a-token-of-enough-length ", "连不上服务器")]:
        page.get_by_label("令牌").fill(token)
        page.keyboard.press("Enter")
        expect(page.locator("main")).to_contain_text(outcome)
    page.unroute("**/api/recall*")
    button("重试").click()
    expect(page.locator(".products")).to_be_visible()
    button("设置").click()
    button("退出登录").click()
    expect(page.get_by_label("令牌")).to_be_visible()


def test_every_view_fits_a_phone_in_both_languages(page, button, settle, serve, workspace, stocked):
    workspace.campaign("年货节", stocked[:3])
    url = serve(workspace)
    page.set_viewport_size({"width": 360, "height": 740})
    for switch in ("English", "中文"):
        for view in ("shelves", "shelves?layout=grid", "review", "campaigns", "write", "batch", "check", "data"):
            page.goto(f"{url}/#{view}")
            expect(page.locator("main .card").first).to_be_attached()
            settle()
            assert page.evaluate("document.documentElement.scrollWidth") <= 360, view
        button(switch).press("Enter")
