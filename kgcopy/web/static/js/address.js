// The address holds what is on screen, as `#view?name=value`, so that reload, Back and a copied link all work.

export function withQuery(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value !== "" && value !== null && value !== undefined);
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

export function here() {
  const [, view, query] = location.hash.match(/^#?([^?]*)\??(.*)$/s);
  return { view: view || "shelves", query: Object.fromEntries(new URLSearchParams(query)) };
}

export const addressOf = (view, query) => withQuery(`#${view}`, query);
export const amended = (changes) => addressOf(here().view, { ...here().query, ...changes });

/** With `replace`, Back skips the present address. */
export function go(address, { replace = false } = {}) {
  if (address === location.hash) return;
  history[replace ? "replaceState" : "pushState"](null, "", address);
  dispatchEvent(new Event("moved"));
}

export const amend = (changes, options) => go(amended(changes), options);

/** Put the address's values in a form. What is being typed stays, unless its part of the address has changed. */
export function showIn(form, values) {
  for (const control of form.querySelectorAll("[name]")) {
    const value = String(values[control.name] ?? "");
    if (control.dataset.shown !== value && control.value !== value) control.value = value;
    control.dataset.shown = value;
  }
}
