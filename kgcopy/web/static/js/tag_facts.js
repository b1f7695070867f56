// What stands behind a tag: its trend, keywords, example sentences and synonyms, and the ways to edit it.

import { trendChart } from "./charts.js";
import { decide, mergeButton } from "./curation.js";
import { form, h, marked } from "./dom.js";
import { t } from "./language.js";
import { card, field, shelfAddress, tagLink } from "./widgets.js";

export function tagFacts({ tag, known, keywords, proposals }) {
  const aliases = known?.aliases ?? [];
  const quote = (sentence) => h("blockquote", { lang: "zh" }, marked(sentence, [tag, ...aliases]));
  return [
    known?.copies > 0 && card(t("trend"), trend(known)),
    keywords.length > 0 && card(t("keywords"), h("p.hint", t("keywordsHint")), weights(keywords)),
    known?.examples.length > 0 && card(t("examples"), known.examples.map(quote)),
    aliases.length + proposals.length > 0 && card(t("synonyms"), synonyms(aliases, proposals)),
    card(t("edit"), edits(tag)),
  ];
}

function trend(tag) {
  if (!tag.periods) return h("p.hint", t("noTrend"));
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

export const proposalRow = (proposal) =>
  h("li", h("div", tagLink(proposal.tag), " → ", tagLink(proposal.into)), mergeButton(proposal));

function synonyms(aliases, proposals) {
  const merged = aliases.length > 0 && h("p.hint", t("aliases", aliases.join("、")));
  return [merged, h("ul.rows", proposals.map(proposalRow))];
}

function edits(tag) {
  const edit = (label, button, submit) => {
    const input = h("input", { name: "text", required: true, maxlength: 200, autocomplete: "off" });
    return form("form.edit", ({ text }) => submit(text.trim()), field(t(label), input), h("button", t(button)));
  };
  const follow = (name) => (made) => made && (location.hash = shelfAddress(name));
  return [
    edit("newName", "rename", (name) => decide("rename", { tag, name }).then(follow(name))),
    edit("mergeInto", "merge", (into) => decide("merge", { tags: [tag], into }).then(follow(into))),
    edit("bannedWord", "ban", (word) => decide("ban", { tag, words: [word] })),
  ];
}
