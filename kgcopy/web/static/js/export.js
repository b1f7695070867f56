// A button for each format of file.

import { download } from "./api.js";
import { h } from "./dom.js";
import { t } from "./language.js";
import { action, field, toast } from "./widgets.js";

const FORMATS = { xlsx: "Excel", csv: "CSV", json: "JSON", html: "HTML" };

export const countField = (label, name, max = 200) =>
  field(t(label), h("input", { name, type: "number", min: 1, max, required: true }));

/** `query` is asked at each click, and gives nothing if the export must not go ahead. */
export function exportButtons(path, query, formats = Object.keys(FORMATS)) {
  async function save(format) {
    const asked = await query();
    if (asked) toast(t("exported", await download(path, { ...asked, format })));
  }
  return h(
    "div.actions.export",
    formats.map((format) => action("button", FORMATS[format], "", () => save(format))),
  );
}
