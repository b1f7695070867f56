// What is asked of copy, for one product or a whole file, and the links between the ways of working on copy.

import { addressOf, here } from "./address.js";
import { get } from "./api.js";
import { h } from "./dom.js";
import { t } from "./language.js";
import { follow } from "./loading.js";
import { kept, workspace } from "./session.js";
import { field, hint, input, option, select } from "./widgets.js";

const CONTROLS = ["writer", "aspect", "user", "kind", "style", "length", "n", "template"];

export const COPY_VIEWS = ["write", "batch", "check"];

export function copyTabs() {
  const tab = (view) =>
    h("a", { href: addressOf(view), "aria-current": view === here().view && "page" }, t(`tab.${view}`));
  return h("nav.tabs", COPY_VIEWS.map(tab));
}

/** The controls that a form's fields set, as the server takes them. */
export function controlsOf(fields) {
  const given = Object.fromEntries(CONTROLS.filter((name) => fields[name]?.trim()).map((name) => [name, fields[name]]));
  return { ...given, style: given.style ? [given.style] : [] };
}

export function controlFields(owner) {
  const element = h("div.fields");
  const choice = (name, choices, attributes) =>
    field(t(`control.${name}`), kept(`${owner} ${name}`, select({ name, ...attributes }, choices)));
  const optional = (name, values, label = String) =>
    values.length > 0 && choice(name, [["", t("any")], ...values.map((value) => [value, label(value)])]);
  const box = (name, attributes) => field(t(`control.${name}`), input(owner, name, attributes));

  async function draw() {
    const { writer: names } = await get("controls");
    const writers = choice(
      "writer",
      names.map((name, at) => [name, at ? name : t("defaultWriter")]),
      { onchange: show },
    );
    const known = await get("controls", { writer: writers.control.value });
    return [
      names.length > 1 && writers,
      optional("aspect", known.aspect),
      optional("user", known.user, (user) => (/^\d+$/.test(user) ? t("userGroup", user) : user)),
      optional("kind", known.kind, t),
      box("style", { list: "styles", placeholder: t("any") }),
      h(
        "datalist",
        { id: "styles" },
        known.style.map((style) => option(style)),
      ),
      box("length", { type: "number", min: 8, max: 200, placeholder: t("any") }),
      choice(
        "n",
        [1, 2, 3, 5].map((n) => [n, n]),
      ),
      h("div.wide", box("template", { maxlength: 2000, placeholder: "{copy}" }), hint(t("templateHint"))),
    ];
  }

  function show() {
    const writer = element.querySelector("[name=writer]")?.value;
    follow(element, "controls", draw, `${workspace.status.snapshot} ${writer}`);
  }
  return { element, show };
}
