import assert from "node:assert/strict";
import { test } from "node:test";
import { request, source } from "./source.mjs";

const { criticalPath } = await source("waits/critical-path");
const { awaitedActivities, savedMs } = await source("attribution/savings");

const fileOf = (activity) => activity.name.split("/").pop();

/** Each step of the path as its file, its time and what the event would gain without that file. */
const explained = (endMs, activities) => {
  const path = criticalPath(0, endMs, activities, []);
  const awaited = awaitedActivities(
    0,
    path.map((step) => step._activity),
    activities,
  );
  return path.map(({ _activity: activity, _startMs: fromMs, _endMs: toMs }) => [
    fileOf(activity),
    toMs - fromMs,
    savedMs(0, endMs, awaited, (other) => other.name == activity.name),
  ]);
};

test("a request saves its time although the page goes on before its body has ended", () => {
  const session = { ...request("session", 0, 400), _entry: { responseEnd: 410 } };
  const awaited = [session, request("orders", 401, 1000)];
  assert.equal(
    savedMs(0, 1000, awaited, (other) => other == session),
    410,
  );
});

test("each link of a chain saves its whole time", () => {
  assert.deepEqual(explained(1020, [request("a", 0, 300), request("b", 310, 1000)]), [
    ["b", 690, 690],
    ["a", 300, 300],
  ]);
});

test("of parallel requests the last has the time, and saves only its lead over the next", () => {
  assert.deepEqual(explained(1020, [request("a", 0, 700), request("b", 0, 1000)]), [["b", 1000, 300]]);
});

test("a chain beside a request limits what that saves", () => {
  const activities = [request("slow", 0, 1500), request("a", 0, 500), request("b", 500, 1100)];
  assert.deepEqual(explained(1500, activities), [["slow", 1500, 400]]);
});

test("parallel requests to one target are removed together", () => {
  assert.deepEqual(explained(1000, [request("item", 0, 900), request("item", 0, 1000)]), [["item", 1000, 1000]]);
});

test("a request that a timer started limits nothing", () => {
  assert.deepEqual(explained(1000, [request("a", 0, 1000), request("ping", 800, 850)]), [["a", 1000, 1000]]);
});

test("a script saves its run, until a request that was under way beside it ends", () => {
  const run = request("app.js", 100, 700, { _kind: "execution" });
  assert.deepEqual(explained(700, [request("a", 100, 500), run]), [["app.js", 600, 200]]);
});

test("a download that is merely possible is named only if the page went on right after it", () => {
  assert.equal(criticalPath(0, 1000, [], [request("a", 0, 300)]).length, 0);
  assert.equal(criticalPath(0, 320, [], [request("a", 0, 300)]).length, 1);
});

test("another site's script gives way to the page's own request", () => {
  const tracker = request("https://ads.example/t.js", 0, 1010, { _kind: "scripts" });
  const path = criticalPath(0, 1020, [], [tracker, request("a", 0, 1000)]);
  assert.deepEqual(
    path.map((step) => fileOf(step._activity)),
    ["a"],
  );
});
