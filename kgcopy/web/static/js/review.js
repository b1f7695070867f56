// The week's review: only what changed, then the export.

import { download, get } from "./api.js";
import { sparkline } from "./charts.js";
import { author, banButton, describe, pinButton, setAuthor, undoButton, verdictButtons } from "./curation.js";
import { form, h, marked } from "./dom.js";
import { moment, number, percent, t } from "./language.js";
import { proposalRow } from "./tag_facts.js";
import { badge, card, empty, field, load, paged, tagLink, toast } from "./widgets.js";

const FORMATS = { xlsx: "Excel", csv: "CSV", json: "JSON", html: "HTML" };

export function reviewView() {
  const shown = {}; // for each list, how far it has been opened
  const changes = h("div.changes");
  const log = h("div.log");
  const list = (name, items, row) => paged(items, row, (shown[name] ??= {}), 8);

  async function drawChanges() {
    const [review, decisions] = await Promise.all([get("review"), get("decisions")]);
    const isFirst = review.since === null;
    const strongest = isFirst ? await get("tags", { status: "pending", top: 100 }) : [];
    const pins = decisions.filter((decision) => decision.action === "pin" && !decision.undone);
    const sections = [
      ["notices", review.notices, noticeRow],
      ["newTags", review.new_tags, tagRow],
      ["risingTags", review.rising_tags, tagRow],
      ["firstTags", strongest.filter((tag) => !tag.rising), tagRow],
      ["shelfChanges", review.products, (change) => changeRow(change, pins)],
      ["goneTags", review.gone_tags, (tag) => h("li", h("div", tagLink(tag)))],
      ["proposals", review.proposals, proposalRow],
      ["gaps", review.gaps, gapRow],
      ["overlaps", review.overlaps, overlapRow],
    ].filter(([, items]) => items.length);
    const section = ([name, items, row]) => {
      const heading = h("h2", t(name), h("small", number(items.length)));
      return h("section.card", { "aria-label": t(name) }, heading, h("p.hint", t(`${name}Hint`)), list(name, items, row));
    };
    const basis = isFirst ? t("firstSnapshot") : t("compared", review.snapshot, review.since);
    return [
      h("div.heading", h("h1", t("review")), h("p.hint", `${basis} ${t("pendingCount", number(review.pending))}`)),
      sections.length ? sections.map(section) : empty(t("nothingChanged"), t("nothingChangedHint")),
    ];
  }

  async function drawLog() {
    const steps = [...Map.groupBy(await get("decisions"), (decision) => decision.number).values()].reverse();
    return steps.length ? list("log", steps, stepRow) : h("p.hint", t("noDecisions"));
  }

  const name = h("input", { value: author(), maxlength: 100, onchange: () => setAuthor(name.value) });
  const side = h("aside", exportCard(), card(t("decisions"), field(t("author"), name), log));
  return {
    element: h("div.review", changes, side),
    show() {
      load(changes, drawChanges);
      load(log, drawLog);
    },
  };
}

function tagRow(tag) {
  return h(
    "li",
    h(
      "div",
      h("p.line", tagLink(tag.tag), badge(tag.status), h("small", t("copies", tag.copies)), tag.counts && sparkline(tag)),
      h("p.hint.clipped", { lang: "zh" }, marked(tag.examples[0] ?? "", [tag.tag])),
    ),
    h("div.actions", verdictButtons(tag)),
  );
}

function changeRow(change, pins) {
  const pin = pins.findLast(({ tag, product }) => tag === change.tag && product === change.id);
  const buttons = [
    pin ? [badge("pinned"), undoButton(pin.number)] : pinButton(change.tag, change),
    change.change === "added" && banButton(change.tag, change),
  ];
  const what = h("p.line", badge(change.change), tagLink(change.tag), h("span", { lang: "zh" }, change.title));
  return h("li", h("div", what), h("div.actions", buttons));
}

function noticeRow({ number, tag, title, product, problem }) {
  const what = h("p.line", tagLink(tag), h("span", title ?? product));
  return h("li", h("div", what, h("p.hint", t(problem))), undoButton(number));
}

function gapRow({ tag, products, reason }) {
  return h("li", h("div.line", tagLink(tag), h("span.hint", products ? t("onlyFit", products) : t(reason))));
}

function overlapRow({ tag, other, shared, share }) {
  return h("li", h("div.line", tagLink(tag), tagLink(other), h("span.hint", t("shared", shared, percent(share)))));
}

function stepRow([first, ...others]) {
  const text = describe(first) + (others.length ? t("andOthers", others.length) : "");
  const signature = [first.author, first.date && moment(first.date)].filter(Boolean).join(" · ");
  const body = h("div", h(first.undone ? "del" : "span", text), h("p.hint", signature));
  return h("li", body, first.undone ? badge("undone") : undoButton(first.number));
}

function exportCard() {
  async function save(query, button) {
    button.ariaBusy = "true";
    try {
      toast(t("exported", await download("market", { ...query, format: button.value })));
    } catch (error) {
      toast(error.message, { isError: true });
    }
    button.ariaBusy = null;
  }
  const count = (name, value) => h("input", { name, value, type: "number", min: 1, max: 200, required: true });
  const buttons = Object.entries(FORMATS).map(([value, label], at) => h(at ? "button" : "button.primary", { value }, label));
  return card(
    t("export"),
    h("p.hint", t("exportHint")),
    form(
      "form.export",
      save,
      field(t("perShelf"), count("top", 20)),
      field(t("least"), count("least", 5)),
      h("div.actions", buttons),
    ),
  );
}
