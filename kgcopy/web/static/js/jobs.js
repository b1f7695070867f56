// A job's progress and its end. The server runs it, so the page may be closed meanwhile.

import { amend } from "./address.js";
import { get, post } from "./api.js";
import { announceChange } from "./decisions.js";
import { h } from "./dom.js";
import { isChinese, said, t } from "./language.js";
import { follow } from "./loading.js";
import { workspace } from "./session.js";
import { action, badge, hint } from "./widgets.js";

const POLL_MS = 1000;

export async function startJob(path, body) {
  amend({ job: (await post(`jobs/${path}`, body)).id });
}

/** `outcome` draws what a job that has ended has made. */
export function jobPanel(outcome) {
  let [job, turn, timer] = [null, 0, null];
  const element = h("div.job");

  async function draw(id) {
    const state = await get(`jobs/${encodeURIComponent(id)}`);
    const isRunning = state.state === "running";
    clearTimeout(timer);
    if (isRunning) timer = setTimeout(() => show(job, turn + 1), POLL_MS);
    else announceChange();
    const stop = isRunning && action("button.no", "stop", "", () => post(`jobs/${id}/stop`));
    const title = [t(`job.${state.command}`), state.file].filter(Boolean).join(" · ");
    return h(
      "section.card",
      { "aria-label": t("job") },
      h("div.heading", h("h2", title), badge(state.state, t(`state.${state.state}`)), stop),
      isRunning && [h("progress", { max: 100, value: state.steps.at(-1)?.percent }), hint(t("jobHint"))],
      h(
        "ol.steps",
        state.steps.map((step) => h("li", said(step, "text"))),
      ),
      state.error &&
        h("p.error", { role: "alert" }, isChinese() && !state.error_zh && t("inEnglish"), said(state, "error")),
      !isRunning && (await outcome(state)),
    );
  }

  function show(id, nextTurn = turn) {
    [job, turn] = [id, nextTurn];
    element.hidden = !id;
    follow(element, id, () => id && draw(id), `${turn} ${workspace.status.snapshot}`);
  }
  return { element, show };
}
