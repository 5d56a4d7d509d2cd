// Writes the built files, or with --check fails if they are stale. They are committed, so that
// installing Rumline needs no Node.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";
import { minify_sync as minifySync } from "terser";

const HERE = dirname(fileURLToPath(import.meta.url));
const STATIC = "../collector/rumline_collector/static";
const MAX_GZIPPED_BYTES = { "rumline.js": 5000, "rumline-spa.js": 8000, "rumline-auto.js": 14000 };
/**
 * The minifier renames the properties that begin with one underscore. So those must never leave one
 * script: they are no part of the API, the beacon, the inline queue or what the add-on tells the core.
 */
const INTERNAL_PROPERTIES = /^_[a-z]/;

const INIT_TYPE = `
/** Starts measuring. Later calls return the first result; on a server, the result does nothing. */
export declare function init(options: Options): Rumline;
`;
const AUTO_TYPE = `import type { AutoOptions, Rumline } from "./rumline.js";

/** Like \`init\` of "rumline", with route changes, automatic load stages and attribution. */
export declare function init(options: AutoOptions): Rumline;
`;
const SPA_TYPE = `import type { RouteOptions, Routes, Rumline } from "./rumline.js";

/** Times every route change. Later calls add nothing; on a server, it does nothing. */
export declare function watchRoutes(rumline: Rumline, options?: RouteOptions): Routes;
`;
const GLOBAL_TYPE = `import type { Rumline } from "./rumline.js";

declare global {
  /** Defined by the script tag. */
  var rumline: Rumline;
}
`;

/**
 * @param {string} entry
 * @param {"iife" | "esm"} format
 * @returns {string}
 */
function bundle(entry, format, minify = false) {
  const { outputFiles } = buildSync({
    absWorkingDir: HERE,
    entryPoints: [`src/${entry}`],
    bundle: true,
    write: false,
    target: "es2021",
    format,
    minify,
    mangleProps: minify ? INTERNAL_PROPERTIES : undefined,
    // tsconfig.json would add "use strict", on which nothing here depends.
    tsconfigRaw: {},
  });
  return outputFiles.map((file) => file.text).join("");
}

/**
 * esbuild and then terser gzip smaller than either alone.
 *
 * @param {string} entry
 * @param {"iife" | "esm"} format
 * @returns {string}
 */
function minified(entry, format) {
  const { code } = minifySync(bundle(entry, format, true), {
    ecma: 2020,
    module: format == "esm",
    compress: { passes: 5, lhs_constants: false, inline: 1 },
    // ASCII reads the same whatever encoding the host page has.
    format: { ascii_only: true, wrap_func_args: false },
  });
  return `${code}\n`;
}

const built = {
  [`${STATIC}/rumline.js`]: minified("script.ts", "iife"),
  [`${STATIC}/rumline-spa.js`]: minified("routes-script.ts", "iife"),
  [`${STATIC}/rumline.mjs`]: minified("served-module.ts", "esm"),
  [`${STATIC}/rumline-auto.js`]: minified("auto-script.ts", "iife"),
  [`${STATIC}/rumline-auto.mjs`]: minified("auto-served-module.ts", "esm"),
  "dist/auto.mjs": bundle("auto-module.ts", "esm"),
  "dist/auto.d.ts": AUTO_TYPE,
  "dist/rumline.mjs": bundle("module.ts", "esm"),
  "dist/rumline.d.ts": readFileSync(join(HERE, "src/api.ts"), "utf8") + INIT_TYPE,
  "dist/spa.mjs": bundle("routes-module.ts", "esm"),
  "dist/spa.d.ts": SPA_TYPE,
  "dist/global.d.ts": GLOBAL_TYPE,
  "dist/queue.js": minified("queue.ts", "iife"),
};

const problems = [];
for (const [name, content] of Object.entries(built)) {
  const path = join(HERE, name);
  if (!process.argv.includes("--check")) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
  } else if (!existsSync(path) || readFileSync(path, "utf8") !== content) {
    problems.push(`${name} is stale: run "npm run build" in js-snippet and commit the result.`);
  }
}

for (const [name, limit] of Object.entries(MAX_GZIPPED_BYTES)) {
  const gzippedBytes = gzipSync(built[`${STATIC}/${name}`], { level: 9 }).length;
  console.log(`${name}: ${gzippedBytes} bytes gzipped, of at most ${limit}`);
  if (gzippedBytes > limit) problems.push(`${name} is ${gzippedBytes - limit} bytes over its limit.`);
}
for (const problem of problems) console.error(problem);
process.exitCode = problems.length ? 1 : 0;
