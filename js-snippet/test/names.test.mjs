import assert from "node:assert/strict";
import { test } from "node:test";
import { URL } from "node:url";
import { request, source } from "./source.mjs";

const { targetPath } = await source("waits/target-path");
const { operationOf } = await source("waits/graphql");
const { cacheOf } = await source("cache");

test("a bundle has the same name in every release, and chunks are told apart", () => {
  const names = {
    "/assets/react-dom.Dzbslgj4.js": "/assets/react-dom.:id.js",
    "/assets/index-BxKqPwLm.js": "/assets/index-:id.js",
    "/assets/Inbox-C_3-aZ9q.css": "/assets/Inbox-:id.css",
    "/static/main.3f2a9c1b.chunk.js": "/static/main.:id.chunk.js",
    "/chunks/255-0a1b2c3d4e5f6789.js": "/chunks/255-:id.js",
    "/chunks/4bd1b696-c023c6e3521b1417.js": "/chunks/4bd1b696-:id.js",
    "/chunks/9f8e7d6c5b4a3210.js": "/chunks/chunk~9f8e.js",
    "/js/jquery.validate.js": "/js/jquery.validate.js",
    "/js/Settings.js": "/js/Settings.js",
    "/js/jquery-3.7.1.min.js": "/js/jquery-3.7.1.min.js",
    "/users/48213/avatar.png?token=secret": "/users/:id/avatar.png",
  };
  for (const [path, name] of Object.entries(names)) assert.equal(targetPath(request(path)), name);
});

test("a GraphQL operation is known by its name alone", () => {
  const named = (body, query = "") =>
    operationOf(new URL("https://shop.example/graphql" + query), JSON.stringify(body));
  assert.equal(named({ variables: { operationName: "Ada" }, operationName: "Orders" }), "Orders");
  assert.equal(named({ query: "fragment A on B {c}\n  mutation Save($id: ID) {d}" }), "Save");
  assert.equal(named([{ operationName: "First" }, { operationName: "Second" }]), "First");
  assert.equal(named(undefined, "?operationName=Viewer&variables=secret"), "Viewer");
  assert.equal(named({ query: "query Ada Lovelace" }), undefined);
  assert.equal(named({ operationName: "ada@example.com" }), undefined);
  assert.equal(named({ query: "{viewer}" }), undefined);
});

test("who answered the document", () => {
  const answered = (...timings) =>
    cacheOf({ transferSize: 900, serverTiming: timings.map(([name, description = ""]) => ({ name, description })) });
  assert.equal(answered(["cfCacheStatus", "HIT"]), "hit");
  assert.equal(answered(["cfCacheStatus", "DYNAMIC"]), "miss");
  assert.equal(answered(["cdn-cache", "REVALIDATE"]), "miss");
  assert.equal(answered(["cdn-cache-hit"]), "hit");
  assert.equal(answered(["cdn-cache-miss"]), "miss");
  assert.equal(answered(["cache", "hit"], ["cdn-cache", "MISS"]), "miss");
  assert.equal(answered(["redis-cache", "hit"], ["cache"]), "unknown");
  assert.equal(cacheOf({ transferSize: 0, decodedBodySize: 900 }), "browser");
  assert.equal(cacheOf({ transferSize: 0, decodedBodySize: 900, workerStart: 3 }), "unknown");
});
