// The small parts that every view shares.

import { addressOf, amend } from "./address.js";
import { fieldsOf, fill, h } from "./dom.js";
import { t } from "./language.js";
import { dropDrafts, kept } from "./session.js";

const TOAST_MS = 10_000;

export const badge = (kind, text = t(kind)) => h("span.badge", { "data-kind": kind }, text);
export const hint = (...text) => h("p.hint", text);
export const empty = (headline, advice, ...more) =>
  h("div.state", h("strong", headline), advice && h("p", advice), more);
export const field = (label, ...control) => h("label.field", h("span", label), control);
export const card = (title, ...children) => h("section.card", { "aria-label": title }, h("h2", title), children);
export const option = (value, label = value) => h("option", { value }, label);
export const chip = (text) => h("span.tag", { lang: "zh" }, text);
export const tagLink = (tag) => h("a.tag", { href: addressOf("shelves", { tag }), lang: "zh" }, tag);
export const row = (body, ...buttons) => h("li", h("div", body), h("div.actions", buttons));
export const checkbox = (label, attributes) => h("label.check", h("input", { type: "checkbox", ...attributes }), label);

/** An input whose text is kept as a draft, apart for each `owner`. */
export const input = (owner, name, attributes) =>
  kept(`${owner} ${name}`, h("input", { name, maxlength: 200, autocomplete: "off", ...attributes }));

/** `choices` are pairs of a value and its label. */
export function select(attributes, choices, chosen) {
  const options = choices.map(([value, label]) => h("option", { value, selected: value === chosen }, label));
  return h("select", attributes, options);
}

export function table(headings, rows) {
  const head = h(
    "thead",
    h(
      "tr",
      headings.map((heading) => h("th", { scope: "col" }, heading)),
    ),
  );
  const body = h(
    "tbody",
    rows.map((cells) =>
      h(
        "tr",
        cells.map((cell) => h("td", { lang: "zh" }, cell)),
      ),
    ),
  );
  return h("div.table", { tabindex: 0 }, h("table", head, body));
}

/** Do `work` unless the element is still at its last, and report any failure. */
async function once(element, work) {
  if (element.ariaBusy) return;
  element.ariaBusy = "true";
  try {
    await work();
  } catch (error) {
    reportFailure(error);
  } finally {
    element.ariaBusy = null;
  }
}

/** A button that says what it acts on, for screen readers and for `fill`. */
export function action(selector, label, subject, act) {
  const name = [t(label), subject].filter(Boolean).join(" ");
  const onclick = () => button.ariaDisabled || once(button, act);
  const button = h(selector, { type: "button", "aria-label": name, "data-key": name, onclick }, t(label));
  return button;
}

/** `submit` gets the fields as an object. If it resolves to true, the form is emptied. */
export function form(selector, submit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    once(element, async () => (await submit(fieldsOf(element))) === true && dropDrafts(element));
  };
  const element = h(selector, { onsubmit }, children);
  return element;
}

/** A form whose fields go into the address as they change. `options` are those of `go`. */
export function addressForm(selector, children, options) {
  const element = form(selector, () => {}, children);
  element.addEventListener("change", () => element.reportValidity() && amend(fieldsOf(element), options));
  return element;
}

export function toast(message, { buttons = [], isError = false } = {}) {
  const region = document.getElementById("toast");
  const note = h(isError ? "div.error" : "div", h("span", message), buttons);
  region.replaceChildren(note);
  region.hidePopover();
  region.showPopover(); // above any dialog
  const expire = () => (note.matches(":hover, :focus-within") ? setTimeout(expire, 1000) : note.remove());
  setTimeout(expire, TOAST_MS);
}

export const reportFailure = (error, ...buttons) => toast(error.message, { buttons, isError: true });

/** Resolves to whether the operator agreed. */
export function confirm(title, ...content) {
  return new Promise((resolve) => {
    const answer = (selector, label) => h(selector, { onclick: () => dialog.close(label) }, t(label));
    const onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "confirm");
    };
    const buttons = h("div.actions", answer("button.primary", "confirm"), answer("button", "cancel"));
    const dialog = h("dialog.confirm", { "aria-label": title, onclose }, h("h2", title), content, buttons);
    document.body.append(dialog);
    dialog.showModal();
  });
}

/** A long list shows its first rows, and the rest a page at a time. `shown` remembers how many, across redraws. */
export function paged(items, draw, shown, page = 12) {
  const list = h("ul.rows");
  const show = (count) => {
    shown.count = count;
    const more = h("button.quiet", { type: "button", onclick: () => show(count + 4 * page) });
    more.append(t("more", items.length - count));
    fill(list, items.slice(0, count).map(draw), items.length > count && h("li.more", more));
  };
  show(shown.count ?? page);
  return list;
}
