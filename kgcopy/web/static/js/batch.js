// Copy for each product of a file.

import { here } from "./address.js";
import { get } from "./api.js";
import { controlFields, controlsOf, copyTabs } from "./controls.js";
import { h } from "./dom.js";
import { exportButtons } from "./export.js";
import { filePicker, previewOf, readingOf, readOptions } from "./files.js";
import { jobPanel, startJob } from "./jobs.js";
import { number, said, t } from "./language.js";
import { follow } from "./loading.js";
import { empty, form, hint, table } from "./widgets.js";

export function batchView() {
  const [controls, options, job] = [controlFields("batch"), readOptions(), jobPanel(outcome)];
  const preview = h("div.stack");
  const order = form("form.card.stack", start, filePicker(), controls.element, h("button.primary", t("writeAll")));
  const file = h("section.card.stack", { "aria-label": t("preview") }, preview, options.element);
  return {
    element: h("div.writing", copyTabs(), order, h("div.stack", job.element, file)),
    show(query) {
      const reading = readingOf(query);
      const draw = async () =>
        query.upload ? (await previewOf(reading)).content : empty(t("noFile"), t("noFileHint"));
      file.hidden = Boolean(query.job) && !query.upload;
      options.element.hidden = !query.upload;
      options.show(query);
      controls.show();
      job.show(query.job);
      follow(preview, query.upload, draw, JSON.stringify(reading));
    },
  };
}

async function start(fields) {
  const { query } = here();
  if (!query.upload) throw new Error(t("noFile"));
  await startJob("write", { ...readingOf(query), ...controlsOf(fields) });
}

async function outcome({ id, state }) {
  if (state !== "done") return null;
  const { written, declined, first } = await get(`jobs/${id}/copies`);
  const rows = first.map((each) => [each.title, each.copy ?? hint(said(each, "reason"))]);
  return [
    h("p", t("batchDone", number(written), number(declined))),
    exportButtons(`jobs/${id}/file`, () => ({}), ["xlsx", "csv"]),
    table([t("title"), t("copy")], rows),
  ];
}
