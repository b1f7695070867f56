// What this tab remembers: who is at it, what they have typed, and the state of the workspace.

export const workspace = { status: null };

/** A value in the tab's storage or, with `localStorage`, the browser's. */
export function stored(key, fallback, storage = sessionStorage) {
  return {
    get: () => JSON.parse(storage.getItem(`kgcopy.${key}`)) ?? fallback,
    set: (value) => storage.setItem(`kgcopy.${key}`, JSON.stringify(value)),
  };
}

export const token = stored("token", null);
export const wantsImages = stored("images", true, localStorage);
export const showsImages = () => workspace.status.images && wantsImages.get();

// Each tab signs with its own name. A new one starts from the name that was last given.
const lastAuthor = stored("author", "", localStorage);
const tabAuthor = stored("author", lastAuthor.get());
export const author = tabAuthor.get;

export function setAuthor(name) {
  for (const place of [tabAuthor, lastAuthor]) place.set(name.trim());
}

const draft = (key) => stored(`draft.${key}`, null);
export const hasDraft = (control) => draft(control.dataset.key).get() !== null;
export const keepDraft = (control) => draft(control.dataset.key).set(control.value);

/** Keep what is typed in a control through redraws, reloads and the language switch. */
export function kept(key, control) {
  control.dataset.key = key;
  if (hasDraft(control)) control.value = draft(key).get();
  if (control.selectedIndex < 0) control.selectedIndex = 0;
  control.addEventListener("input", () => keepDraft(control));
  return control;
}

export function dropDrafts(form) {
  for (const control of form.querySelectorAll("[name][data-key]")) draft(control.dataset.key).set(null);
  form.reset();
}
