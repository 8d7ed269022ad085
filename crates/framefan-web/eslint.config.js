import js from "@eslint/js";
import globals from "globals";

const noMarkup = ["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
  property,
  message: "Users' names must stay text.",
}));

export default [
  { ignores: ["site/vendor"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  {
    files: ["site/**"],
    languageOptions: { globals: globals.browser },
    rules: {
      "no-restricted-properties": ["error", ...noMarkup],
      "no-restricted-syntax": [
        "error",
        { selector: "Property[key.name='dangerouslySetInnerHTML']", message: noMarkup[0].message },
      ],
    },
  },
  // Tests pass functions to the browser.
  { ignores: ["site/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
