// Copy for one product: what it rests on, its attention, and the copies written before.

import { addressOf, go, here } from "./address.js";
import { get, post } from "./api.js";
import { copyButton } from "./clipboard.js";
import { controlFields, controlsOf, copyTabs } from "./controls.js";
import { h } from "./dom.js";
import { heatMap } from "./heat_map.js";
import { moment, said, t } from "./language.js";
import { failure, follow, spinner } from "./loading.js";
import { keepDraft, kept, stored, workspace } from "./session.js";
import { badge, card, empty, field, form, hint, paged, row } from "./widgets.js";

const RUNS_KEPT = 50;

export const earlierRuns = stored("runs", [], localStorage); // newest first

export function writingView() {
  let attempt = null; // the request under way or, with its `error`, the one that has just failed
  const shown = {}; // how many earlier runs show
  const title = kept("title", h("textarea", { name: "title", rows: 3, maxlength: 1000, required: true, lang: "zh" }));
  const controls = controlFields("write");
  const [result, earlier] = [h("div.result"), h("div")];
  const order = form(
    "form.card.stack",
    write,
    field(t("title"), title),
    controls.element,
    h("button.primary", t("writeCopy")),
  );
  title.placeholder = t("titleExample");
  title.addEventListener("input", () => {
    go(addressOf("write")); // the product and its copy go with its title
    show({});
  });
  title.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return; // an input method's Enter only picks a word
    event.preventDefault();
    order.requestSubmit();
  });

  async function write(fields) {
    const { id } = subjectOf(here().query);
    const controls = controlsOf(fields);
    const mine = (attempt = { title: fields.title, from: location.hash });
    show(here().query);
    result.scrollIntoView({ block: "nearest" });
    try {
      const written = await post("write", { ...controls, ...(id ? { ids: [id] } : { titles: [fields.title] }) });
      const run = {
        run: written[0].run_id,
        id,
        title: fields.title,
        asked: Number(controls.n),
        date: Date.now(),
        written,
      };
      earlierRuns.set([run, ...earlierRuns.get()].slice(0, RUNS_KEPT));
      attempt = null;
      if (here().view === "write" && title.value === run.title) go(addressOf("write", { run: run.run }));
    } catch (error) {
      mine.error = error;
    }
    if (here().view === "write") show(here().query);
  }

  function show(query) {
    const subject = subjectOf(query);
    if (subject.title && title.value !== subject.title) {
      title.value = subject.title;
      keepDraft(title);
    }
    if (attempt?.title !== title.value || attempt.from !== location.hash) attempt = null;
    controls.show();
    follow(result, [query.run, attempt], () => drawOutcome(subject), 0);
    follow(earlier, "earlier", () => drawEarlier(shown), earlierRuns.get()[0]?.run ?? "");
  }

  function drawOutcome(subject) {
    if (attempt) return attempt.error ? failure(attempt.error, () => order.requestSubmit()) : spinner();
    return subject.written ? drawRun(subject) : empty(t("nothingWritten"), t("nothingWrittenHint"));
  }

  return { element: h("div.writing", copyTabs(), order, h("div.stack", result, earlier)), show };
}

const subjectOf = (query) =>
  earlierRuns.get().find(({ run }) => run === query.run) ?? { id: query.id, title: query.title };

function drawRun({ title, asked, written }) {
  const copies = written.filter((each) => each.copy);
  const about = h("p.hint", { lang: "zh" }, title);
  if (!copies.length) return card(t("copy"), about, empty(t("declined"), said(written[0], "reason")));
  const [grounds, attention] = [h("div"), h("div")];
  function explain({ run_id, copy_id, sources }) {
    follow(grounds, copy_id, () => drawGrounds(title, sources));
    follow(attention, copy_id, async () => heatMap(await get("attention", { run_id, copy_id })));
  }
  explain(copies[0]);

  const draft = (each, at) => {
    const radio = h("input", { type: "radio", name: "draft", checked: at === 0, onchange: () => explain(each) });
    const text = h("label", copies.length > 1 && radio, h("span.copy", { lang: "zh" }, each.copy));
    return row(
      [text, hint(badge("machineWritten"), t("characters", [...each.copy].length))],
      copyButton(each.copy, at + 1),
    );
  };
  return [
    card(
      t("copy"),
      about,
      h("ul.rows", copies.map(draft)),
      copies.length < asked && hint(t("fewerCopies", copies.length)),
    ),
    card(t("grounds"), hint(t("groundsHint")), grounds),
    card(t("attention"), hint(t("attentionHint")), attention),
  ];
}

/** Only the knowledge that the copy draws on, each entry once. */
async function drawGrounds(title, sources) {
  const links = workspace.status.products ? await get("link", { title }) : [];
  const facts = Map.groupBy(
    sources.filter(({ fact }) => fact),
    ({ fact }) => fact,
  );
  const entry = ([fact, parts]) => {
    const link = links.find(({ entity_id }) => entity_id === parts[0].entity_id);
    const said = parts.map(({ text }) => text).join("，");
    return h("li", { lang: "zh" }, h("p", h("mark", fact), ` → ${said}`), link && hint(link.description));
  };
  return facts.size ? h("ul.entities", [...facts].map(entry)) : hint(t("noGrounds"));
}

function drawEarlier(shown) {
  const runs = earlierRuns.get().filter(({ written }) => written[0].copy);
  const line = ({ run, title, date, written }) =>
    row([
      h("a", { href: addressOf("write", { run }), lang: "zh" }, title),
      h("p.hint.clipped", `${moment(date)} · ${written[0].copy}`),
    ]);
  return runs.length > 0 && card(t("earlierCopies"), paged(runs, line, shown, 5));
}
