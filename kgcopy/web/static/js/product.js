// One product in a panel: how it was read, the tags that it fits, and the decisions that a row has no room for.

import { addressOf, amend } from "./address.js";
import { get } from "./api.js";
import { editForm } from "./curation.js";
import { decide } from "./decisions.js";
import { h } from "./dom.js";
import { percent, price, t } from "./language.js";
import { follow } from "./loading.js";
import { isWebAddress, picture } from "./product_list.js";
import { showsImages } from "./session.js";
import { action, badge, chip, hint, tagLink } from "./widgets.js";

const close = () => amend({ product: null });

export function productPanel() {
  const [body, fits] = [h("div"), h("div.chips")];
  const oncancel = (event) => {
    event.preventDefault();
    close();
  };
  const closer = action("button.quiet.close", "close", "", close);
  const element = h("dialog.product", { "aria-label": t("product"), closedby: "any", oncancel }, closer, body);

  /** `place` is the shelf or list that the panel is opened over, if there is one. */
  function show(id, place) {
    if (!id) return element.close();
    if (!element.open) element.showModal();
    follow(body, [id, place], async () => details(await get("product", { id }), place, fits));
    follow(fits, id, async () => {
      const found = await get("product-tags", { id });
      return found.length ? found.map((fit) => tagLink(fit.tag)) : hint(t("noFits"));
    });
  }
  return { element, show };
}

function details({ reading, category, url, image, ...listing }, place, fits) {
  const { id, title } = reading;
  const retype = (type) => decide("retype", { product: id, type });
  return [
    h("header", showsImages() && isWebAddress(image) && picture(image), h("h2", { lang: "zh" }, title)),
    h(
      "p.hint.links",
      h("span", id),
      listing.price !== null && h("span", price(listing.price)),
      isWebAddress(url) && h("a", { href: url, target: "_blank", rel: "noreferrer" }, t("productPage")),
      h("a", { href: addressOf("write", { title, id }) }, t("writeForIt")),
    ),
    h("h3", t("itsFacts")),
    facts(reading),
    editForm(id, "rightType", "correct", retype),
    h("h3", t("itsTags")),
    fits,
    h("h3", t("curate")),
    edits(reading, category, place),
  ];
}

function facts({ product_type, confidence, corrected, brand, facts, denied }) {
  const sureness = corrected ? badge("corrected") : h("small", t("sureness", percent(confidence)));
  const lines = [
    [t("productType"), product_type ? [chip(product_type), sureness] : t("unknown")],
    brand && [t("brand"), chip(brand)],
    ...[...Map.groupBy(facts, (fact) => fact.attribute)].map(([name, found]) => [
      name,
      found.map((it) => chip(it.value)),
    ]),
    denied.length > 0 && [t("denied"), denied.map((denial) => chip(denial.value))],
  ];
  return h(
    "dl.pairs",
    lines.filter(Boolean).map(([name, values]) => [h("dt", name), h("dd.chips", values)]),
  );
}

function edits({ id, product_type }, category, place) {
  const choose = async (verb, fields) => {
    const isMade = await decide(verb, fields);
    if (isMade) close();
    return isMade;
  };
  const ban = (label, fields) => action("button.no", label, "", () => choose("ban", fields));
  const pin = (position) => choose("pin", { ...place, product: id, position: Number(position) });
  const define = (tag) => choose("define", { tag, products: [id] });
  return [
    place && editForm(id, t("positionIn", place.tag), "pin", pin, { type: "number", min: 1, max: 200 }),
    place?.scope === "shelf" && editForm(id, "exampleOf", "addExample", define, { value: place.tag }),
    h(
      "div.actions",
      ban("banEverywhere", { products: [id] }),
      place &&
        product_type &&
        ban(t("banOn", t("the.type", product_type), place.tag), { ...place, types: [product_type] }),
      place &&
        category &&
        ban(t("banOn", t("the.category", category), place.tag), { ...place, categories: [category] }),
    ),
  ];
}
