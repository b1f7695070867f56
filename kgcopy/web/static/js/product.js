// One product in a dialog: the tags that it fits, and the decisions that a shelf's row has no room for.

import { get, withQuery } from "./api.js";
import { decide } from "./curation.js";
import { form, h } from "./dom.js";
import { t } from "./language.js";
import { field, load, tagLink } from "./widgets.js";

export function showProduct({ tag, id, title, rank, category, url }) {
  const dialog = h("dialog.product", { "aria-label": title, closedby: "any", onclose: () => dialog.remove() });
  const close = () => dialog.close();
  const choose = (verb, fields) => {
    close();
    decide(verb, fields);
  };
  const ban = (label, fields) => h("button.no", { onclick: () => choose("ban", fields) }, label);
  const fits = h("div.chips", { onclick: (event) => event.target.closest("a") && close() });
  const isWebAddress = /^(https?:)?\/\//i.test(url ?? ""); // a catalog's link could be javascript:

  dialog.append(
    h("header", h("h2", { lang: "zh" }, title), h("button.quiet", { onclick: close }, t("close"))),
    h(
      "p.hint.links",
      h("span", id),
      isWebAddress && h("a", { href: url, target: "_blank", rel: "noreferrer" }, t("productPage")),
      h("a", { href: withQuery("#write", { title, id }), onclick: close }, t("writeForIt")),
    ),
    h("h3", t("itsTags")),
    fits,
    h("h3", t("curate")),
    form(
      "form.edit",
      ({ position }) => choose("pin", { tag, product: id, position: Number(position) }),
      field(
        t("positionIn", tag),
        h("input", { name: "position", type: "number", min: 1, value: rank, required: true }),
      ),
      h("button", t("pin")),
    ),
    form(
      "form.edit",
      (fields) => choose("define", { tag: fields.tag, products: [id] }),
      field(t("exampleOf"), h("input", { name: "tag", value: tag, maxlength: 200, required: true })),
      h("button", t("addExample")),
    ),
    h(
      "div.actions",
      ban(t("banEverywhere"), { products: [id] }),
      category && ban(t("banCategory", category, tag), { tag, categories: [category] }),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  load(fits, async () => {
    const found = await get("product-tags", { id });
    return found.length ? found.map((fit) => tagLink(fit.tag)) : h("p.hint", t("noFits"));
  });
}
