// Building elements. A string always becomes a text node, so a title or a tag is never read as HTML.

import { hasDraft } from "./session.js";

const FOCUSABLE = "a[href], button:enabled, input, select, summary, textarea";

/** h("p.note", { title: "…", onclick }, "text", child): the attributes are optional; null and false are skipped. */
export const h = (selector, ...rest) => assemble("http://www.w3.org/1999/xhtml", selector, rest);
export const svg = (selector, ...rest) => assemble("http://www.w3.org/2000/svg", selector, rest);

function assemble(namespace, selector, children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElementNS(namespace, tag);
  element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (!isPresent(value)) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...nodes(children));
  return element;
}

const isPresent = (value) => value !== null && value !== undefined && value !== false;
const nodes = (children) => children.flat(Infinity).filter(isPresent);

/** Replace the children, keeping the keyboard's place: the control with the same data-key, else the next one. */
export function fill(container, ...children) {
  const focused = document.activeElement;
  const place = [...container.querySelectorAll(FOCUSABLE)].indexOf(focused);
  container.replaceChildren(...nodes(children));
  if (place < 0) return;
  const after = [...container.querySelectorAll(FOCUSABLE)];
  const same = focused.dataset.key && after.find((control) => control.dataset.key === focused.dataset.key);
  const isTyping = same && focused.matches("input, textarea") && hasDraft(focused);
  if (isTyping && same !== focused) same.replaceWith(focused); // it holds the caret, and the typing to undo
  (isTyping ? focused : same || after[place] || after.at(-1))?.focus({ preventScroll: true });
}

export const fieldsOf = (form) => Object.fromEntries(new FormData(form));

const literal = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** The text, with every occurrence of the words inside <mark>. */
export function marked(text, words) {
  const patterns = words.filter(Boolean).map(literal);
  if (!patterns.length) return [text];
  const longestFirst = new RegExp(`(${patterns.sort((a, b) => b.length - a.length).join("|")})`, "i");
  return text.split(longestFirst).map((piece, at) => (at % 2 ? h("mark", piece) : piece));
}
