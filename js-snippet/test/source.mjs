// Gives the tests the TypeScript source as modules. None of those that they use touches the page on import.
import { fileURLToPath, URL } from "node:url";
import { buildSync } from "esbuild";

globalThis.location = new URL("https://www.shop.example/orders");

export const source = (path) => {
  const entry = fileURLToPath(new URL(`../src/${path}.ts`, import.meta.url));
  const [{ text }] = buildSync({ entryPoints: [entry], bundle: true, write: false, format: "esm" }).outputFiles;
  return import("data:text/javascript," + encodeURIComponent(text));
};

/** A request to the page's own site, with its timing. */
export const request = (path, startMs, endMs, more) => ({
  name: new URL(path, globalThis.location).href,
  _kind: "request",
  _startMs: startMs,
  _answeredMs: endMs,
  _entry: endMs < Infinity ? { responseEnd: endMs } : undefined,
  ...more,
});
