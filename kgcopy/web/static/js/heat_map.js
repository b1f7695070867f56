// Attention as a table: a row for each word of the title, a column for each word of the copy.

import { h } from "./dom.js";
import { percent, t } from "./language.js";

export function heatMap({ title_words, words, weights }) {
  const cell = (from, step) => {
    const weight = weights[step][from];
    return h("td", { "--share": weight, title: `${words[step]} ← ${title_words[from]} ${percent(weight)}` });
  };
  const table = h(
    "table",
    { lang: "zh" },
    h(
      "thead",
      h(
        "tr",
        h("td"),
        words.map((word) => h("th", { scope: "col" }, h("span", word))),
      ),
    ),
    h(
      "tbody",
      title_words.map((word, from) =>
        h(
          "tr",
          h("th", { scope: "row" }, word),
          words.map((_, step) => cell(from, step)),
        ),
      ),
    ),
  );
  return [
    h("div.heat-map", { tabindex: 0, role: "group", "aria-label": t("attention") }, table),
    h("p.hint.scale", percent(0), h("span"), percent(1)),
  ];
}
