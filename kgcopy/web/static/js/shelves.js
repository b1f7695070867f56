// The shelves view: tags on the left, then one tag's shelf and what stands behind it.

import { get } from "./api.js";
import { banButton, pinButton, unpinButton, verdictButtons } from "./curation.js";
import { fieldsOf, fill, form, h, marked } from "./dom.js";
import { number, price, t } from "./language.js";
import { showProduct } from "./product.js";
import { tagFacts } from "./tag_facts.js";
import { tagList } from "./tag_list.js";
import { badge, empty, field, load, option } from "./widgets.js";

export function shelvesView() {
  let tag = null;
  const list = tagList(() => (heading.querySelector("button") ?? categories).focus());
  const heading = h("div.heading");
  const shelf = h("div.shelf");
  const facts = h("aside.facts");
  const categories = h("select", { name: "category" }, option("", t("anyCategory")));
  const bound = (name) => h("input", { name, type: "number", min: 0, step: "any" });
  const filters = form(
    "form.filters",
    loadShelf,
    field(t("category"), categories),
    field(t("minPrice"), bound("min_price")),
    field(t("maxPrice"), bound("max_price")),
    field(
      t("top"),
      h(
        "select",
        { name: "top" },
        [20, 50, 100].map((top) => option(top)),
      ),
    ),
  );
  filters.addEventListener("change", loadShelf);

  function loadShelf() {
    return load(shelf, async () => {
      const query = { tag, ...fieldsOf(filters) };
      const { matches, reason } = await get("recall", query);
      if (!matches.length) return empty(t("emptyShelf"), t(reason));
      const nextPin =
        1 +
        Math.max(
          0,
          matches.findIndex((match) => !isPinned(match)),
        );
      return [
        h(
          "ol.card.products",
          matches.map((match) => product(match, nextPin)),
        ),
        matches.length < query.top && h("p.hint", t("shortShelf", matches.length)),
      ];
    });
  }

  function loadTag() {
    if (!tag) return fill(shelf, empty(t("noTags"), t("pressEnter")));
    const asked = tag;
    list.select(tag);
    if (heading.dataset.tag !== tag) {
      heading.dataset.tag = tag;
      fill(heading, h("h1", { lang: "zh" }, tag));
      scrollTo(0, 0);
    }
    loadShelf();
    load(facts, async () => {
      const about = await get("tag", { tag: asked });
      if (asked === tag) fill(heading, headline(about));
      return tagFacts(about);
    });
  }

  async function loadCategories() {
    const chosen = categories.value;
    const known = await get("categories").catch(() => []); // the shelf shows any failure
    const options = known.map(({ category, products }) => option(category, `${category} (${number(products)})`));
    fill(categories, categories.firstChild, options);
    categories.value = known.some(({ category }) => category === chosen) ? chosen : "";
  }

  return {
    element: h("div.shelves", list.element, h("div.tag-pane", heading, h("section", filters, shelf), facts)),
    async show(query, changes) {
      if (changes.snapshot) loadCategories();
      const listed = changes.decisions && list.reload();
      if (!query.get("tag")) await listed;
      tag = query.get("tag") || tag || list.first();
      loadTag();
    },
  };
}

const isPinned = (match) => match.status === "pinned";

function headline({ tag, known }) {
  const about = known && [t(known.kind), known.copies > 0 && t("copies", number(known.copies)), known.theme];
  return [
    h("h1", { lang: "zh" }, tag),
    badge(known?.status ?? "typed"),
    known?.rising && badge("rising"),
    h("p.hint", known ? about.filter(Boolean).join(" · ") : t("typedHint")),
    h("div.actions", verdictButtons({ tag, status: known?.status })),
  ];
}

function product(match, nextPin) {
  const { tag, title, because } = match;
  const traits = [match.product_type, match.category, match.brand, match.shop].filter(Boolean);
  const sales = match.sales !== null && t("sold", number(match.sales));
  const open = { type: "button", lang: "zh", onclick: () => showProduct(match) };
  return h(
    "li",
    { "data-id": match.id },
    h("span.rank", String(match.rank)),
    h(
      "div",
      h("button.title", open, marked(title, because)),
      h("p.hint", isPinned(match) && badge("pinned"), [...new Set(traits), sales].filter(Boolean).join(" · ")),
    ),
    h("span.price", match.price !== null && price(match.price)),
    h("div.actions", isPinned(match) ? unpinButton(match) : pinButton(tag, match, nextPin), banButton(tag, match)),
  );
}
