// Single keys press the buttons that name them in `aria-keyshortcuts`.

const FIELDS = "input[type=text], input[type=search], textarea";
/** These work wherever they cannot be part of a text. */
const HOLDS = ["B", "P"];

/** @type {Element | undefined} A field can vanish before or amid a word, and that must fire nothing. */
let entered;
let isAmidWord = false;

/** @param {KeyboardEvent} event */
function press(event) {
  const target = /** @type {Element} */ (event.target);
  if (["Enter", "Escape", "Tab"].includes(event.key)) [entered, isAmidWord] = [undefined, false];
  if (event.ctrlKey || event.metaKey || event.altKey || event.key?.length !== 1) return;
  const key = event.key.toUpperCase();
  if (target.matches(FIELDS)) entered = target;
  const field = target === entered || (target === document.body && !entered?.isConnected) ? entered : undefined;
  const [isMenu, isOnAir] = [target.matches("select"), Boolean(target.closest("#run"))];
  // A menu would jump to the entry that begins with the key, on air.
  if (isMenu && isOnAir && key !== " ") event.preventDefault();
  const isNumber = field?.matches("[inputmode=decimal]") && (!field.isConnected || (isOnAir && !isAmidWord));
  const takesLetters = field ? !isNumber : isMenu && !isOnAir;
  const isShortcut = HOLDS.includes(key) ? !takesLetters : !field && !isMenu;
  const button =
    isShortcut && [...document.querySelectorAll("button")].find((one) => one.getAttribute("aria-keyshortcuts") === key);
  isAmidWord = Boolean(field) && !button;
  if (!button) return;
  event.preventDefault();
  if (!event.repeat) button.click();
}

/** @param {Event} event */
function enter({ target }) {
  isAmidWord = false;
  entered = target instanceof Element && target.matches(FIELDS) ? target : undefined;
}

export function listenToKeys() {
  addEventListener("keydown", press);
  addEventListener("focusin", enter);
  addEventListener("pointerdown", enter);
}
