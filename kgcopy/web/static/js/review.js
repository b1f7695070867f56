// The week's review: all that has changed since the last publication and why, then publishing and exports.

import { amend, here, showIn } from "./address.js";
import { get, post } from "./api.js";
import { sparkline } from "./charts.js";
import { banButton, pinButton, proposalRow, verdictButtons } from "./curation.js";
import { describeAll } from "./decision_text.js";
import { announceChange, decide, signed, undoButton } from "./decisions.js";
import { fieldsOf, h, marked } from "./dom.js";
import { countField, exportButtons } from "./export.js";
import { moment, number, percent, said, t } from "./language.js";
import { follow } from "./loading.js";
import { productLink } from "./product_list.js";
import { showsImages } from "./session.js";
import { action, addressForm, badge, card, confirm, empty, hint, paged, row, tagLink, toast } from "./widgets.js";

const GONE = ["left", "other_goods"]; // the row's id no longer names its product
const PINNABLE = ["outranked", "unfit", "variant", "retitled", "decided"]; // of the reasons for being dropped

export function reviewView() {
  const shown = {}; // for each list, how far it has been opened
  const list = (name, items, draw) => paged(items, draw, (shown[name] ??= {}), 8);
  const [changes, log] = [h("div.changes"), h("div.log")];
  const sizes = addressForm("form.fields", [countField("perShelf", "top"), countField("least", "least")]);
  const chosen = () => sizes.reportValidity() && { ...fieldsOf(sizes), campaign: here().query.campaign };

  async function drawChanges(asked) {
    const review = await get("review", asked);
    if (!(asked.top && asked.least) && here().view === "review") {
      amend({ top: review.top, least: review.least }, { replace: true });
    }
    const section = ([name, items, draw]) => {
      const heading = h("h2", t(name), h("small", number(items.length)), name === "proposals" && dismissAll(items));
      return h("section.card", { "aria-label": t(name) }, heading, hint(t(`${name}Hint`)), list(name, items, draw));
    };
    const sections = sectionsOf(review).filter(([, items]) => items.length);
    const title = asked.campaign ? t("reviewOf", asked.campaign) : t("review");
    return [
      h("div.heading", h("h1", title), hint(basis(review), " ", t("pendingCount", number(review.pending)))),
      sections.length ? sections.map(section) : empty(t("nothingChanged"), t("nothingChangedHint")),
    ];
  }

  async function drawLog() {
    const steps = [...Map.groupBy(await get("decisions"), (decision) => decision.number).values()].reverse();
    return steps.length ? list("log", steps, stepRow) : hint(t("noDecisions"));
  }

  const publishing = action("button.primary.wide", "publish", "", () => publish(chosen()));
  const exports = exportButtons("market", () => chosen() && { ...chosen(), images: showsImages() });
  const side = h(
    "aside",
    card(t("publishing"), hint(t("publishHint")), sizes, publishing, hint(t("exportHint")), exports),
    card(t("decisions"), log),
  );
  return {
    element: h("div.two-columns.review", changes, side),
    show({ campaign, top, least }) {
      showIn(sizes, { top, least });
      follow(changes, [campaign, top, least], () => drawChanges({ campaign, top, least }));
      follow(log, "log", drawLog);
    },
  };
}

async function publish(asked) {
  if (!asked) return;
  const { shelves, gaps } = await get("market", asked);
  const about = h("p", t("willShow", shelves.length, gaps.length));
  if (!(await confirm(asked.campaign ? t("publishCampaign", asked.campaign) : t("publishMarket"), about))) return;
  const published = await post("publish", signed(asked));
  toast(t("published", published.shelves, published.products));
  announceChange();
}

function basis({ published, published_by, snapshot, since }) {
  if (published) return t("sincePublished", moment(published), published_by);
  return since === null ? t("neverPublished") : t("compared", snapshot, since);
}

function sectionsOf(review) {
  const listed = new Set([...review.new_tags, ...review.rising_tags, ...review.upcoming_tags].map(({ tag }) => tag));
  return [
    ["notices", review.notices, noticeRow],
    ["newTags", review.new_tags, tagRow],
    ["risingTags", review.rising_tags, tagRow],
    ["upcomingTags", review.upcoming_tags, tagRow],
    ["firstTags", review.starter_tags.filter(({ tag }) => !listed.has(tag)), tagRow],
    ["shelfChanges", review.products, changeRow],
    ["goneTags", review.gone_tags, (tag) => row(tagLink(tag))],
    ["proposals", review.proposals, proposalRow],
    ["gaps", review.gaps, gapRow],
    ["overlaps", review.overlaps, overlapRow],
  ];
}

const dismissAll = (proposals) =>
  action("button.quiet", "dismissAll", "", () =>
    decide("dismiss", { tags: proposals.slice(0, 100).map(({ tag }) => tag) }),
  );

function tagRow(tag) {
  const uses = tag.copies > 0 ? t("copies", tag.copies) : tag.demand > 0 && t("demand", number(tag.demand));
  const sentence = marked(tag.examples[0] ?? tag.quotes[0] ?? tag.keywords.join("、"), [tag.tag]);
  const line = h("p.line", tagLink(tag.tag), badge(tag.status), h("small", uses), sparkline(tag));
  return row([line, h("p.hint.clipped", { lang: "zh" }, sentence)], verdictButtons(tag));
}

function changeRow(change) {
  const { tag, id, title, code, decision } = change;
  const [place, isAdded] = [{ tag, scope: "shelf" }, change.change === "added"];
  const name = GONE.includes(code) ? h("span", { lang: "zh" }, title) : productLink(id, title);
  return row(
    [h("p.line", badge(change.change), tagLink(tag), name), hint(`${id} · ${said(change, "reason")}`)],
    decision !== null && undoButton(decision),
    (isAdded ? code !== "pinned" : PINNABLE.includes(code)) && pinButton(place, change),
    isAdded && banButton(place, change),
  );
}

function noticeRow(notice) {
  const what = h("p.line", tagLink(notice.tag), h("span", { lang: "zh" }, notice.title ?? notice.product));
  return row([what, hint(said(notice, "problem"))], undoButton(notice.number));
}

const gapRow = (gap) =>
  row(h("p.line", tagLink(gap.tag), h("span.hint", gap.products ? t("onlyFit", gap.products) : said(gap, "reason"))));

const overlapRow = ({ tag, other, shared, share }) =>
  row(h("p.line", tagLink(tag), tagLink(other), h("span.hint", t("shared", shared, percent(share)))));

function stepRow(decisions) {
  const [{ number, author, date, undone, undone_by }] = decisions;
  const signature = [author, date && moment(date), undone_by && t("undoneBy", undone_by)].filter(Boolean).join(" · ");
  return row(
    [h(undone ? "del" : "span", describeAll(decisions)), hint(signature)],
    undone ? badge("undone") : undoButton(number),
  );
}
