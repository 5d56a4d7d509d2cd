import js from "@eslint/js";
import typescript from "typescript-eslint";

export default typescript.config(
  { ignores: ["dist"] },
  js.configs.recommended,
  {
    files: ["**/*.ts"],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      // The snippet stores nothing in the browser and runs under a strict Content Security Policy.
      "no-restricted-globals": ["error", "localStorage", "sessionStorage", "indexedDB", "caches", "cookieStore"],
      "no-restricted-properties": ["error", { object: "document", property: "cookie" }],
      "no-eval": "error",
      "no-new-func": "error",
    },
  },
  { files: ["**/*.mjs"], languageOptions: { globals: { console: "readonly", process: "readonly" } } },
);
