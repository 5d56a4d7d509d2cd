// src/guard.ts
var guard = (action) => (...args) => {
  try {
    const root = window.Zone?.root;
    return root ? root.run(() => action(...args)) : action(...args);
  } catch {
  }
};

// src/frame.ts
var afterFrame = (action) => {
  const channel = new MessageChannel();
  channel.port1.onmessage = action;
  requestAnimationFrame(() => channel.port2.postMessage(0));
};

// src/routes/watch.ts
var patch = (host, name, after, original = host[name]) => host[name] = function(...args) {
  const result = original.apply(this, args);
  try {
    return after(result, this, ...args) || result;
  } catch {
    return result;
  }
};
var watch = (host, options) => {
  const ignored = RegExp("/beacon$|" + (options.ignore || "^$"));
  let pending = [];
  let answered = [];
  let path = location.pathname;
  let inputMs;
  let linkPath;
  let working;
  let route;
  let startMs;
  let changedMs;
  let paintedMs;
  const awaitRest = () => {
    const finishIfAtRest = () => {
      if (working == finishIfAtRest && !pending.some((request) => request.startTime >= (route ? startMs : inputMs))) {
        if (route) {
          let renderMs = changedMs - startMs;
          let untilMs = changedMs;
          for (const request of answered) {
            if (request.startTime >= startMs && request.responseEnd <= changedMs) {
              const waitMs = Math.min(untilMs, request.responseEnd) - (untilMs = Math.min(untilMs, request.startTime));
              renderMs -= waitMs;
              route.add("request", waitMs);
              for (const timing of request.serverTiming) {
                if (timing.duration) route.add("server-" + timing.name, timing.duration);
              }
              if (request.responseStatus >= 500) route.fail();
            }
          }
          route.add("render", renderMs);
          route.add("paint", paintedMs - changedMs);
          route.end({ endTime: paintedMs });
        }
        changes.disconnect();
        route = working = void 0;
      }
    };
    working = finishIfAtRest;
    (self.requestIdleCallback || setTimeout)(() => afterFrame(finishIfAtRest), [200]);
  };
  const changed = () => {
    const atMs = performance.now();
    afterFrame(() => {
      changedMs = atMs;
      paintedMs = performance.now();
    });
  };
  const changes = new MutationObserver(changed);
  const routed = (evenWithoutInput) => {
    if (path != (path = location.pathname)) {
      const clickedMs = (working || linkPath == path) && inputMs;
      if (route && !clickedMs) route.rename();
      else if (clickedMs || evenWithoutInput) {
        route?.abort();
        route = host.rumline?.start("", { startTime: startMs = clickedMs || performance.now() });
        changes.observe(document, { subtree: true, childList: true, characterData: true });
      }
      inputMs = 0;
      changed();
      awaitRest();
    }
  };
  const begin = (url) => {
    const request = { startTime: performance.now() };
    if (!ignored.test(url)) pending = [request, ...pending].slice(0, 200);
    return () => {
      request.startTime = -1;
      if (working) awaitRest();
    };
  };
  const reading = (result, response, target = response) => result.finally(begin(target.url || target));
  for (const type of ["click", "keydown", "popstate"]) {
    addEventListener(
      type,
      (event) => {
        inputMs = event.timeStamp;
        linkPath = event.target.closest?.("a")?.pathname;
        awaitRest();
        if (type == "popstate") routed();
      },
      true
    );
  }
  patch(history, "pushState", () => routed(1));
  patch(history, "replaceState", () => routed());
  patch(self, "fetch", reading);
  patch(
    XMLHttpRequest.prototype,
    "open",
    (_, request, __, url) => request.addEventListener("loadend", begin(url))
  );
  patch(Response.prototype, "json", reading);
  patch(Response.prototype, "text", reading);
  new PerformanceObserver((list) => {
    for (const request of list.getEntries()) {
      if (/^[fxs]/.test(request.initiatorType) && !ignored.test(request.name)) {
        answered = [request, ...answered].slice(0, 200);
      }
    }
  }).observe({ type: "resource" });
};

// src/routes-module.ts
var watching = false;
var latest;
var watchRoutes = (rumline, options = {}) => {
  if (typeof document != "undefined" && !watching) {
    watching = true;
    guard(watch)({ rumline: { start: (name, given) => latest = rumline.start(name, given) } }, options);
  }
  return { rename: (name) => latest?.rename(name) };
};
export {
  watchRoutes
};
