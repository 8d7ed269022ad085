import js from "@eslint/js";
import globals from "globals";

const noMarkup = ["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
  property,
  message: "Users' names must stay text.",
}));

export default [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  {
    files: ["site/**"],
    languageOptions: { globals: globals.browser },
    rules: { "no-restricted-properties": ["error", ...noMarkup] },
  },
  // Tests pass functions to the browser.
  { ignores: ["site/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
