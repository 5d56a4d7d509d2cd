// Runs a team's Playwright script on the tab that the gate has opened. The gate does the waiting and
// the timing: each line that this prints with a mark is a request, and is answered by a line.
import { createRequire } from "node:module";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const { playwright, endpoint, tab, script, baseURL, side, timeoutMs, mark } = JSON.parse(process.env.RUMLINE_GATE_RUN);
const answers = createInterface({ input: process.stdin })[Symbol.asyncIterator]();

async function ask(request) {
  console.log(`\n${mark}${JSON.stringify(request)}`);
  if ((await answers.next()).done) process.exit(1);
}

async function findTab(browser) {
  for (const page of browser.contexts().flatMap((context) => context.pages())) {
    const session = await page.context().newCDPSession(page);
    if ((await session.send("Target.getTargetInfo")).targetInfo.targetId == tab) return page;
  }
  throw new Error("the gate's tab is gone");
}

async function waitFor(selector, name) {
  if (typeof selector != "string") throw new Error("waitFor takes a selector as text, not a locator");
  await ask({ selector, name: name && String(name) });
}

try {
  const { default: play } = await import(pathToFileURL(script));
  if (typeof play != "function") throw new Error("its default export must be a function");
  const browser = await createRequire(import.meta.url)(playwright).chromium.connectOverCDP(endpoint);
  const page = await findTab(browser);
  page.setDefaultTimeout(timeoutMs);
  await ask({ ready: true });
  await play({ page, waitFor, baseURL, side });
  await ask({ done: true });
} catch (error) {
  await ask({ error: String(error) });
}
