// What stands behind a tag: its decisions, trend, keywords, sentences and synonyms, and the ways to edit it.

import { trendChart } from "./charts.js";
import { banForm, editForm, proposalRow, shapingCard } from "./curation.js";
import { orderName } from "./decision_text.js";
import { decide } from "./decisions.js";
import { h, marked } from "./dom.js";
import { t } from "./language.js";
import { kept } from "./session.js";
import { card, field, form, hint, input, select } from "./widgets.js";

export function tagFacts({ tag, known, keywords, proposals, columns }, place, shown) {
  const aliases = known?.aliases ?? [];
  const quote = (sentence) => h("blockquote", { lang: "zh" }, marked(sentence, [tag, ...aliases]));
  const rule = place.decisions.findLast(({ action }) => action === "rule");
  return [
    shapingCard(place, shown),
    (known?.copies > 0 || known?.demand > 0) && card(t("trend"), trend(known)),
    keywords.length > 0 && card(t("keywords"), hint(t("keywordsHint")), weights(keywords)),
    known?.examples.length > 0 && card(t("examples"), known.examples.map(quote)),
    known?.quotes.length > 0 && card(t("quotes"), known.quotes.map(quote)),
    aliases.length + proposals.length > 0 && card(t("synonyms"), synonyms(aliases, proposals)),
    card(t("edit"), edits(tag)),
    card(t("rule"), hint(t("ruleHint")), ruleForm(tag, rule ?? {}, columns)),
  ];
}

function trend(tag) {
  if (!tag.periods) return hint(t("noTrend"));
  const verdict = tag.rising ? t(tag.new ? "newSince" : "risingSince", tag.since, tag.lift.toFixed(1)) : t("steady");
  return [h("p", verdict), trendChart(tag)];
}

function weights(keywords) {
  const row = ({ keyword, weight }) => [
    h("dt", { lang: "zh" }, keyword),
    h("dd", h("span.bar", { "--share": weight / keywords[0].weight }), h("small", weight.toFixed(2))),
  ];
  return h("dl.weights", keywords.map(row));
}

function synonyms(aliases, proposals) {
  return [aliases.length > 0 && hint(t("aliases", aliases.join("、"))), h("ul.rows", proposals.map(proposalRow))];
}

/** The address keeps the old name, which goes on leading to the shelf whether or not the decision is undone. */
function edits(tag) {
  const scope = "shelf";
  return [
    editForm(tag, "newName", "rename", (name) => decide("rename", { tag, name, scope })),
    editForm(tag, "mergeInto", "merge", (into) => decide("merge", { tags: [tag], into, scope })),
    banForm({ tag, scope }),
  ];
}

function ruleForm(tag, saved, columns) {
  const amount = (label, name, limits) =>
    field(t(label), input(tag, name, { type: "number", value: saved[name], ...limits }));
  const key = (order, reverse) => JSON.stringify({ order: order ?? null, reverse: Boolean(reverse) });
  const orders = ["sales", "price", ...columns].flatMap((order) => [
    [key(order, false), orderName(order)],
    [key(order, true), t("backwards", orderName(order))],
  ]);
  const order = select({ name: "order" }, [[key(), orderName("fit")], ...orders], key(saved.order, saved.reverse));
  const save = ({ order, categories, ...amounts }) =>
    decide("rule", {
      tag,
      reset: true,
      ...JSON.parse(order),
      ...Object.fromEntries(Object.entries(amounts).filter(([, value]) => value)),
      categories: categories.split(/[;；]/).filter((category) => category.trim()),
    });
  const categories = { value: saved.categories?.join("；"), placeholder: t("partedBySemicolons"), maxlength: 2000 };
  return form(
    "form.fields",
    save,
    amount("ruleMinPrice", "min_price", { min: 0, step: "any" }),
    amount("ruleMaxPrice", "max_price", { min: 0, step: "any" }),
    amount("perType", "per_type", { min: 1, max: 200 }),
    field(t("order"), kept(`${tag} order`, order)),
    h("div.wide", field(t("ruleCategories"), input(tag, "categories", categories))),
    h("button.wide", t("saveRule")),
  );
}
