// Patterns are relative to the repository's root, where `make lint` runs.
import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/"] },
  js.configs.recommended,
  { rules: { eqeqeq: ["error", "smart"], "no-var": "error", "prefer-const": "error" } },
  {
    files: ["**/*.js"],
    languageOptions: { sourceType: "script", globals: globals.browser },
  },
  { files: ["src/web/assets/*.js"], languageOptions: { sourceType: "module" } },
  {
    // These files are joined into one scope. ESLint sees one at a time, so tsc checks their names.
    files: ["src/browser/page/*.js"],
    rules: {
      "no-undef": "off",
      "no-redeclare": ["error", { builtinGlobals: false }],
      "no-unused-vars": ["error", { vars: "local" }],
    },
  },
  {
    // Playwright scripts hold callbacks that run in the page.
    files: ["**/*.mjs"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
];
