/**
 * Reads a number as people type it, with a point or a comma. It throws what to tell them.
 * @param {string} text
 */
export function parseNumber(text, isWhole = false) {
  const plain = text.normalize("NFKC").trim().replace("−", "-");
  if (/^[+-]?[1-9]\d{0,2},\d{3}$/.test(plain))
    throw new Error(`Write ${plain.replace(",", "")} or ${plain.replace(",", ".")}.`);
  const number = /^[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?$/i.test(plain) ? Number(plain.replace(",", ".")) : NaN;
  if (!Number.isFinite(number)) throw new Error("It takes a number, such as 0.5.");
  if (isWhole && !Number.isInteger(number)) throw new Error("It takes a whole number.");
  return number;
}

/** @param {number} number */
export function formatNumber(number) {
  return String(Number(Math.abs(number) >= 1 ? number.toFixed(3) : number.toPrecision(3)));
}
