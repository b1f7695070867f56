// Sending a file, and correcting how its columns are read. The address holds the upload and the corrections.

import { addressOf, amend, go, here, showIn } from "./address.js";
import { post, upload } from "./api.js";
import { h } from "./dom.js";
import { has, t } from "./language.js";
import { workspace } from "./session.js";
import { addressForm, field, hint, reportFailure, select, table } from "./widgets.js";

const FIELDS = {
  catalog: "title id price sales stock status category brand shop url image attributes details date",
  pairs: "title copy category date attributes details",
  demand: "phrase text count date product_id stars",
};
const OPTIONS = ["sheet", "encoding", "date_order", "decimal"];

const megabytes = () => Math.floor(workspace.status.upload_bytes / 2 ** 20);

/** `kept` gives the part of the address that outlasts a new file. */
export function filePicker(kept = () => ({})) {
  async function send() {
    const [file] = picker.files;
    if (!file) return;
    if (file.size > workspace.status.upload_bytes) throw new Error(t("tooLarge", file.name, megabytes()));
    const { view } = here();
    const sent = await upload(file);
    if (here().view === view) go(addressOf(view, { ...kept(), ...sent }));
  }
  async function onchange() {
    progress.hidden = false;
    await send().catch(reportFailure);
    progress.hidden = true;
    picker.value = "";
  }
  const picker = h("input.unseen", { type: "file", onchange });
  const progress = h("progress", { hidden: true, "aria-label": t("uploading") });
  return h("div.picker", h("label.button", picker, t("chooseFile")), progress, hint(t("fileHint", megabytes())));
}

/** What the server needs to read the file as the address says. */
export function readingOf(query) {
  const named = Object.entries(query).filter(([name]) => name.startsWith("column."));
  const columns = Object.fromEntries(
    named.map(([name, key]) => [name.slice("column.".length), key === "-" ? "" : key]),
  );
  const options = Object.fromEntries(OPTIONS.map((name) => [name, query[name]]));
  return { upload: query.upload, input: query.input ?? "catalog", columns, ...options };
}

export async function previewOf(reading) {
  const { file, columns } = await post("uploads/preview", reading);
  const rows = (columns[0]?.cells ?? []).map((_, at) => columns.map(({ cells }) => cells[at]));
  const headings = columns.map((column, at) =>
    columnHeading(column, column.header || t("columnNumber", at + 1), reading),
  );
  const fields = columns.map(({ field }) => field);
  const content = columns.length > 0 && [hint(t("columnsHint")), table(headings, rows)];
  return { fields, content: [h("h2", file), content] };
}

function columnHeading({ key, field }, name, { input, columns }) {
  const offered = new Set([...FIELDS[input].split(" "), field].filter(Boolean));
  const label = (it) => t(has(`field.${it}`) ? `field.${it}` : "field.detail");
  const onchange = ({ target }) => {
    const freed = [field, ...Object.keys(columns).filter((other) => columns[other] === key)].filter(Boolean);
    const changes = Object.fromEntries(freed.map((other) => [`column.${other}`, "-"]));
    amend({ ...changes, ...(target.value && { [`column.${target.value}`]: key }) }, { replace: true });
  };
  const choices = [["", t("field.none")], ...[...offered].map((it) => [it, label(it)])];
  const attributes = { "aria-label": t("readColumnAs", name), "data-key": key, "data-read": field !== null, onchange };
  return [select(attributes, choices, field), h("p", { lang: "zh" }, name)];
}

export function readOptions() {
  const auto = ["", t("automatic")];
  const controls = [
    field(t("sheet"), h("input", { name: "sheet", maxlength: 200, placeholder: t("automatic") })),
    field(
      t("encoding"),
      select({ name: "encoding" }, [auto, ...["utf-8", "gbk", "big5", "utf-16"].map((it) => [it, it])]),
    ),
    field(t("dateOrder"), select({ name: "date_order" }, [auto, ...["ymd", "mdy", "dmy"].map((it) => [it, t(it)])])),
    field(t("decimal"), select({ name: "decimal" }, [auto, ["point", "1,234.5"], ["comma", "1.234,5"]])),
  ];
  const fields = addressForm("form.filters", controls, { replace: true });
  return { element: h("details", h("summary", t("readOptions")), fields), show: (query) => showIn(fields, query) };
}
