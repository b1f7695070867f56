// One click does one thing, to the row that it was aimed at, however the page moves meanwhile.

const DOUBLE_CLICK_MS = 600;
const DOUBLE_CLICK_PIXELS = 8;

let lastClick = null; // on a button. A key's click has no place, so two in a row are as near as can be.
let isAiming = false;
let isComposing = false;

/** Whether news from elsewhere must wait: a redraw would move a button from under the pointer, or break off typing. */
export const mustHoldStill = () => isAiming || isComposing || document.querySelector("select:open") !== null;

const isAtLastClick = ({ x, y }) => lastClick && Math.hypot(x - lastClick.x, y - lastClick.y) < DOUBLE_CLICK_PIXELS;

function dropRepeat(event) {
  if (!event.isTrusted) return;
  if (isAtLastClick(event) && (event.detail > 1 || event.timeStamp - lastClick.timeStamp < DOUBLE_CLICK_MS)) {
    event.preventDefault();
    event.stopPropagation();
  } else {
    lastClick = event.target.closest("button") && event;
    isAiming = false;
  }
}

function onKey(event) {
  isAiming = false;
  if (!["Enter", " "].includes(event.key)) lastClick = null;
  else if (event.repeat && event.target.closest("button")) event.preventDefault();
}

function onMove(event) {
  isAiming = !isAtLastClick(event) && event.pointerType === "mouse" && event.target.closest?.("li button") != null;
}

export function steadyThePage() {
  addEventListener("click", dropRepeat, true);
  addEventListener("keydown", onKey, true);
  addEventListener("input", () => (lastClick = null));
  addEventListener("pointermove", onMove);
  document.documentElement.addEventListener("pointerleave", () => (isAiming = false));
  addEventListener("compositionstart", () => (isComposing = true));
  for (const end of ["compositionend", "focusout"]) addEventListener(end, () => (isComposing = false));
}
