// The shelves view: tags on the left, then one tag's shelf and what stands behind it.

import { amend, showIn } from "./address.js";
import { get } from "./api.js";
import { placeOf, verdictButtons } from "./curation.js";
import { priceLimits } from "./decision_text.js";
import { fill, h } from "./dom.js";
import { number, said, t } from "./language.js";
import { follow } from "./loading.js";
import { layoutField, productList } from "./product_list.js";
import { tagFacts } from "./tag_facts.js";
import { tagList } from "./tag_list.js";
import { action, addressForm, badge, empty, field, hint, option, reportFailure, select } from "./widgets.js";

const NO_FILTERS = { category: null, min_price: null, max_price: null };

export function shelvesView() {
  let lastTag = null;
  const shown = {}; // how many of the decisions on the shelf show
  const [heading, shelf, facts] = [h("div.heading"), h("div.shelf"), h("aside.facts")];
  const filters = filterForm();
  const pane = h("div.tag-pane", heading, h("section", filters, shelf), facts);
  const list = tagList(pane);

  return {
    element: h("div.shelves", list.element, pane),
    place: ({ tag }) => tag && { tag, scope: "shelf" },
    show(query) {
      const { tag, category, min_price, max_price, top = 20, layout } = query;
      const asked = { tag, category, min_price, max_price, top };
      if (tag !== lastTag) scrollTo(0, 0);
      lastTag = tag;
      showIn(filters, { ...query, top });
      shelf.classList.toggle("grid", layout === "grid");
      follow(heading, tag, async () => tag && headline(await get("tag", { tag })));
      follow(shelf, asked, () => (tag ? drawShelf(asked) : empty(t("chooseTag"), t("pressEnter"))));
      follow(
        facts,
        tag,
        async () => tag && tagFacts(...(await Promise.all([get("tag", { tag }), placeOf(tag, "shelf")])), shown),
      );
      list.show(query);
    },
  };
}

function filterForm() {
  const known = h("datalist", { id: "categories" });
  const category = h("input", { name: "category", type: "search", list: "categories", maxlength: 200 });
  category.placeholder = t("anyCategory");
  async function suggest() {
    const word = category.value.trim();
    const found = await get("categories", { word });
    if (word === category.value.trim())
      fill(
        known,
        found.map((it) => option(it.category, t("products", number(it.products)))),
      );
  }
  for (const asking of ["focus", "input"]) category.addEventListener(asking, () => suggest().catch(reportFailure));

  const bound = (name) => h("input", { name, type: "number", min: 0, step: "any" });
  return addressForm("form.filters", [
    field(t("category"), category, known),
    field(t("minPrice"), bound("min_price")),
    field(t("maxPrice"), bound("max_price")),
    field(
      t("top"),
      select(
        { name: "top" },
        [20, 50, 100, 200].map((top) => [top, top]),
      ),
    ),
    layoutField(),
  ]);
}

async function drawShelf(asked) {
  const { tag, top } = asked;
  const [shelf, place] = await Promise.all([get("recall", asked), placeOf(tag, "shelf")]);
  if (shelf.matches.length) return [reading(shelf.reading, place), productList(shelf.matches, top, place)];
  const whole = Object.keys(NO_FILTERS).some((name) => asked[name]) ? await get("recall", { tag, top }) : shelf;
  const clear = action("button", "clearFilters", "", () => amend(NO_FILTERS));
  if (whole.matches.length) return empty(t("allFiltered"), t("allFilteredHint"), clear);
  const isRuledOut = place.decisions.some((decision) => decision.tag && ["rule", "ban"].includes(decision.action));
  return [reading(whole.reading, place), empty(t("emptyShelf"), isRuledOut ? t("ruledOut") : said(whole, "reason"))];
}

function reading(read, { decisions }) {
  const examples = decisions.filter(({ action }) => action === "example").length;
  if (examples) return h("p.reading", t("byExamples", examples));
  if (!read) return null;
  const words = { ...read, price: priceLimits(read), zodiac: read.zodiac ? [read.zodiac] : [] };
  const parts = ["needs", "goods", "attributes", "excluded", "price", "zodiac", "served_by"]
    .filter((part) => words[part].length)
    .map((part) => h("span", h("small", t(`read.${part}`)), " ", h("span", { lang: "zh" }, words[part].join("、"))));
  return parts.length > 0 && h("p.reading", h("strong", t("readAs")), parts);
}

function headline({ tag, known }) {
  const about = known && [
    known.kind !== "typed" && t(known.kind),
    known.copies > 0 && t("copies", number(known.copies)),
    known.demand > 0 && t("demand", number(known.demand)),
    known.theme,
  ];
  return [
    h("h1", { lang: "zh" }, tag),
    badge(known?.status ?? "typed"),
    ["rising", "seasonal", "upcoming"].map((state) => known?.[state] && badge(state)),
    hint(known ? about.filter(Boolean).join(" · ") : t("typedHint")),
    h("div.actions", verdictButtons({ tag, status: known?.status })),
  ];
}
