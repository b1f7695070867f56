// The products of a shelf or a ranking list, as rows or as a grid.

import { amended } from "./address.js";
import { productButtons, standing } from "./curation.js";
import { h, marked } from "./dom.js";
import { number, price, t } from "./language.js";
import { showsImages } from "./session.js";
import { badge, field, hint, select } from "./widgets.js";

export const isWebAddress = (address) => /^(https?:)?\/\//i.test(address ?? ""); // a catalog's could be javascript:

export const layoutField = () =>
  field(
    t("layout"),
    select({ name: "layout" }, [
      ["", t("asList")],
      ["grid", t("asGrid")],
    ]),
  );

export function picture(src) {
  const onerror = (event) => event.target.remove();
  const attributes = { alt: "", loading: "lazy", referrerpolicy: "no-referrer", onerror, src };
  return h("div.picture", isWebAddress(src) && h("img", attributes));
}

export function productList(matches, top, place) {
  const hasPictures = showsImages() && matches.some((match) => isWebAddress(match.image));
  const rows = matches.map((match) => product(match, place, hasPictures));
  return [h("ol.products", rows), matches.length < top && hint(t("shortShelf", matches.length))];
}

/** A link to a product's panel, over whatever the address is when it is followed. */
export function productLink(id, ...text) {
  const link = h("a.title", { href: amended({ product: id }), lang: "zh", "data-key": id }, text);
  link.addEventListener("click", () => (link.href = amended({ product: id })));
  return link;
}

function product(match, place, hasPictures) {
  const traits = [match.product_type, match.category, match.brand, match.shop].filter(Boolean);
  const sales = match.sales !== null && t("sold", number(match.sales));
  const marks = [
    match.status === "pinned" && badge("pinned"),
    ["like", "example"].map((action) => standing(place, action, match.id) && badge(action, t(`kind.${action}`))),
  ];
  return h(
    "li",
    { "data-id": match.id },
    h("span.rank", String(match.rank)),
    hasPictures && picture(match.image),
    h(
      "div.about",
      productLink(match.id, marked(match.title, match.because)),
      hint(marks, [...new Set(traits), sales].filter(Boolean).join(" · ")),
    ),
    h("span.price", match.price !== null && price(match.price)),
    h("div.actions", productButtons(place, match)),
  );
}
