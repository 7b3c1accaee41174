import js from "@eslint/js";

export default [
  js.configs.recommended,
  // The type checker knows which names each file may use.
  { rules: { "no-undef": "off", eqeqeq: "error", "prefer-const": "error" } },
];
