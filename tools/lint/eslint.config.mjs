import js from "@eslint/js";

// The type checker knows each platform's globals.
export default [js.configs.recommended, { rules: { "no-undef": "off" } }];
