// Type-checks dashboards against @grafana/schema: node grafana/typecheck.mjs grafana/dashboards/*.json
// Prints a line for each fault. Each part is checked as a literal, so that unknown keys are faults too.
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import ts from "typescript";

const PANELS = { stat: "Stat", timeseries: "TimeSeries", table: "Table" };
const plugin = (type) =>
  `import("@grafana/schema/dist/esm/raw/composable/${type}/panelcfg/x/${PANELS[type]}PanelCfg_types.gen")`;

// JSON has no enums, and Grafana fills in a panel's missing options.
const PRELUDE = `
import type * as schema from "@grafana/schema";
type Json<T> = T extends string ? \`\${T}\` : T extends object ? { [K in keyof T]: Json<T[K]> } : T;
type Options<T> = T extends string ? \`\${T}\` : T extends object ? { [K in keyof T]?: Options<T[K]> } : T;
// The Prometheus data source keeps these beside the schema's own keys.
type Marker = schema.AnnotationQuery & { expr: string; titleFormat: string; textFormat: string; useValueForTime: boolean };
`;

function* parts({ panels, annotations, templating, ...dashboard }) {
  yield ["Json<schema.Dashboard>", dashboard];
  for (const variable of templating.list) yield ["Json<schema.VariableModel>", variable];
  for (const marker of annotations?.list ?? []) yield ["Json<Marker>", marker];
  for (const panel of panels) {
    yield [`Json<schema.${panel.type === "row" ? "RowPanel" : "Panel"}>`, panel];
    if (panel.type === "row") continue;
    if (!PANELS[panel.type]) throw new Error(`add the panel type ${panel.type} to PANELS`);
    yield [`Options<${plugin(panel.type)}.Options>`, panel.options ?? {}];
    const customs = [panel.fieldConfig?.defaults?.custom];
    for (const { id, value } of (panel.fieldConfig?.overrides ?? []).flatMap((one) => one.properties)) {
      if (id.startsWith("custom.")) customs.push({ [id.slice("custom.".length)]: value });
      else yield ["Json<schema.FieldConfig>", { [id]: value }];
    }
    for (const custom of customs.filter(Boolean)) yield [`Options<${plugin(panel.type)}.FieldConfig>`, custom];
  }
}

// The sources exist only in memory, but beside this file, so that they find node_modules.
const sources = new Map();
for (const path of process.argv.slice(2)) {
  const lines = [...parts(JSON.parse(readFileSync(path, "utf8")))].map(
    ([type, value], index) => `export const part${index}: ${type} = ${JSON.stringify(value)};`,
  );
  sources.set(fileURLToPath(new URL(`${basename(path)}.ts`, import.meta.url)), PRELUDE + lines.join("\n"));
}

const options = {
  strict: true,
  types: [],
  lib: ["lib.es2020.d.ts"],
  module: ts.ModuleKind.ESNext,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
};
const host = ts.createCompilerHost(options);
host.readFile = (path) => sources.get(path) ?? ts.sys.readFile(path);
const program = ts.createProgram([...sources.keys()], options, host);
for (const path of sources.keys()) {
  const file = program.getSourceFile(path);
  for (const fault of [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)]) {
    const message = ts.flattenDiagnosticMessageText(fault.messageText, "\n").split("\n").at(-1).trim();
    console.log(`${basename(path, ".ts")}: ${message}`);
    process.exitCode = 1;
  }
}
