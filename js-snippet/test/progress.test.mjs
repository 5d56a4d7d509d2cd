import assert from "node:assert/strict";
import { test } from "node:test";
import { request, source } from "./source.mjs";

const { assess, Kind } = await source("waits/progress");
const { Placeholder } = await source("waits/layout");
const { drawnBeforeScriptMs } = await source("waits/late-script");

const [WORD, PARAGRAPH, ARTICLE] = [0.002, 0.03, 0.15];
const piece = (drawnMs, weight, more) => ({ _drawnMs: drawnMs, _weight: weight, ...more });
const SHELL = piece(20, PARAGRAPH, { _isBeside: true });
const FAILED = { _hasFailed: true };

/** The state after five seconds, as "ok 900", "error 400", "loading" or "nothing". */
const state = (kind, pieces, downloads = [], content = {}, facts = {}) => {
  const found = assess(
    {
      _kind: kind,
      _trigger: { _startMs: 1, _handledMs: 16, _control: {} },
      _servedMs: kind == Kind.Load ? 50 : 0,
      ...facts,
    },
    {
      _pieces: pieces,
      _touchesMs: [],
      _placeholder: Placeholder.None,
      _placeholderGoneMs: 0,
      _uncoveredMs: 0,
      ...content,
    },
    downloads,
    5000,
  );
  if (found._isLoading) return "loading";
  return found._endMs ? `${found._hasFailed ? "error" : "ok"} ${found._endMs}` : "nothing";
};

test("a load ends with its content, however much the shell says", () => {
  assert.equal(state(Kind.Load, [SHELL]), "loading");
  assert.equal(state(Kind.Load, [SHELL, piece(900, WORD)], [request("api", 30, 890)]), "ok 900");
});

test("a server-rendered page ends with its document, unless more comes than it had", () => {
  assert.equal(state(Kind.Load, [piece(20, ARTICLE), piece(900, 3 * PARAGRAPH)]), "ok 20");
  assert.equal(state(Kind.Load, [piece(20, PARAGRAPH), piece(900, ARTICLE)]), "ok 900");
});

test("a short answer ends the wait if it took the place of a placeholder beside little else", () => {
  const gone = { _placeholderGoneMs: 900 };
  assert.equal(state(Kind.Route, [piece(20, PARAGRAPH), piece(900, WORD)], [], gone), "ok 900");
  assert.equal(state(Kind.Route, [piece(20, ARTICLE), piece(900, WORD)], [], gone), "ok 20");
});

test("a failure is an error only if the user gets no content or a message", () => {
  const failed = [request("api", 30, 400, FAILED)];
  assert.equal(state(Kind.Load, [SHELL], failed), "error 400");
  assert.equal(state(Kind.Load, [SHELL, piece(410, 3 * WORD)], failed), "error 410");
  assert.equal(state(Kind.Load, [SHELL, piece(410, ARTICLE)], failed), "ok 410");
  assert.equal(state(Kind.Load, [piece(20, ARTICLE), piece(410, WORD)], failed), "ok 20");
  assert.equal(state(Kind.Load, [SHELL], [], {}, { _thrownMs: 300 }), "error 300");
});

test("a request that was tried again, or cut off by leaving, has not failed", () => {
  assert.equal(
    state(Kind.Route, [piece(910, WORD)], [request("api", 30, 400, FAILED), request("api", 500, 900)]),
    "ok 910",
  );
  assert.equal(state(Kind.Load, [SHELL], [request("api", 30, 400, FAILED)], {}, { _reactedMs: 390 }), "loading");
});

test("an interaction is what is drawn in answer, however quickly", () => {
  assert.equal(state(Kind.Interaction, [piece(8, WORD)], [request("api", 2, 7)]), "ok 8");
  assert.equal(state(Kind.Interaction, [piece(3, WORD)], [request("track", 2, 400)]), "nothing");
  assert.equal(state(Kind.Interaction, [], [request("api", 2, 400)], { _touchesMs: [405] }), "ok 405");
  assert.equal(state(Kind.Interaction, [], [request("api", 2, Infinity)]), "loading");
});

test("content from before a late script is dated by the largest paint that shows it, or by the last answer", () => {
  const found = [piece(1, ARTICLE)];
  const paint = (startTime, size, isContent) => ({ startTime, size, element: { contains: () => isContent } });
  const answers = [request("api", 30, 600), request("later", 30, 1200)];
  assert.equal(drawnBeforeScriptMs(found, [paint(40, 900, false), paint(620, 50000, true)], answers, 1000), 620);
  assert.equal(drawnBeforeScriptMs(found, [paint(40, 50000, true), paint(620, 90000, true)], answers, 1000), 40);
  assert.equal(drawnBeforeScriptMs(found, [paint(40, 900, false)], answers, 1000), 600);
  assert.equal(drawnBeforeScriptMs(found, [], answers, 1000), 0);
});
