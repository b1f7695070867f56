// The header: the views, the snapshot, and the operator's settings.

import { addressOf } from "./address.js";
import { COPY_VIEWS } from "./controls.js";
import { fill, h } from "./dom.js";
import { language, moment, number, switchLanguage, t } from "./language.js";
import { author, setAuthor, token, wantsImages, workspace } from "./session.js";
import { action, checkbox, field } from "./widgets.js";
import { earlierRuns } from "./writing.js";

const TABS = ["shelves", "rankings", "review", "campaigns", "write", "data"];
const RESUMED = ["shelves", "rankings", "write", "data"];

const lastVisited = {}; // by tab: where it leads back to

/** `restart` draws every view anew. */
export function header(restart) {
  const then = (change) => (event) => {
    change(event);
    restart();
  };
  const [tabs, snapshot] = [h("nav"), h("p.hint")];
  const name = h("input", { value: author(), maxlength: 100, oninput: () => setAuthor(name.value) });
  const images = checkbox(t("showImages"), {
    checked: wantsImages.get(),
    onchange: then(({ target }) => wantsImages.set(target.checked)),
  });
  const leave = action("button", "signOut", "", signOut);
  const settings = h(
    "div.card.stack",
    { id: "settings", popover: true },
    field(t("author"), name),
    images,
    h("a", { href: "docs" }, t("api")),
    leave,
  );
  document.documentElement.lang = language();
  fill(
    document.getElementById("top"),
    h("span.brand", h("img", { src: "static/icon.svg", alt: "" }), "kgcopy"),
    tabs,
    snapshot,
    h("button.quiet", { popovertarget: "settings" }, t("settings")),
    settings,
    h("button.quiet", { onclick: then(switchLanguage), "data-key": "language" }, t("otherLanguage")),
  );

  return function show(view, query) {
    const { status } = workspace;
    const current = COPY_VIEWS.includes(view) ? "write" : view;
    if (RESUMED.includes(current)) lastVisited[current] = addressOf(view, { ...query, product: null });
    const tab = (name) =>
      h("a", { href: lastVisited[name] ?? addressOf(name), "aria-current": name === current && "page" }, t(name));
    document.title = [query.tag ?? query.title, t(current), "kgcopy"].filter(Boolean).join(" · ");
    fill(tabs, TABS.map(tab));
    fill(
      snapshot,
      status?.snapshot && t("snapshot", status.snapshot, number(status.products), moment(status.published)),
    );
    images.hidden = !status?.images;
    leave.hidden = !token.get();
  };
}

function signOut() {
  sessionStorage.clear();
  earlierRuns.set([]);
  location.reload();
}
