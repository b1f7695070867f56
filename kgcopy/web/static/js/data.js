// The data view: loading a file, the rows that were left out, and going back to an earlier snapshot.

import { addressOf, amend, go, here, showIn } from "./address.js";
import { get, post } from "./api.js";
import { announceChange } from "./decisions.js";
import { h } from "./dom.js";
import { exportButtons } from "./export.js";
import { filePicker, previewOf, readingOf, readOptions } from "./files.js";
import { jobPanel, startJob } from "./jobs.js";
import { moment, number, said, t } from "./language.js";
import { follow } from "./loading.js";
import { workspace } from "./session.js";
import { action, badge, card, confirm, field, hint, paged, row, select, table, toast } from "./widgets.js";

const INPUTS = ["catalog", "demand", "pairs", "knowledge"];
const CHANGES = ["added", "changed", "removed", "rejected"];

const isBuilt = () => workspace.status.products > 0;

export function dataView() {
  const shown = {}; // how many snapshots show
  const [heading, preview, rejects, history, running] = [
    h("div.heading"),
    h("div.stack"),
    h("div"),
    h("div"),
    h("div"),
  ];
  const onchange = () => go(addressOf("data", { input: kinds.value, upload: here().query.upload }));
  const kinds = select(
    { name: "input", onchange },
    INPUTS.map((name) => [name, t(`input.${name}`)]),
  );
  const kind = field(t("fileHolds"), kinds);
  const [options, job] = [readOptions(), jobPanel(outcome)];
  const file = h("section.card.stack", { "aria-label": t("preview") }, preview, options.element);
  const start = card(
    t("loadFile"),
    h(
      "div.stack",
      kind,
      filePicker(() => ({ input: here().query.input })),
    ),
  );
  return {
    element: h(
      "div.two-columns",
      h("div.changes", heading, start, file, job.element, rejects),
      h("aside", running, history),
    ),
    show(query) {
      const reading = readingOf(query);
      showIn(kind, reading);
      kind.hidden = !isBuilt();
      file.hidden = !query.upload || Boolean(query.job);
      options.show(query);
      job.show(query.job);
      follow(heading, isBuilt(), () => [
        h("h1", t(isBuilt() ? "data" : "welcome")),
        hint(t(isBuilt() ? "dataHint" : "welcomeHint")),
      ]);
      follow(preview, query.upload, () => query.upload && drawPreview(reading), JSON.stringify([reading, isBuilt()]));
      follow(rejects, reading.input, () => isBuilt() && drawRejects(reading.input));
      follow(history, "snapshots", () => drawHistory(shown));
      follow(running, query.job, () => drawRunning(query.job));
    },
  };
}

function load(mode, force = false) {
  amend({ mode }, { replace: true });
  return startJob("load", { ...readingOf(here().query), replace: mode === "replace", force });
}

async function drawPreview(reading) {
  const { fields, content } = await previewOf(reading);
  const lacksTitle = reading.input === "catalog" && !fields.includes("title");
  const buttons = isBuilt()
    ? [
        action("button.primary", "loadUpdate", "", () => load("update")),
        action("button", "loadReplace", "", () => load("replace")),
      ]
    : !lacksTitle && action("button.primary", "loadFirst", "", () => load("update"));
  return [
    content,
    lacksTitle && h("p.error", t(isBuilt() ? "onlyUpdates" : "needsTitle")),
    h("div.actions", buttons),
    isBuilt() && hint(t("loadHint")),
  ];
}

function outcome({ state, report, needs_force, command }) {
  const { upload, mode } = here().query;
  const force = async () => (await confirm(t("areYouSure"), h("p", t("forceHint")))) && load(mode, true);
  if (state !== "done") {
    const back = upload && command !== "retrain" && action("button", "backToColumns", "", () => amend({ job: null }));
    return h("div.actions", back, needs_force && action("button.no", "loadAnyway", "", force));
  }
  const counts = [...CHANGES, "total"];
  const rows = inputsOf(report).map((name) => [
    t(`input.${name}`),
    ...counts.map((count) => number(report[name][count])),
  ]);
  return [
    rows.length > 0 && table(["", ...counts.map((count) => t(`count.${count}`))], rows),
    report.retrain_due && hint(t("retrainDue")),
    h(
      "div.actions",
      isBuilt() && h("a.button", { href: addressOf("review") }, t("goReview")),
      report.retrain_due && action("button", "job.retrain", "", () => startJob("retrain")),
    ),
  ];
}

const inputsOf = (report) => INPUTS.filter((name) => CHANGES.some((count) => report[name]?.[count]));

async function drawRejects(input) {
  const { count, latest } = await get("rejects", { input });
  const rows = latest.map((reject) => [reject.file, reject.line, said(reject, "reason"), reject.text]);
  const headings = ["file", "line", "reason", "text"].map((name) => t(`reject.${name}`));
  const exports = exportButtons("rejects/file", () => ({ input }), ["xlsx", "csv"]);
  const about = hint(t("rejectsHint", t(`input.${input}`), number(count), latest.length));
  return count > 0 && card(t("rejects"), about, table(headings, rows), exports);
}

async function drawRunning(shownJob) {
  const others = (await get("jobs")).filter(({ id }) => id !== shownJob);
  const line = ({ id, command, file }) =>
    row(
      h("a", { href: addressOf(command === "write" ? "batch" : "data", { job: id }) }, t(`job.${command}`), " ", file),
    );
  return others.length > 0 && card(t("runningJobs"), h("ul.rows", others.map(line)));
}

async function drawHistory(shown) {
  const snapshots = (await get("snapshots")).reverse();
  return (
    snapshots.length > 0 && card(t("snapshots"), hint(t("snapshotsHint")), paged(snapshots, snapshotRow, shown, 8))
  );
}

function snapshotRow({ number: snapshot, published, job, kept, report }) {
  async function rollBack() {
    if (!(await confirm(t("rollBackTo", snapshot), h("p", t("rollBackHint"))))) return;
    await post("rollback", { snapshot });
    toast(t("rolledBack", snapshot));
    announceChange();
  }
  const change = (name) =>
    t("inputChange", t(`input.${name}`), report[name].added, report[name].changed, report[name].removed);
  const title = t(
    "snapshotOf",
    snapshot,
    t(["build", "refresh", "retrain", "demo"].includes(job) ? `job.${job}` : "job.train"),
  );
  return row(
    [h("p", title), hint(moment(published)), inputsOf(report).map((name) => hint(change(name)))],
    snapshot === workspace.status.snapshot
      ? badge("current")
      : kept && action("button", "rollBack", `#${snapshot}`, rollBack),
  );
}
