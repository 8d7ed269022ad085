// Single keys press the buttons that name them in `aria-keyshortcuts`.

/** A field can vanish in the middle of a word, and the rest of that must fire nothing. */
const TYPING_MS = 2500;
/** These work wherever they cannot be part of a text. */
const HOLDS = ["B", "P"];

let typedAt = -Infinity;
let wasText = false;

/** @param {KeyboardEvent} event */
function press(event) {
  const target = /** @type {Element} */ (event.target);
  if (["Enter", "Escape", "Tab"].includes(event.key)) typedAt = -Infinity;
  if (event.ctrlKey || event.metaKey || event.altKey || event.key?.length !== 1) return;
  const key = event.key.toUpperCase();
  const isField = target.matches("input[type=text], input[type=search], textarea");
  const isTyping = isField || (target === document.body && event.timeStamp - typedAt < TYPING_MS);
  if (isField) wasText = !target.matches("[inputmode=decimal]");
  if (isTyping) typedAt = event.timeStamp;
  const isMenu = target.matches("select");
  // A menu would jump to the entry that begins with the key, on air.
  if (isMenu && key !== " " && target.closest("#run")) event.preventDefault();
  const isShortcut = HOLDS.includes(key) ? !(isTyping && wasText) : !isTyping && !isMenu;
  const button =
    isShortcut && [...document.querySelectorAll("button")].find((one) => one.getAttribute("aria-keyshortcuts") === key);
  if (!button) return;
  event.preventDefault();
  if (!event.repeat) button.click();
}

export function listenToKeys() {
  addEventListener("keydown", press);
  addEventListener("pointerdown", () => (typedAt = -Infinity));
}
