// The frame: following the address and the workspace, signing in, and the keys.

import { addressOf, go, here } from "./address.js";
import { get, isWaiting, stopWaiting } from "./api.js";
import { batchView } from "./batch.js";
import { campaignsView } from "./campaigns.js";
import { checkingView } from "./checking.js";
import { dataView } from "./data.js";
import { undoLast } from "./decisions.js";
import { fill, h } from "./dom.js";
import { header } from "./header.js";
import { t } from "./language.js";
import { failure, spinner } from "./loading.js";
import { productPanel } from "./product.js";
import { rankingsView } from "./rankings.js";
import { reviewView } from "./review.js";
import { token, workspace } from "./session.js";
import { shelvesView } from "./shelves.js";
import { mustHoldStill, steadyThePage } from "./steady.js";
import { action, card, field, form, hint, toast } from "./widgets.js";
import { writingView } from "./writing.js";

const CATALOG_VIEWS = { shelves: shelvesView, rankings: rankingsView, review: reviewView, campaigns: campaignsView };
const VIEWS = { ...CATALOG_VIEWS, write: writingView, batch: batchView, check: checkingView, data: dataView };
const POLL_MS = 2000;

const [main, banner] = ["view", "banner"].map((id) => document.getElementById(id));
let [opened, showHeader, panel] = []; // made anew for each language
let outage = null; // why the last poll failed
const polls = { started: 0, answered: 0 };

function restart() {
  panel?.element.remove();
  [opened, showHeader, panel] = [{}, header(restart), productPanel()];
  document.body.append(panel.element);
  route();
  drawBanner();
}

function route() {
  const { view, query } = here();
  if (!Object.hasOwn(VIEWS, view)) return go(addressOf("shelves"), { replace: true });
  showHeader(view, query);
  if (!workspace.status) return drawEntrance();
  if (view in CATALOG_VIEWS && !workspace.status.products) return go(addressOf("data"), { replace: true });
  const shown = (opened[view] ??= VIEWS[view]());
  if (main.firstChild !== shown.element) main.replaceChildren(shown.element);
  shown.show(query);
  panel.show(query.product, shown.place?.(query));
}

function drawEntrance() {
  panel.show(null);
  fill(main, !outage ? spinner() : isRefused(outage) ? signIn() : failure(outage, poll));
  document.getElementById("token")?.focus();
}

const isRefused = (error) => error.status === 401 || (error.status === 403 && token.get());

function signIn() {
  const submit = (fields) => {
    token.set(fields.token.trim());
    return poll();
  };
  const input = h("input", { id: "token", name: "token", type: "password", required: true, pattern: "\\s*[!-~]+\\s*" });
  const refusal =
    token.get() && h("p.error", { role: "alert" }, outage.status === 401 ? t("wrongToken") : outage.message);
  const fields = form("form.edit", submit, field(t("token"), input), h("button.primary", t("signIn")));
  return h("div.sign-in", card(t("signIn"), refusal || hint(t("tokenHint")), fields));
}

/** A poll by the clock shows its news only when that disturbs nothing. */
async function poll({ isByClock = false } = {}) {
  const turn = ++polls.started;
  const [status, error] = await get("status").then(
    (status) => [status, null],
    (error) => [null, error],
  );
  polls.answered = Math.max(polls.answered, turn);
  if (turn < polls.answered || (isByClock && !error && mustHoldStill())) return;
  const [before, hadOutage] = [workspace.status, outage !== null];
  outage = error;
  workspace.status = error && !isRefused(error) ? before : status;
  if (before?.snapshot && status && before.snapshot !== status.snapshot) toast(t("newSnapshot", status.snapshot));
  if (!workspace.status || before?.revision !== workspace.status.revision || (hadOutage && !error)) route();
  drawBanner();
}

function drawBanner() {
  const waiting = isWaiting() && h("p", t("stillWaiting"), action("button", "cancel", "", stopWaiting));
  const notice = waiting || (outage && workspace.status && h("p", `${outage.message} ${t("mayBeStale")}`));
  if (banner.textContent !== (notice?.textContent ?? "")) fill(banner, notice);
}

function onKey(event) {
  if (event.target.closest("input, select, textarea, dialog") || event.repeat || !workspace.status) return;
  const box = document.getElementById("find");
  const isUndo = event.key === "z" && (event.ctrlKey || event.metaKey) && !event.shiftKey;
  if (event.key === "/" && box) box.select();
  else if (isUndo && here().view in CATALOG_VIEWS) undoLast();
  else return;
  event.preventDefault();
}

steadyThePage();
for (const move of ["hashchange", "moved"]) addEventListener(move, () => queueMicrotask(route));
addEventListener("keydown", onKey);
addEventListener("changed", () => poll());
addEventListener("waiting", drawBanner);
setInterval(() => {
  if (workspace.status && !document.hidden && polls.started === polls.answered) poll({ isByClock: true });
}, POLL_MS);
restart();
poll();
