// Between a show file's values and the text of fields.

import { parseNumber } from "../console/numbers.js";

/** @param {unknown} value */
export function toText(value) {
  const isFlat = Array.isArray(value) && value.every((part) => typeof part !== "object");
  return isFlat ? value.join(", ") : typeof value === "object" ? JSON.stringify(value) : String(value ?? "");
}

/**
 * Empty text is no value. It throws what to tell whoever typed it.
 * @param {string} text
 * @param {string} kind `string`, `number`, `integer`, `numbers`, `strings`, `names` or `any`.
 */
export function fromText(text, kind) {
  const plain = text.trim();
  if (!plain) return undefined;
  if (kind === "string") return text.includes("\n") ? text : plain;
  if (kind === "number" || kind === "integer") return parseNumber(plain, kind === "integer");
  const parts = plain
    .replace(/^\[|\]$/g, "")
    .split(kind === "numbers" ? /[,，\s]+/ : /[,，]/)
    .map((part) => part.trim())
    .filter(Boolean);
  if (kind === "numbers") return parts.map((part) => parseNumber(part));
  if (kind !== "any") return kind === "names" && parts.length === 1 ? parts[0] : parts;
  if (/^(true|false)$/i.test(plain)) return plain.toLowerCase() === "true";
  // With no space after it, one comma is a decimal one.
  const readings = [
    () => parseNumber(plain),
    () => parts.map((part) => parseNumber(part)),
    () => JSON.parse(plain) ?? plain,
  ];
  for (const read of readings) {
    try {
      return read();
    } catch {
      continue;
    }
  }
  return plain;
}
