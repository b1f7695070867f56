// Calls to the server. A failure becomes an Error whose message can be shown.

import { withQuery } from "./address.js";
import { language, said, t } from "./language.js";
import { token } from "./session.js";

const SLOW_MS = 8000;
const slow = new Set(); // the controllers of the requests that have waited so long

export const isWaiting = () => slow.size > 0;
export const stopWaiting = () => slow.forEach((controller) => controller.abort());

const asJson = (response) => response.json();
export const get = (path, query) => request(withQuery(path, query), {}, asJson);

export function post(path, body = {}) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  return request(path, options, asJson);
}

export const upload = (file) =>
  request(withQuery("uploads", { name: file.name }), { method: "POST", body: file }, asJson);

/** A plain link could not carry the token. Resolves to the file's name. */
export function download(path, query) {
  return request(withQuery(path, { ...query, language: language().slice(0, 2) }), {}, async (response) => {
    const link = document.createElement("a");
    link.download = response.headers.get("Content-Disposition").match(/filename="(.+)"/)[1];
    link.href = URL.createObjectURL(await response.blob());
    link.click();
    URL.revokeObjectURL(link.href);
    return link.download;
  });
}

async function request(path, options, read) {
  const controller = new AbortController();
  const headers = { ...options.headers, ...(token.get() && { Authorization: `Bearer ${token.get()}` }) };
  const timer = setTimeout(() => slow.add(controller) && dispatchEvent(new Event("waiting")), SLOW_MS);
  let response;
  try {
    response = await fetch(`api/${path}`, { ...options, headers, signal: controller.signal });
    if (response.ok) return await read(response);
  } catch {
    throw new Error(t(controller.signal.aborted ? "cancelled" : "unreachable"));
  } finally {
    clearTimeout(timer);
    if (slow.delete(controller)) dispatchEvent(new Event("waiting"));
  }
  const failure = await response.json().catch(() => ({ error: t("proxyFailed", response.status) }));
  throw Object.assign(new Error(said(failure, "error")), { status: response.status, code: failure.code });
}
