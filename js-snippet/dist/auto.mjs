// src/guard.ts
var guard = (action) => (...args) => {
  try {
    const root = window.Zone?.root;
    return root ? root.run(() => action(...args)) : action(...args);
  } catch {
  }
};
var listen = (type, action) => addEventListener(type, guard(action), true);

// src/clock.ts
var TOLERANCE_MS = 50;
var first;
var latest;
var jumpSeenAt = 0;
var jumped = (from, to) => Math.abs(to._wallMs - from._wallMs - (to._pageMs - from._pageMs)) > TOLERANCE_MS;
var near = (mark, pageMs) => ({
  _wallMs: mark._wallMs - mark._pageMs + pageMs,
  _pageMs: pageMs
});
var read = () => ({ _wallMs: Date.now(), _pageMs: performance.now() });
var now = () => {
  let mark = read();
  if (!latest || jumped(latest, mark)) mark = read();
  first ||= mark;
  if (jumped(latest || mark, mark)) jumpSeenAt = mark._wallMs;
  return latest = mark;
};
var sinceNavigation = (pageMs) => near(first || now(), pageMs);

// src/calls.ts
var replaying;
var callTime = () => replaying?._mark || now();

// src/names.ts
var ID = /^[^ ]*(=|%3[dD])|^\d+$|^\d{5}|\d{5}$|\d{6}|^(?=.*\d)[\da-fA-F-]{8,}$|\b(?=[a-zA-F]*\d)([\da-z]{16}|[\da-fA-F]{8,}\b)/;
var isToken = (stem) => {
  const count2 = (pattern) => stem.split(pattern).length - 1;
  const changes = count2(/[a-z](?=[A-Z\d])|\d(?=[A-Za-z])|[A-Z](?=\d)/);
  const rarities = count2(/[jkqvwxzJKQVWXZ]|[A-Z][^a-z]/);
  const syllables = count2(/[aeiouAEIOU][cdlmnrstCDLMNRST]|\W|[aeio][a-z]/);
  return changes > 1 && 2 * changes + rarities - syllables > 5 && /^(?=.*([A-Z].*[A-Z]|\w{9}))[!-~]{11,}$/.test(stem);
};
var segmentName = (segment) => {
  segment = guard(decodeURI)(segment.replace(/%(25)+(?=[\da-f]{2})/gi, "%")) || segment;
  const [, bundle = "", stem, extension = ""] = /^([a-z]+[.-](?=.*\.(?:js|css)$))?(.*?)(\.[a-z]{2,4})?$/s.exec(
    segment
  );
  if (/@|%40/.test(segment)) return ":id";
  return ID.test(stem) || isToken(stem) ? bundle + ":id" + extension : segment;
};
var text = (value) => String(value).replace(/\p{Cs}/gu, "\uFFFD");
var pathName = (path = replaying?._path || location.pathname + location.hash) => path.replace(/\/?#!?\//, "/").replace(/[?#].*|;[^/?#]*/g, "").replace(/[^/]+/g, segmentName);

// src/navigation.ts
var navigation = () => guard(() => performance.getEntriesByType("navigation")[0])() || {};
var finalResponseMs = (entry) => entry.finalResponseHeadersStart || entry.responseStart;
var activationMs = () => navigation().activationStart || 0;
var firstPaintMs = () => performance.getEntriesByName("first-contentful-paint", "paint")[0]?.startTime || 0;
var navigationType = () => activationMs() ? "prerender" : navigation().type?.replace("_", "-") || "unknown";
var urlName = (address) => {
  const url = new URL(address);
  return pathName(url.pathname + url.hash);
};
var loadedName = () => guard(urlName)(navigation().name) || pathName();
var loadStart = () => {
  const timing = performance.timing;
  const pageMs = timing?.domLoading ? timing.domLoading - timing.navigationStart : finalResponseMs(navigation());
  return pageMs > 0 ? sinceNavigation(pageMs) : void 0;
};
var networkPhases = (domLoadingMs) => {
  const entry = navigation();
  const phases = {};
  let otherMs = Math.round(domLoadingMs - activationMs());
  const add = (name, from = 0, to = 0) => {
    if (from > activationMs() && to >= from) otherMs -= phases[name] = Math.round(to - from);
  };
  add("redirect", entry.redirectStart || 0.1, entry.redirectEnd);
  add("dns", entry.domainLookupStart, entry.domainLookupEnd);
  add("connect", entry.connectStart, entry.connectEnd);
  add("server", entry.requestStart, finalResponseMs(entry));
  if (otherMs >= 0) phases.other = otherMs;
  return phases;
};

// src/visibility.ts
var interruptions = [];
var hiddenSince;
var prerendering = () => document.prerendering;
var whenActive = (action) => prerendering() ? listen("prerenderingchange", action) : guard(action)();
var setHidden = (hidden, mark) => {
  if (hiddenSince && !hidden) interruptions.push({ _fromMs: hiddenSince._pageMs, _toMs: mark._pageMs });
  hiddenSince = hidden ? hiddenSince || mark : void 0;
};
var interruptionBetween = (fromMs, toMs) => hiddenSince && hiddenSince._pageMs < toMs ? { _fromMs: hiddenSince._pageMs, _toMs: Infinity } : interruptions.find((period) => period._fromMs < toMs && period._toMs > fromMs);
var wasHiddenBetween = (fromMs, toMs) => {
  const interruption = interruptionBetween(fromMs, toMs);
  return !!interruption && !interruption._dialog;
};
var restoreAt = (mark) => {
  setHidden(false, mark);
  for (const period of interruptions) period._toMs = Math.min(period._toMs, mark._pageMs);
  setHidden(document.hidden, mark);
};
var watchVisibility = (onHide) => {
  for (const entry of performance.getEntriesByType("visibility-state")) {
    if (entry.startTime >= activationMs()) setHidden(entry.name == "hidden", sinceNavigation(entry.startTime));
  }
  setHidden(document.hidden, sinceNavigation(0));
  listen("visibilitychange", () => {
    setHidden(document.hidden, now());
    if (document.hidden) onHide();
  });
};

// src/dialogs.ts
var watchDialogs = () => {
  for (const name of ["alert", "confirm", "prompt", "print"]) {
    const original = window[name];
    window[name] = (...args) => {
      const openedMs = performance.now();
      const result = original(...args);
      interruptions.push({ _fromMs: openedMs, _toMs: performance.now(), _dialog: name });
      return result;
    };
  }
};

// src/entries.ts
var supports = (entryType) => PerformanceObserver.supportedEntryTypes.includes(entryType);
var observeEntries = (type, action) => supports(type) && new PerformanceObserver(
  (list) => list.getEntries().map(guard(action))
).observe({
  type,
  buffered: true
});

// src/cache.ts
var VERDICT = /^(?:cf|cdn-|x-)?cache(?:status)?[ -](?:(hit|stale)|miss|expired|bypass|dynamic|re)/i;
var cacheOf = (entry) => {
  const verdict = entry.serverTiming?.map(({ name, description }) => VERDICT.exec(`${name} ${description}`)).filter(Boolean).pop();
  if (entry.transferSize == 0 && entry.decodedBodySize && !entry.workerStart) return "browser";
  return verdict ? verdict[1] ? "hit" : "miss" : "unknown";
};

// src/explainer.ts
var explainer;
var setExplainer = (given) => explainer = given;

// src/view.ts
var loadName = () => options.name || loadedName();
var pageName = () => pathName() == loadedName() ? loadName() : pathName();
var options;
var sampled;
var visit;
var randomId = () => crypto.getRandomValues(new Uint32Array(3)).join("");
var beginPageView = (given) => {
  options = given;
  sampled = !(Math.random() >= given.sample);
  visit = guard(randomId)();
};

// src/outbox.ts
var FLUSH_DELAY_MS = 1e3;
var BATCH_BYTES = 14e3;
var MAX_WAITING = 1e3;
var MAX_RETRIES = 3;
var MAX_UNANSWERED_RETRIES = 12;
var MAX_RETRY_AFTER_S = 300;
var MAX_TAG_LENGTH = 99;
var timer;
var underWay;
var dropped;
var tags;
var waiting = [];
var json = (value) => JSON.stringify(value, function(key) {
  return this[key];
});
var schedule = (delayMs = FLUSH_DELAY_MS) => {
  timer ||= setTimeout(guard(sendWaiting), delayMs);
};
var cancelTimer = () => {
  clearTimeout(timer);
  timer = 0;
};
var count = (reason, amount = 1) => {
  dropped ||= {};
  dropped[reason] = (dropped[reason] || 0) + amount;
};
var hold = (pending, maxRetries = MAX_RETRIES) => waiting.length < MAX_WAITING && pending._bytes < BATCH_BYTES && pending._failures <= maxRetries ? waiting.push(pending) : count("overflow");
var submit = (item, endMs, reason) => {
  if (sampled) {
    if (reason) count(reason);
    else hold({ _item: item, _endMs: endMs, _bytes: new Blob([json(item)]).size, _failures: 0 });
    schedule();
  }
};
var send = async (batch, counts) => {
  const listed = (having) => batch.filter((pending) => having in pending._item).map((pending) => ({ ...pending._item, age: Math.max(0, Math.round(performance.now() - pending._endMs)) }));
  const { load, interaction, ...byReason } = counts || {};
  const post = async (keepalive) => fetch(options.endpoint || "/beacon", {
    method: "POST",
    credentials: "omit",
    referrerPolicy: "origin",
    keepalive,
    body: json({
      v: 1,
      app: options.app,
      release: options.release,
      visit,
      tags,
      dropped: counts && byReason,
      unmeasured: (load || interaction) && { load, interaction },
      events: listed("total"),
      vitals: listed("metric")
    })
  });
  const response = await post(true).catch(() => post(false)).catch(() => {
  });
  if (!response || response.status == 429 || response.status > 501) {
    let failures = 0;
    for (const reason in counts) count(reason, counts[reason]);
    for (const pending of batch) {
      failures = Math.max(failures, ++pending._failures);
      hold(pending, response ? MAX_RETRIES : MAX_UNANSWERED_RETRIES);
    }
    if (waiting[0]) {
      cancelTimer();
      const askedS = Math.min(+response?.headers.get("Retry-After") || 0, MAX_RETRY_AFTER_S);
      schedule(Math.max(askedS * 1e3, 250 << failures) * (1 + Math.random() / 2));
    }
  }
};
var forgetRequests = () => underWay = 0;
var sendWaiting = async () => {
  const requests = [underWay];
  cancelTimer();
  while ((waiting[0] || dropped) && !prerendering()) {
    let bytes = 0;
    let size = 0;
    while (waiting[size] && (bytes += waiting[size]._bytes) < BATCH_BYTES) size++;
    requests.push(send(waiting.splice(0, size), dropped));
    dropped = void 0;
  }
  return underWay = Promise.allSettled(requests).then(() => {
  });
};
var flush = sendWaiting;
var beforeFlush = (release) => {
  flush = () => {
    release();
    return sendWaiting();
  };
};
var tag = guard((key, given) => {
  const value = text(`${given ?? ""}`.slice(0, MAX_TAG_LENGTH)) || void 0;
  if (tags?.[key] && tags[key] != value) void flush();
  tags = { ...tags, [text(key)]: value };
});

// src/event.ts
var record = (labels, finished, reason) => whenActive(() => {
  const start2 = finished._start;
  let interruption = interruptionBetween(start2._pageMs, finished._end._pageMs);
  if (labels.outcome == "error" && interruption?._dialog == "alert" && interruption._fromMs >= start2._pageMs) {
    finished._end = near(start2, interruption._fromMs);
    interruption = void 0;
  }
  const end = finished._end;
  const beforeOpening = (mark) => activationMs() > 0 && mark._pageMs < activationMs();
  const duration = (from, to) => Math.round(beforeOpening(from) ? to._pageMs - activationMs() : to._wallMs - from._wallMs);
  const stages = { __proto__: null };
  const event = {
    ...labels,
    id: randomId(),
    name: text(labels.name),
    total: duration(start2, end),
    stages,
    navigation: labels.kind == "restore" ? "restore" : "soft"
  };
  if (labels.kind == "load") {
    event.network = networkPhases(start2._pageMs);
    event.navigation = navigationType();
    event.cache = cacheOf(navigation());
  }
  for (const stage of finished._stages) {
    const stageMs = duration(stage._from, stage._to);
    if (stageMs >= 0 && (stage._isAdded || stage._to._pageMs <= end._pageMs) && stage._name != "unaccounted") {
      stages[stage._name] = (stages[stage._name] || 0) + stageMs;
      reason ||= jumped(start2, stage._to) && "clock";
    }
  }
  reason ||= jumped(start2, end) && "clock" || // An end before the start is a page that was hidden before this began, and then closed.
  (end._pageMs < start2._pageMs || beforeOpening(end)) && "hidden" || interruption && (interruption._dialog ? "dialog" : "hidden");
  if (explainer && !reason) explainer(event, finished, () => submit(event, end._pageMs));
  else submit(event, end._pageMs, reason == "unmeasured" && labels.kind != "transition" ? labels.kind : reason);
});

// src/frame.ts
var afterFrame = (action) => {
  const channel = new MessageChannel();
  channel.port1.onmessage = action;
  requestAnimationFrame(() => channel.port2.postMessage(0));
};
var nextFrame = () => new Promise(afterFrame);

// src/measurement.ts
var DEFAULT_TIMEOUT_MS = 3e4;
var MAX_TIMEOUT_MS = 59e4;
var open = /* @__PURE__ */ new Map();
var measure = (start2, kind, name, given, loadEnd) => {
  const stages = [];
  let previous = start2;
  let ended = !start2;
  let isManual = false;
  let timer3;
  let trace;
  const discard = () => {
    ended = true;
    clearTimeout(timer3);
    return open.delete(finish2);
  };
  const finish2 = (outcome, end, reason, ending) => {
    if (discard()) {
      const route = given?.settle && kind != "load";
      record(
        { name, kind, outcome, trace, route, end: loadEnd && (isManual ? "manual" : loadEnd) },
        { _start: start2, _end: end, _stages: stages, _ending: ending },
        reason
      );
    }
  };
  const whileRunning = (action) => guard((...args) => {
    if (!ended) action(callTime(), ...args);
  });
  if (start2) {
    name ||= pathName();
    const timeoutMs = given?.timeout || options.timeout;
    open.set(finish2, given?.settle);
    whenActive(() => {
      timer3 = setTimeout(
        guard(() => {
          given?.settle?.();
          finish2("timeout", now(), ended && window != top && "no_paint");
        }),
        Math.min(timeoutMs > 0 ? timeoutMs : DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS) + Math.max(start2._pageMs, activationMs()) - performance.now()
      );
    });
  }
  const endAfterFrame = (mark) => {
    const earlyFrame = !prerendering() && replaying?._frame;
    ended = true;
    if (prerendering() && kind != "load") finish2("ok", mark);
    whenActive(
      () => (earlyFrame || nextFrame().then(now)).then((painted) => {
        stages.push({ _name: "paint", _from: mark, _to: painted });
        finish2("ok", painted);
      }).catch(() => {
      })
    );
  };
  return {
    _measurement: {
      stage: whileRunning((mark, stage) => {
        stages.push({ _name: text(stage), _from: previous, _to: mark });
        previous = mark;
        isManual = true;
      }),
      add: whileRunning(
        (mark, stage, durationMs) => stages.push({ _name: text(stage), _from: near(mark, mark._pageMs - durationMs), _to: mark, _isAdded: true })
      ),
      rename: whileRunning((_, newName) => name = newName || pathName()),
      trace: whileRunning((_, id) => trace = id && text(id)),
      end: whileRunning((mark, ending) => {
        const endMs = ending?.endTime;
        isManual ||= ending?._waitedFor == void 0;
        if (endMs >= start2._pageMs && endMs <= mark._pageMs) finish2("ok", near(mark, endMs), false, ending);
        else endAfterFrame(mark);
      }),
      fail: whileRunning(
        (mark, reason, ending) => finish2(reason === "timeout" ? reason : "error", near(mark, ending?.endTime || mark._pageMs), false, ending)
      ),
      abort: whileRunning((mark) => finish2("aborted", mark)),
      drop: whileRunning((mark) => finish2("aborted", mark, "unmeasured")),
      discard
    },
    _finish: finish2,
    _isAutomatic: () => !ended && !isManual
  };
};

// src/first-load.ts
var measureFirstLoad = (watcher, defaultEnd) => {
  const start2 = options.load != "off" && loadStart();
  const loadEnd = options.load == "manual" || options.load == "paint" ? options.load : defaultEnd;
  let settleWatcher;
  const endIfPainted = guard(() => {
    if (loadEnd == "paint" && firstPaintMs() && load._isAutomatic())
      load._finish("ok", sinceNavigation(firstPaintMs()));
  });
  const settle = guard(() => {
    endIfPainted();
    settleWatcher?.();
    if (settleWatcher && load._isAutomatic() && window != top && !firstPaintMs()) load._finish("ok", now(), "no_paint");
  });
  const load = measure(start2, "load", loadName(), { settle }, loadEnd);
  if (navigation().responseStatus >= 500) load._measurement.fail();
  return {
    ...load,
    _watch: guard(() => {
      endIfPainted();
      if (start2 && loadEnd != "manual" && load._isAutomatic()) {
        settleWatcher = watcher(load, start2._pageMs);
        observeEntries("paint", endIfPainted);
      }
    })
  };
};

// src/shared.ts
var shared = () => window[/* @__PURE__ */ Symbol.for("rumline")] ||= {};

// src/report.ts
var report = (name, marks, outcome = "ok") => {
  const called = callTime();
  const mark = (key) => ({
    _wallMs: marks[key],
    _pageMs: marks[key] - called._wallMs + called._pageMs
  });
  const stages = [];
  for (const key in marks) {
    const stage = key.slice(0, -6);
    if (key == stage + "-start") stages.push({ _name: text(stage), _from: mark(key), _to: mark(stage + "-end") });
  }
  const clockInDoubt = marks.start < jumpSeenAt || marks.end < marks.start;
  shared().appStartMs = mark("start")._pageMs;
  record(
    { name: name || pathName(), kind: "transition", outcome },
    { _start: mark("start"), _end: mark("end"), _stages: stages },
    clockInDoubt && "clock"
  );
};

// src/vital.ts
var KEPT = /(arget|element|Byte|Delay|Duration)$/;
var vital = (metric, page) => {
  const item = { id: metric.id, metric: metric.name, value: metric.value, name: text(page), navigationType: metric.navigationType };
  for (const key in metric.attribution) {
    if (KEPT.test(key)) item.attribution = { ...item.attribution, [key]: metric.attribution[key] };
  }
  submit(item, callTime()._pageMs);
  if (document.hidden) void flush();
};

// src/page.ts
var inert = () => measure()._measurement;
var start = guard((name, given) => {
  const called = callTime();
  const mark = near(called, given?.startTime || called._pageMs);
  if (!given?.settle) shared().appStartMs = mark._pageMs;
  return measure(mark, given?.isInteraction ? "interaction" : "transition", name, given)._measurement;
});
var watchPage = (options2, replayEarlyCalls, watcher, defaultEnd) => {
  const running = shared().rumline;
  if (running) return replayEarlyCalls?.(running), running;
  beginPageView(options2);
  for (const key in options2.tags) tag(key, options2.tags[key]);
  whenActive(
    () => watchVisibility(() => {
      for (const [, settle] of open) settle?.();
      void flush();
    })
  );
  guard(watchDialogs)();
  let restoreName;
  const vitalPage = (metric) => {
    if (metric.navigationType == "soft-navigation") return urlName(metric.navigationURL);
    if (metric.navigationType != "back-forward-cache") return loadName();
    return restoreName || pageName();
  };
  const load = measureFirstLoad(watcher, defaultEnd);
  const rumline = {
    load: load._measurement,
    start: (name, given) => start(name, given) || inert(),
    report: guard(report),
    vital: guard((metric) => vital(metric, vitalPage(metric))),
    tag,
    flush: guard(flush)
  };
  listen("pagehide", () => {
    for (const [finish2, settle] of open) {
      settle?.();
      finish2("aborted", hiddenSince || now());
    }
    void flush();
  });
  listen("pageshow", (event) => {
    if (event.persisted) {
      const mark = near(now(), event.timeStamp);
      restoreAt(mark);
      forgetRequests();
      beginPageView(options2);
      restoreName = pageName();
      measure(options2.load != "off" && mark, "restore", restoreName)._measurement.end();
    }
  });
  listen("click", now);
  listen("online", flush);
  shared().rumline = rumline;
  replayEarlyCalls?.(rumline);
  load._watch();
  return rumline;
};

// src/init.ts
var initModule = (watch2, options2) => {
  const running = typeof document != "undefined" && guard(watch2)(options2);
  return running || { load: inert(), start: inert, report() {
  }, vital() {
  }, tag() {
  }, flush: () => Promise.resolve() };
};

// src/waits/patch.ts
var patch = (host, name, after) => {
  const original = host[name];
  host[name] = function(...args) {
    const result = original.apply(this, args);
    return guard(after)(result, this, ...args) || result;
  };
};

// src/waits/address.ts
var routeOf = (address) => address.pathname + (/^#!?\/[^?#]+/.exec(address.hash)?.[0] || "");
var currentQuery = () => location.href.split("?")[1];
var onNavigation = (type, action) => window.navigation?.addEventListener(type, guard(action));
var watchAddress = (onRoute, onQuery) => {
  let route = routeOf(location);
  let query = currentQuery();
  const check2 = (isReplaced) => {
    const onChange = route != routeOf(location) ? onRoute : query != currentQuery() && onQuery;
    route = routeOf(location);
    query = currentQuery();
    if (onChange) onChange(isReplaced);
  };
  for (const method of ["pushState", "replaceState"]) {
    const host = history[method] == History.prototype[method] ? History.prototype : history;
    patch(host, method, () => check2(method == "replaceState"));
  }
  listen("popstate", () => check2());
  onNavigation("currententrychange", (event) => check2(event.navigationType == "replace"));
};

// src/waits/frames.ts
var frames = [];
var nowMs = () => performance.now();
var afterPaint = (action, onBegin) => (
  // This callback runs before style, layout and paint, and a timer that it sets runs after them.
  requestAnimationFrame(() => {
    onBegin?.();
    setTimeout(guard(action), 0, nowMs());
  })
);
var forgetFrames = () => frames = [];
var awaitFrame = (onBegin, onPainted3) => afterPaint((beganMs) => {
  frames.push({ _beganMs: beganMs, _paintedMs: nowMs() });
  onPainted3();
}, onBegin);
var paintedAfter = (changedMs) => frames.find((frame) => frame._beganMs >= changedMs)?._paintedMs || 0;

// src/waits/mutations.ts
var MAX_CHANGES = 200;
var JITTER_MS = 100;
var drawnAt = /* @__PURE__ */ new WeakMap();
var restyledAt = /* @__PURE__ */ new WeakMap();
var rewrittenAt;
var shadowRoots = /* @__PURE__ */ new WeakMap();
var lastChangedMs = 0;
var mutatedMs = 0;
var floodedMs = 0;
var changesInFrame = 0;
var observer;
var onPainted;
var roots = /* @__PURE__ */ new Set();
var changed = () => {
  if (roots.size && !changesInFrame++) awaitFrame(beginFrame, onPainted);
  return lastChangedMs = nowMs();
};
var isTicking = (node) => {
  const [lastMs, , thirdMs, fourthMs] = rewrittenAt.get(node.parentNode) || [];
  return fourthMs > 0 && (drawnAt.get(node) || floodedMs) >= lastMs && nowMs() - lastMs < lastMs - thirdMs + JITTER_MS;
};
var observe = (root) => observer.observe(root, { subtree: true, childList: true, characterData: true, attributes: true });
var beginFrame = () => {
  if (changesInFrame > MAX_CHANGES) for (const root of roots) observe(root);
  changesInFrame = 0;
};
var onMutations = guard((records) => {
  const changedMs = mutatedMs = changed();
  for (const record2 of records) {
    if (++changesInFrame > MAX_CHANGES) {
      floodedMs = changedMs;
      return observer.disconnect();
    }
    const { type, target } = record2;
    if (type == "attributes") restyledAt.set(target, changedMs);
    else {
      const isText = type == "characterData";
      const place = isText ? target.parentNode : target;
      if (place && (isText || record2.removedNodes.length)) {
        const times = rewrittenAt.get(place) || [];
        if (times[0] != changedMs) rewrittenAt.set(place, [changedMs, ...times].slice(0, 4));
      }
      for (const node of isText || record2.addedNodes[MAX_CHANGES] ? [target] : record2.addedNodes)
        drawnAt.set(node, changedMs);
    }
  }
});
var drawn = (node) => void drawnAt.set(node, changed());
var onEvent = guard((event) => event.type == "scroll" ? changed() : drawn(event.target));
var observeRoot = (root) => {
  if (!roots.has(root)) {
    roots.add(root);
    observe(root);
    for (const type of ["load", "error", "scroll"]) root.addEventListener(type, onEvent, true);
  }
};
var startObserving = (listener) => {
  onPainted = listener;
  forgetFrames();
  drawnAt = /* @__PURE__ */ new WeakMap();
  rewrittenAt = /* @__PURE__ */ new WeakMap();
  observeRoot(document);
};
var stopObserving = () => {
  roots.clear();
  observer.disconnect();
};
var prepareObserving = () => {
  observer = new MutationObserver(onMutations);
  patch(Element.prototype, "attachShadow", (root, host) => void shadowRoots.set(host, root));
  patch(HTMLCanvasElement.prototype, "getContext", (_, canvas) => drawn(canvas));
};

// src/waits/activity.ts
var ROUNDING_MS = 2;
var AT_ONCE_MS = 50;
var REACTION_MS = 200;
var finishedMs = (activity) => activity._entry?.responseEnd || activity._answeredMs;
var precedes = (request, ms) => request._answeredMs <= ms + ROUNDING_MS && ms < Math.max(request._answeredMs, finishedMs(request)) + REACTION_MS;
var isPoll = (request) => request._idleTurns > 1;
var byStart = (activities) => [...activities].sort((a, b) => a._startMs - b._startMs);
var siteOf = (address) => /[^.]+(\.com?|\.\d+\.\d+)?\.?[^.]*$/.exec(new URL(address).hostname)?.[0];
var isThirdParty = (activity) => siteOf(activity.name) != siteOf(location.href);
var isRumline = (address) => /\/rumline[^/]*\.m?js/.test(address);

// src/waits/graphql.ts
var DEFINITION = /^\s*(?:query|mutation) (\w+) ?[({]/m;
var operationOf = (url, body) => {
  const sent = /"(query|operationName)"/.test(body) ? [JSON.parse(body)].flat()[0] : Object.fromEntries(url.searchParams);
  return /^[a-z]\w{0,63}$/i.exec(sent.operationName || DEFINITION.exec(sent.query)?.[1] || "")?.[0];
};

// src/waits/network.ts
var MAX_DOWNLOADS = 1e3;
var SOCKET_ANSWERS = 4;
var downloads = [];
var watchNetwork = (ignored, onRequest) => {
  const answeringHosts = /* @__PURE__ */ new Set([location.host]);
  const remember = (download) => !ignored.test(download.name) && downloads.unshift(download) && downloads.splice(MAX_DOWNLOADS);
  const begin2 = (address, options2, isSocket) => {
    const url = new URL(address, document.baseURI);
    const operation = guard(operationOf)(url, options2.body);
    const pollKey = url.href.replace(/=\d+/g, "") + (operation || options2.body?.slice?.(0, 100));
    const last = downloads.find((download) => download._pollKey == pollKey && download._answeredMs < Infinity);
    let request = {
      name: url.href,
      _kind: "request",
      _startMs: nowMs(),
      _answeredMs: Infinity,
      _method: options2.method,
      _operation: operation,
      _isBackground: options2.keepalive || options2.priority == "low" || options2.mode == "no-cors",
      _isSocket: isSocket,
      _pollKey: pollKey
    };
    if (remember(request)) request._idleTurns = +onRequest(request) + (last?._idleTurns || 0);
    return (status, answeredMs) => {
      if (status) answeringHosts.add(url.host);
      if (isSocket && request._answeredMs < Infinity) remember(request = { ...request });
      request._hasFailed = status >= 500 || status == 0 && answeringHosts.has(url.host);
      request._answeredMs = answeredMs || nowMs();
      if (request._hasFailed) changed();
    };
  };
  patch(window, "fetch", (result, _, target, options2) => {
    const answer = guard(begin2(target.url || target, options2 || target));
    const signal = options2?.signal || target.signal;
    const derived = result.then(
      // An opaque response has the status 0 too.
      (response) => (answer(response?.status || void 0), response),
      (error) => {
        answer(signal?.aborted && !/Timeout/.test(guard(String)(signal.reason)) ? void 0 : 0);
        throw error;
      }
    );
    for (const key in result) derived[key] ??= result[key];
    return derived;
  });
  const calls = /* @__PURE__ */ new WeakMap();
  const onXhr = guard((event) => {
    const xhr = event.target;
    if (xhr.readyState > 1) calls.get(xhr)._answer(event.type == "abort" ? void 0 : xhr.status, event.timeStamp);
  });
  patch(XMLHttpRequest.prototype, "open", (_, xhr, method, name) => {
    calls.set(xhr, { method, name });
    for (const type of ["readystatechange", "abort"]) xhr.addEventListener(type, onXhr);
  });
  patch(XMLHttpRequest.prototype, "send", (_, xhr, body) => {
    const call = calls.get(xhr);
    call._answer = begin2(call.name, { ...call, body });
    onXhr({ target: xhr });
  });
  patch(WebSocket.prototype, "send", (_, socket, body) => {
    const answer = begin2(socket.url, { method: "SEND", body }, true);
    const awaitMessage = (left) => left && socket.addEventListener(
      "message",
      guard((event) => (answer(void 0, event.timeStamp), awaitMessage(left - 1))),
      { once: true }
    );
    awaitMessage(SOCKET_ANSWERS);
  });
  listen("error", (event) => {
    const tag2 = event.target;
    const script = {
      name: tag2.src,
      _kind: "scripts",
      _startMs: nowMs(),
      _answeredMs: changed(),
      _hasFailed: true
    };
    if (tag2.localName == "script" && !(tag2.async && isThirdParty(script))) remember(script);
  });
  observeEntries("resource", (entry) => {
    const { name, startTime, responseEnd, initiatorType, responseStatus } = entry;
    const kind = /^(fetch|xml)/.test(initiatorType) ? "request" : /^script|\.m?js\b/.test(initiatorType + name) ? "scripts" : /\.css\b/.test(name) ? "styles" : "resources";
    const hasFailed = kind == "scripts" ? responseStatus >= 400 || /html/.test(entry.contentType) || responseStatus == 0 && name.startsWith(origin) : responseStatus >= 500;
    const untimed = downloads.filter(
      (call) => call.name == name && call._pollKey && !call._entry && call._startMs < responseEnd + AT_ONCE_MS
    );
    const known = untimed.find((call) => call._answeredMs < Infinity) || untimed[0];
    if (known) {
      known._startMs = startTime;
      known._entry = entry;
    } else {
      const isBackground = kind == "resources" || isRumline(name);
      remember({
        name,
        _kind: kind,
        _startMs: startTime,
        _answeredMs: responseEnd,
        _hasFailed: hasFailed,
        _isBackground: isBackground,
        _entry: entry
      });
    }
    if (/css|img/.test(initiatorType) || hasFailed) changed();
  });
};

// src/waits/end.ts
var CONTENT_SHARE = 0.8;
var SUBSTANTIAL_SHARE = 0.02;
var RICH_SHARE = 0.06;
var FADE_MS = 500;
var weightOf = (pieces) => {
  let weight = 0;
  for (const piece of pieces) weight += piece._weight;
  return weight;
};
var latestMs = (pieces) => Math.max(0, ...pieces.map((piece) => piece._drawnMs));
var mostlyDrawnMs = (pieces, factorOf) => {
  let total = 0;
  const runningTotals = pieces.sort((a, b) => a._drawnMs - b._drawnMs).map((piece) => total += factorOf(piece) * piece._weight);
  return pieces.find((_, index) => runningTotals[index] > total * CONTENT_SHARE)?._drawnMs || 0;
};
var placeholdersGoneMs = (main, content) => {
  const goneMs = content._placeholderGoneMs;
  const answerMs = latestMs(main.filter((piece) => piece._drawnMs <= goneMs));
  const wasRich = weightOf(main.filter((piece) => piece._drawnMs < goneMs)) > RICH_SHARE;
  return Math.max(content._uncoveredMs, wasRich ? 0 : answerMs > goneMs - FADE_MS ? answerMs : goneMs);
};

// src/waits/failure.ts
var ERROR_TEXT = /went wrong|(application|unexpected) error|failed to load/i;
var failedRequest = (requests) => requests.find(
  (request) => request._hasFailed && !requests.some(
    (retry) => retry.name == request.name && retry._pollKey == request._pollKey && retry._startMs > request._answeredMs
  )
);
var errorShownMs = (pieces, requests, failedMs, isSurely) => {
  const after = pieces.filter((piece) => piece._drawnMs >= failedMs - ROUNDING_MS);
  const isMessage = ({ _drawnMs: drawnMs }) => isSurely || drawnMs < failedMs + 2 * REACTION_MS && !requests.some((other) => !other._hasFailed && other._answeredMs > failedMs && precedes(other, drawnMs));
  return weightOf(after) < RICH_SHARE ? latestMs(after.filter(isMessage)) : 0;
};
var saysError = (pieces) => weightOf(pieces) < RICH_SHARE && pieces.some((piece) => ERROR_TEXT.test(piece._text?.data));

// src/waits/layout.ts
var MAX_PLACEHOLDER_LENGTH = 100;
var BAR_PX = 200;
var EDGE_PX = 40;
var saysLittle = (element) => element.textContent.trim().length < MAX_PLACEHOLDER_LENGTH;
var isHidden = (element, style, box) => style.display == "none" || (style.opacity == "0" || style.visibility == "hidden" || box && (box.left >= innerWidth || box.right < 0 || // Folded up. The body and fixed boxes, which have no offset parent, often show content without a height.
!box.height && style.overflowY == "hidden" && element.offsetParent)) && // What fades or slides in is shown from the start of its animation.
!element.getAnimations()[0];
var findMain = () => [...document.querySelectorAll("main,[role=main]")].find((main) => {
  const box = main.getBoundingClientRect();
  return box.width && box.top < innerHeight / 2;
});
var isBeside = (element, box, main) => element.matches("nav,aside,footer") || (main && !main.contains(element) ? !element.contains(main) : box.height < BAR_PX ? !main && element.localName == "header" : box.width > 0 && box.width < innerWidth / 4 && (box.left < EDGE_PX || box.right > innerWidth - EDGE_PX));
var isOverlay = (element, style, viewportShare) => element.matches("dialog,[role=dialog]") || style.position == "fixed" && viewportShare < 0.5;
var isCover = (element, style, viewportShare) => viewportShare > 0.9 && style.position == "fixed" && !(+style.zIndex < 0) && style.backgroundColor.startsWith("rgb(") && saysLittle(element);
var placeholderElement = (element, style) => element.matches("[aria-busy=true],[role=progressbar]:not([aria-valuenow])") || element.matches("[class*=spinner i],[class*=skeleton i]") && element.getBoundingClientRect().height && saysLittle(element) ? 2 /* Certain */ : style.animationIterationCount == "infinite" ? 1 /* Possible */ : 0 /* None */;
var placeholderText = (text2) => /^loading(.{0,30}(…|\.\.\.))?$/i.test(text2) ? 2 /* Certain */ : /^.{0,30}(…|\.\.\.)$/.test(text2) ? 1 /* Possible */ : 0 /* None */;

// src/waits/trigger.ts
var UNSEEN_WAIT_MS = 1e3;
var newTrigger = (event) => {
  const path = (event?.composedPath() || []).filter((node) => node.localName);
  const isTyping = event?.type == "keydown" ? event.key != "Enter" : event?.inputType;
  const link = path.find(
    (node) => node.localName == "a" && routeOf(node) != routeOf(location) && !(isTyping || event.button || event.ctrlKey || event.metaKey)
  );
  const trigger = {
    _startMs: event?.timeStamp || nowMs(),
    _handledMs: Infinity,
    _control: path.find((node) => node.matches("a,button,input")) || (/key|input/.test(event?.type) ? path[0] || document.body : path.find((node) => getComputedStyle(node).cursor == "pointer")),
    _isTyping: isTyping,
    _linkRoute: link && routeOf(link)
  };
  afterPaint(() => trigger._handledMs = nowMs());
  return trigger;
};
var requestsOf = (trigger, downloads2) => {
  let untilMs = trigger._handledMs + (trigger._isTyping ? UNSEEN_WAIT_MS : trigger._control ? 2 * REACTION_MS : 0);
  return byStart(downloads2).filter(
    (request) => request._startMs >= trigger._startMs && request._startMs < untilMs && !request._isBackground && // What the input's own handlers ask for is no poll.
    (!isPoll(request) || request._startMs < trigger._handledMs) && (untilMs = Math.max(untilMs, finishedMs(request) + REACTION_MS))
  );
};
var workedUntilMs = (trigger, downloads2) => Math.max(
  trigger._handledMs,
  ...requestsOf(
    trigger,
    downloads2.filter((request) => request._answeredMs < Infinity)
  ).map((request) => finishedMs(request) + REACTION_MS)
);

// src/waits/progress.ts
var QUIET_MS = 2e3;
var MAX_DOUBT_MS = 8e3;
var LOAD_PATIENCE_MS = 3e3;
var MAX_RENDER_MS = 3e3;
var LOAD_TURNS = 3;
var MINOR_FACTOR = 0.1;
var FEW_WORDS_SHARE = 4e-3;
var assess = (facts, content, downloads2, nowMs2) => {
  const startMs = facts._trigger._startMs;
  const placeholder = content._placeholder;
  const { _addressedMs: addressedMs = 0, _reactedMs: reactedMs = 0, _servedMs: servedMs = 0 } = facts;
  const isLoad = facts._kind == 2 /* Load */;
  const isInteraction = facts._kind == 0 /* Interaction */;
  const recent = downloads2.filter((request) => finishedMs(request) > startMs);
  const polls = recent.filter(
    (request) => isLoad ? request._idleTurns > LOAD_TURNS : isPoll(request) && Math.abs(request._startMs - startMs) > AT_ONCE_MS && Math.abs(request._startMs - addressedMs) > AT_ONCE_MS
  );
  const needed = recent.filter(
    (request) => request._isBackground ? content._pieces.some((piece) => piece._url == request.name) : !polls.includes(request)
  );
  const made = isInteraction ? requestsOf(facts._trigger, recent) : needed.filter((request) => request._startMs >= startMs && !request._isBackground);
  const isAnswer = (ms, among = made) => among.some((request) => precedes(request, ms));
  const failed = failedRequest(made);
  const faultMs = failed?._answeredMs || facts._thrownMs || 0;
  const isPending = facts._isArriving || // Many a message on a socket has no answer.
  made.some((request) => request._answeredMs == Infinity && !request._isSocket) || // Browsers cut requests off as the user leaves: when the navigation begins, or shortly before the page goes.
  failed && (nowMs2 < faultMs + UNSEEN_WAIT_MS || reactedMs && faultMs > reactedMs);
  const pieces = content._pieces.filter(
    ({ _drawnMs: drawnMs, _isRepeated: isRepeated }) => !isInteraction || addressedMs || made.some(
      (request) => request._answeredMs <= drawnMs + ROUNDING_MS && drawnMs < finishedMs(request) + (isRepeated ? UNSEEN_WAIT_MS : MAX_RENDER_MS)
    )
  );
  const factorOf = (piece) => !isInteraction && (piece._isBeside || piece._isOverlay) || piece._isRepeated || isAnswer(piece._drawnMs, polls) && !isAnswer(piece._drawnMs) ? MINOR_FACTOR : 1;
  const main = pieces.filter((piece) => factorOf(piece) == 1);
  const isSubstantial = weightOf(main) > SUBSTANTIAL_SHARE && !content._cover;
  const served = main.filter((piece) => piece._drawnMs <= servedMs);
  const isServed = weightOf(served) > Math.max(SUBSTANTIAL_SHARE, weightOf(main) / 2);
  let contentMs = mostlyDrawnMs(isServed ? served : isSubstantial || isLoad && main[0] ? main : pieces, factorOf);
  if (isInteraction && !contentMs && weightOf(content._pieces) < SUBSTANTIAL_SHARE) {
    contentMs = Math.max(0, ...[...content._touchesMs, reactedMs].filter((ms) => isAnswer(ms)));
  }
  contentMs &&= Math.max(contentMs, placeholdersGoneMs(main, content));
  const isBlank = !contentMs || isLoad && weightOf(pieces) < RICH_SHARE && pieces.every((piece) => piece._isBeside && !piece._isOverlay);
  const isComplete = isSubstantial || isLoad && content._hasForm;
  const isConvincing = isComplete || !isBlank && !placeholder && contentMs > servedMs && isAnswer(contentMs);
  const isEmpty = !isConvincing && (isBlank || placeholder || isLoad && weightOf(main) < FEW_WORDS_SHARE);
  let failedMs = !isServed && saysError(main) ? contentMs : 0;
  if (faultMs && !failedMs) {
    if (reactedMs >= faultMs && reactedMs < faultMs + REACTION_MS || failed?.name == location.href)
      failedMs = faultMs;
    else if (isEmpty) failedMs = !isPending && (placeholder || !isInteraction) ? faultMs : 0;
    else if (!isServed && (failed ? !(isLoad && content._hasForm) : !isComplete)) {
      const drawn2 = (main[0] ? main : pieces).filter((piece) => piece._drawnMs > servedMs);
      failedMs = errorShownMs(drawn2, made, faultMs, !isComplete && failed?._kind == "request");
    }
  }
  const endMs = Math.max(contentMs, failedMs);
  const isLoading = endMs == Infinity || !failedMs && (isConvincing ? isPending && placeholder && !isServed : isPending || placeholder == 2 /* Certain */ || isLoad && isBlank && !isAnswer(contentMs));
  const changedMs = Math.max(addressedMs, endMs) + (isLoad ? LOAD_PATIENCE_MS : 0);
  const isInDoubt = !isConvincing || placeholder || content._awaitsImage || // Its body may still be arriving.
  made.some((request) => !request._entry && !request._hasFailed);
  return {
    _endMs: endMs,
    _hasFailed: failedMs > 0,
    _isLoading: isLoading,
    _isSubstantial: isSubstantial,
    _made: made,
    _needed: needed.filter((request) => !isInteraction || request._isBackground || made.includes(request)),
    // A poll or a stream that the page opened never goes quiet.
    _isFinal: !isLoading && (nowMs2 > changedMs + MAX_DOUBT_MS ? isComplete || !isPending : !isInDoubt && nowMs2 > Math.max(changedMs, ...made.map(finishedMs)) + QUIET_MS)
  };
};

// src/waits/content.ts
var CHARACTER_PX = 150;
var ONE_LINE_PX = 50;
var PICTURE_SIDE_PX = 200;
var MAX_CHILDREN = 100;
var BELOW_VIEWPORT = 5;
var PICTURES = /^(img|video|canvas|iframe|path|rect)$/;
var contentReader = (existingMs) => {
  const hidden = /* @__PURE__ */ new WeakSet();
  const firstDrawn = /* @__PURE__ */ new Map();
  let lastReadMs2 = -1;
  let content;
  return (startMs) => {
    const last = content;
    if (lastReadMs2 == lastChangedMs && !last._hasTicker && !last._placeholder) return last;
    const heightPx = innerHeight;
    const viewportPx = innerWidth * heightPx;
    const found = content = {
      _pieces: [],
      _touchesMs: [],
      _placeholder: 0 /* None */,
      _placeholderGoneMs: 0,
      _uncoveredMs: last?._uncoveredMs || 0
    };
    const repeats = /* @__PURE__ */ new Map();
    const main = findMain();
    const unseenMs = floodedMs > Math.max(lastReadMs2, startMs) && (last || existingMs) ? floodedMs : 0;
    const notePlaceholder = (placeholder) => found._placeholder = Math.max(found._placeholder, placeholder);
    const add = (label, piece, context) => {
      const repeat = (repeats.get(label) || 0) + 1;
      const firstMs = firstDrawn.get(repeat + label);
      const isRepeated = firstMs < startMs;
      repeats.set(label, repeat);
      if (firstMs == void 0 && piece._drawnMs <= Math.max(lastReadMs2, existingMs))
        piece._drawnMs = unseenMs || piece._drawnMs;
      if (context._hasTicker && !(firstMs >= startMs)) found._hasTicker = true;
      else {
        if (piece._drawnMs < Infinity) firstDrawn.set(repeat + label, firstMs ?? piece._drawnMs);
        if (firstMs >= startMs) piece._drawnMs = firstMs;
        if (piece._drawnMs >= startMs) {
          found._pieces.push({ ...context, ...piece, _isRepeated: isRepeated });
        }
      }
    };
    const readText = (node, context) => {
      const text2 = node.data.trim();
      if (text2 && context._visibleShare) {
        const placeholder = context._drawnMs ? placeholderText(text2) : 0 /* None */;
        const weight = text2.length * CHARACTER_PX * context._visibleShare / viewportPx;
        notePlaceholder(placeholder);
        if (placeholder != 2 /* Certain */) {
          add(text2.replace(/\d/g, ""), { _drawnMs: context._drawnMs, _weight: weight, _text: node }, context);
        }
      }
    };
    const readPicture = (element, areaPx, context, url) => {
      const loadedMs = downloads.find((download) => download.name == url)?._answeredMs || 0;
      const drawnMs = loadedMs > startMs ? Math.max(context._drawnMs, loadedMs) : context._drawnMs;
      const isLoading = element.complete == false;
      found._awaitsImage ||= isLoading || !PICTURES.test(element.localName) && drawnMs > 0 && !loadedMs;
      add(
        // Of a canvas or a frame, nothing tells whether it shows the same as before.
        `${url || drawnMs}${loadedMs}`,
        {
          _drawnMs: isLoading ? Infinity : drawnMs,
          _weight: Math.min(areaPx, PICTURE_SIDE_PX * areaPx ** 0.5) / viewportPx,
          _url: url
        },
        context
      );
    };
    const readElement = (element, context) => {
      const isPicture = PICTURES.test(element.localName);
      const box = (isPicture || !context._inOneLine) && element.getBoundingClientRect();
      if (box && box.height) {
        if (box.top > heightPx) return BELOW_VIEWPORT;
        if (box.bottom < 0 && box.top + element.scrollHeight < 0) return 0;
      }
      const style = getComputedStyle(element);
      const restyledMs = restyledAt.get(element) || 0;
      const touchedMs = Math.max(restyledMs, rewrittenAt.get(element)?.[0] || 0);
      if (touchedMs > startMs && !hidden.has(element)) found._touchesMs.push(touchedMs);
      context._restyledMs = Math.max(context._restyledMs, restyledMs);
      if (isHidden(element, style, box)) return hidden.add(element), 0;
      if (hidden.delete(element)) {
        context._drawnMs = Math.max(
          context._drawnMs,
          context._restyledMs > lastReadMs2 ? context._restyledMs : lastChangedMs
        );
        drawnAt.set(element, context._drawnMs);
      }
      if (context._drawnMs || restyledMs > startMs) {
        notePlaceholder(placeholderElement(element, style));
        found._hasForm ||= !context._isBeside && /password|email/.test(element.type);
      }
      if (box) {
        const visiblePx = Math.max(0, Math.min(box.bottom, heightPx) - Math.max(box.top, 0));
        const areaPx = box.width * visiblePx;
        const viewportShare = areaPx / viewportPx;
        const url = element.currentSrc || /url\("(http.+?)"/.exec(style.backgroundImage)?.[1];
        if (box.height) {
          context._visibleShare = visiblePx / box.height;
          context._inOneLine = box.height < ONE_LINE_PX && element.scrollHeight < ONE_LINE_PX;
        }
        context._isOverlay ||= isOverlay(element, style, viewportShare);
        context._isBeside ||= isBeside(element, box, main);
        if (context._drawnMs && isCover(element, style, viewportShare)) found._cover = element;
        if (url || isPicture) readPicture(element, areaPx, context, url);
      }
      const root = element.shadowRoot || shadowRoots.get(element);
      if (root) {
        observeRoot(root);
        readChildren(root, context);
      }
      if (!isPicture) readChildren(element, context);
      return 1;
    };
    const readChildren = (parent, around) => {
      for (let node = parent.firstChild, count2 = 0; node && count2 < MAX_CHILDREN; node = node.nextSibling) {
        const context = {
          ...around,
          _drawnMs: Math.max(around._drawnMs, drawnAt.get(node) || 0),
          _hasTicker: around._hasTicker || isTicking(node)
        };
        if (node.nodeType == 1) count2 += readElement(node, context);
        else if (node.nodeType == 3) readText(node, context);
      }
    };
    readChildren(document, { _drawnMs: existingMs, _restyledMs: 0, _visibleShare: 1 });
    if (found._cover) notePlaceholder(1 /* Possible */);
    else if (last?._cover && saysLittle(last._cover)) found._uncoveredMs = lastChangedMs;
    found._placeholderGoneMs = found._placeholder < last?._placeholder ? lastChangedMs : last?._placeholderGoneMs || 0;
    lastReadMs2 = lastChangedMs;
    return found;
  };
};

// src/waits/critical-path.ts
var PAUSE_SHARE = 0.3;
var hasJustArrived = (activity, ms) => activity._answeredMs < ms + ROUNDING_MS && ms < finishedMs(activity) + AT_ONCE_MS + (finishedMs(activity) - activity._startMs) * PAUSE_SHARE;
var isDoubtful = (activity, endMs) => activity._isSocket || finishedMs(activity) > endMs + AT_ONCE_MS || (activity._kind == "scripts" || activity._method == "POST") && isThirdParty(activity);
var criticalPath = (startMs, endMs, certain, possible) => {
  const path = [];
  const all = [...certain, ...possible].filter(
    (activity) => (activity._kind == "execution" || activity._answeredMs < endMs + ROUNDING_MS) && finishedMs(activity) > startMs
  ).sort((a, b) => finishedMs(b) - finishedMs(a));
  for (let untilMs = endMs; untilMs > startMs; ) {
    const earlier = all.filter((activity2) => activity2._startMs < untilMs);
    const causes = earlier.filter((activity2) => hasJustArrived(activity2, untilMs));
    const lastCertain = earlier.find((other) => certain.includes(other));
    const activity = causes.find((cause) => certain.includes(cause)) || lastCertain && finishedMs(lastCertain) > untilMs && lastCertain || causes.find((cause) => !cause._isBackground && !isDoubtful(cause, untilMs)) || causes[0] || lastCertain;
    if (!activity) break;
    path.push({
      _activity: activity,
      _startMs: Math.max(activity._startMs, startMs),
      _endMs: Math.min(finishedMs(activity), untilMs)
    });
    untilMs = activity._startMs;
  }
  return path;
};

// src/waits/stages.ts
var serverTimings = (entry) => {
  const durations = {};
  for (const { name, duration } of entry?.serverTiming || []) {
    if (duration > 0) durations[name] = (durations[name] || 0) + duration;
  }
  return durations;
};
var addStages = (add, path, untilChangeMs, paintMs) => {
  let renderMs = untilChangeMs;
  for (const step of path) {
    const waitMs = step._endMs - step._startMs;
    const entry = step._activity._entry;
    const durations = serverTimings(entry);
    renderMs -= waitMs;
    add("request", waitMs);
    for (const name in durations) add("server-" + name, Math.min(durations[name] / entry.duration, 1) * waitMs);
  }
  add("render", renderMs);
  add("paint", paintMs);
};

// src/waits/wait.ts
var READ_INTERVAL_MS = 250;
var READS_IN_ADVANCE = 4;
var CHECK_INTERVAL_MS = 1e3;
var AFTER_CLICK_MS = 1e4;
var wait;
var nextReadMs = 0;
var lastReadMs = 0;
var timer2;
var read2 = () => wait._read(wait._trigger._startMs);
var isActive = () => wait?._measurement && (wait._kind != 0 /* Interaction */ || wait._addressedMs || requestsOf(wait._trigger, downloads)[0]);
var progress = () => {
  if (isActive()) {
    const found = assess(wait, read2(), downloads, nowMs());
    const isUnpainted = found._endMs && found._endMs != wait._reactedMs && !found._hasFailed && !wait._paintedAfter(found._endMs);
    return isUnpainted ? { ...found, _isLoading: true, _isFinal: false } : found;
  }
};
var isTimedByApp = ({ _kind: kind, _trigger: trigger, _addressedMs: addressedMs }, endMs) => {
  const appStartMs = shared().appStartMs;
  const untilMs = kind == 1 /* Route */ ? addressedMs + AT_ONCE_MS : endMs || Infinity;
  return kind != 2 /* Load */ && appStartMs >= trigger._startMs - ROUNDING_MS && appStartMs <= untilMs;
};
var report2 = (current, measurement, found, isCutShort) => {
  const startMs = current._trigger._startMs;
  const { _endMs: endMs, _needed: needed } = found;
  const endTime = current._paintedAfter(endMs) || endMs;
  if (current._name) measurement.rename(current._name(found._made));
  if (found._isLoading) {
    if (!isCutShort) measurement.abort();
    else if (found._isSubstantial) measurement.drop?.();
  } else if (endMs && endTime > startMs) {
    const likely = needed.filter((request) => !isDoubtful(request, endMs));
    const path = criticalPath(startMs, endMs, likely, needed);
    const ending = { endTime, _waitedFor: !(endMs <= current._servedMs) && path.map((step) => step._activity) };
    if (current._kind != 2 /* Load */) addStages(measurement.add, path, endMs - startMs, endTime - endMs);
    if (found._hasFailed) measurement.fail("", ending);
    else measurement.end(ending);
  } else measurement.drop?.();
};
var finish = (found = progress(), isCutShort) => {
  const measurement = wait?._measurement;
  if (measurement && wait._isAutomatic?.() != false) {
    const isNoWait = wait._kind == 0 /* Interaction */ && (found?._isLoading ? wait._trigger._linkRoute && isCutShort && window.event : !found?._endMs);
    if (!found || isNoWait || isTimedByApp(wait, found._endMs)) measurement.discard?.();
    else report2(wait, measurement, found, isCutShort);
  }
  wait = void 0;
  clearTimeout(timer2);
  stopObserving();
};
var onPainted2 = () => {
  if (nowMs() > nextReadMs && mutatedMs >= lastReadMs && isActive()) {
    nextReadMs = Math.max(nextReadMs, nowMs() - READS_IN_ADVANCE * READ_INTERVAL_MS) + READ_INTERVAL_MS;
    lastReadMs = nowMs();
    read2();
  }
};
var check = guard(() => {
  const found = progress();
  const trigger = wait._trigger;
  const isOver = wait._kind != 0 /* Interaction */ || found?._endMs || found?._isLoading ? found?._isFinal != false : nowMs() > workedUntilMs(trigger, downloads) + (trigger._control && !trigger._isTyping ? AFTER_CLICK_MS : UNSEEN_WAIT_MS) && !found?._made.some((request) => request._answeredMs == Infinity);
  if (isOver) finish(found);
});
var begin = (given) => {
  finish();
  wait = { _read: contentReader(0), _paintedAfter: paintedAfter, ...given };
  nextReadMs = lastReadMs = 0;
  startObserving(onPainted2);
  if (given._kind == 2 /* Load */) changed();
  else read2();
  timer2 = setInterval(check, CHECK_INTERVAL_MS);
};
var interrupt = (isDeliberate) => {
  const found = progress();
  if (!found?._isLoading && (found?._endMs || isDeliberate)) finish(found);
};

// src/waits/watch.ts
var BEACONS = "/beacon$";
var ledHere = (input) => input._linkRoute == routeOf(location) || nowMs() < workedUntilMs(input, downloads) + (input._control ? UNSEEN_WAIT_MS : 0);
var watchedInput = () => wait?._kind == 0 /* Interaction */ ? wait._trigger : void 0;
var watch = (options2) => {
  const routes = { rename: (name) => wait?._kind == 1 /* Route */ && wait._measurement?.rename(name) };
  let input;
  let overlapping;
  let lastInputMs = -Infinity;
  const start2 = (trigger, isInteraction, settle) => shared().routes == routes ? options2._core()?.start("", { startTime: trigger._startMs, isInteraction, settle }) : void 0;
  const measure2 = () => {
    const current = wait;
    const isInteraction = current._kind == 0 /* Interaction */;
    current._measurement?.discard?.();
    current._name = isInteraction && options2._interactionNamer && (current._name || options2._interactionNamer(current._trigger._control));
    current._measurement = (isInteraction ? current._name : options2.routes != "off") ? (
      // A measurement that was left open when the page was hidden can ask during a later wait.
      start2(current._trigger, isInteraction, () => current == wait && finish(void 0, true))
    ) : void 0;
  };
  const beginInteraction = (trigger) => {
    begin({ _kind: 0 /* Interaction */, _trigger: trigger });
    measure2();
  };
  const onInput = (event) => {
    const { type, detail } = event;
    if (type == "click" && detail ? !input : /click|input/.test(type) && event.isTrusted && input?._handledMs == Infinity)
      return;
    const next = newTrigger(event);
    const watched = watchedInput();
    const found = progress();
    const awaitsLink = input?._linkRoute && !found?._endMs && nowMs() < workedUntilMs(input, downloads) + AFTER_CLICK_MS;
    const awaitsInput = watched && (found?._isLoading || awaitsLink);
    const isSameControl = watched && watched._control == next._control;
    lastInputMs = next._startMs;
    if (isSameControl && watched._isTyping && /key|input/.test(type) && (awaitsInput || lastInputMs < watched._startMs + UNSEEN_WAIT_MS)) {
      wait._trigger = input = next;
      wait._addressedMs = 0;
      changed();
      measure2();
    } else if (!awaitsInput || next._control && !isSameControl) {
      if (!found || event.isTrusted || next._linkRoute || type != "click") interrupt(next._control || watched);
      if (!(next._isTyping && (awaitsInput || awaitsLink))) input = next;
      if (type != "mousedown") {
        if (wait) overlapping = next;
        else beginInteraction(next);
      }
    }
  };
  const takeOverlapping = () => {
    const trigger = overlapping;
    overlapping = void 0;
    if (trigger?._control && trigger._handledMs == Infinity && !trigger._linkRoute && options2._interactionNamer) {
      if (watchedInput()) beginInteraction(trigger);
      else start2(trigger, true, () => {
      })?.drop?.();
    }
  };
  const onRequest = (request) => {
    if (!request._isBackground) takeOverlapping();
    return wait?._kind != 1 /* Route */ && nowMs() > lastInputMs + UNSEEN_WAIT_MS;
  };
  const onQuery = () => {
    takeOverlapping();
    if (watchedInput() && ledHere(wait._trigger)) wait._addressedMs = changed();
  };
  const onRoute = (isReplaced) => {
    const cause = [input, watchedInput()].find((trigger) => trigger && ledHere(trigger));
    input = overlapping = void 0;
    if (wait?._kind == 2 /* Load */ && !cause && !progress()?._isSubstantial)
      return wait._measurement.rename(options2.name);
    if (!isReplaced && !watchedInput()) interrupt();
    if (cause) {
      if (cause != wait?._trigger) beginInteraction(cause);
    } else if (isReplaced) {
      if (wait?._kind != 1 /* Route */) return;
    } else if (wait?._kind != 1 /* Route */ || nowMs() > workedUntilMs(wait._trigger, downloads)) {
      beginInteraction(newTrigger());
    }
    wait._addressedMs = changed();
    if (wait._kind == 1 /* Route */) wait._measurement?.rename();
    else {
      wait._kind = 1 /* Route */;
      measure2();
    }
  };
  const ignored = guard(RegExp)(`${BEACONS}|${options2.ignore || BEACONS}`);
  if (!ignored) console.error("rumline: invalid data-ignore");
  shared().routes = routes;
  prepareObserving();
  watchNetwork(ignored || RegExp(BEACONS), onRequest);
  watchAddress(onRoute, onQuery);
  for (const type of ["mousedown", "click", "keydown", "input"]) listen(type, onInput);
  for (const type of ["wheel", "touchmove"]) listen(type, () => interrupt());
  for (const type of ["error", "unhandledrejection"]) {
    listen(type, (event) => wait && event.target == window && (wait._thrownMs = changed()));
  }
  const onReaction = guard(() => wait && (wait._reactedMs = changed()));
  onNavigation("navigate", (event) => event.destination.sameDocument || onReaction());
  const originalAlert = alert;
  window.alert = (...args) => (onReaction(), originalAlert(...args));
};

// src/attribution/load.ts
var documentDownload = () => ({
  name: navigation().name,
  _kind: "document",
  _startMs: 0,
  _answeredMs: 0,
  _entry: navigation()
});
var blockingDownloads = (page, endMs) => {
  const blockingUrls = [...document.querySelectorAll("script[src],link[rel*=styles]")].filter((tag2) => !tag2.async && !tag2.defer && tag2.type != "module" && tag2.media != "print").map((tag2) => tag2.src || tag2.href);
  const blocking = downloads.filter(
    (download) => download._startMs < (navigation().domInteractive || endMs) && blockingUrls.includes(download.name)
  );
  return [page, ...blocking].filter((download) => finishedMs(download) <= endMs);
};
var paintCauses = (blocking, paintMs) => {
  const hasText = document.body.innerText.trim();
  const isDrawnByScript = paintMs > Math.max(navigation().domInteractive || paintMs, ...blocking.map(finishedMs)) + REACTION_MS;
  return downloads.filter(
    (download) => (download._isBackground ? !hasText : isDrawnByScript) || /^css.*\.(css|woff)/.test(download._entry?.initiatorType + download.name)
  );
};

// src/attribution/savings.ts
var awaitedActivities = (startMs, onPath, others) => {
  const awaited = [...onPath];
  for (const other of byStart(others)) {
    const isRelated = other._startMs < startMs + AT_ONCE_MS || awaited.some(
      (known) => Math.abs(other._startMs - known._startMs) < AT_ONCE_MS || precedes(known, other._startMs)
    );
    if (isRelated) awaited.push(other);
  }
  return byStart(awaited);
};
var savedMs = (startMs, endMs, awaited, isRemoved) => {
  const played = [{ _endMs: startMs, _newEndMs: startMs }];
  const newTimeOf = (ms) => {
    const finished = played.filter((activity) => activity._endMs <= ms + AT_ONCE_MS);
    return Math.max(...finished.map((activity) => activity._newEndMs)) + ms - Math.max(...finished.map((activity) => activity._endMs));
  };
  for (const activity of awaited) {
    const fromMs = Math.max(activity._startMs, startMs);
    const toMs = Math.min(finishedMs(activity), endMs);
    played.push({ _endMs: toMs, _newEndMs: newTimeOf(fromMs) + (isRemoved(activity) ? 0 : toMs - fromMs) });
  }
  return endMs - newTimeOf(endMs);
};

// src/attribution/scripts.ts
var MAX_RUNS = 400;
var runs = [];
var seesScripts = () => supports("long-animation-frame");
var watchScripts = () => observeEntries("long-animation-frame", (frame) => {
  for (const script of frame.scripts) {
    runs.unshift({
      // Chromium names the function that it called, for all that follows. Behind our wrappers and our
      // readings of the layout, that is the page's own work. Only the run of our file is surely ours.
      name: isRumline(script.sourceURL) && !/script/.test(script.invokerType) ? "" : script.sourceURL,
      _kind: "execution",
      _startMs: script.startTime,
      _answeredMs: script.startTime + script.duration
    });
    runs.splice(MAX_RUNS);
  }
});

// src/waits/target-path.ts
var HASHED = /^(.*\/)([\w.-]+[.-])?((?![A-Z]?[a-z-]+\.)[\w-]{8}|(?=[a-z]*\d)[\da-z]{9,})((?:\.chunk|\.min)?\.(?:m?js|css))$/;
var targetPath = (activity) => {
  const path = new URL(activity.name).pathname;
  const [, folder, stem, hash, extension] = HASHED.exec(path) || [];
  if (hash) return pathName(folder) + (stem ? stem + ":id" : "chunk~" + hash.slice(0, 4)) + extension;
  return pathName(path) + (activity._operation ? ":" + activity._operation : "");
};

// src/attribution/targets.ts
var MAX_TARGETS = 5;
var MIN_SHARE_OF_TOTAL = 0.05;
var MIN_SHARE_OF_UNEXPLAINED = 0.5;
var typeOf = ({ _kind: kind }) => kind == "execution" ? "script" : kind == "request" ? kind : "resource";
var nameOf = (activity) => /^(http|ws)/.test(activity.name) ? new URL(activity.name).host + targetPath(activity) : "";
var targetsOf = (path, totalMs, stageOf, savedMs2) => {
  const targets = {};
  let unexplainedMs = totalMs;
  for (const step of path) {
    const type = typeOf(step._activity);
    const target = nameOf(step._activity);
    const ms = Math.round(step._endMs - step._startMs);
    if (target) {
      targets[type + target] = {
        type,
        target,
        ms: ms + (targets[type + target]?.ms || 0),
        stage: stageOf(step),
        third_party: isThirdParty(step._activity)
      };
      unexplainedMs -= ms;
    }
  }
  return Object.values(targets).filter(
    ({ ms }) => ms > totalMs * MIN_SHARE_OF_TOTAL && (seesScripts() || ms > unexplainedMs * MIN_SHARE_OF_UNEXPLAINED)
  ).sort((a, b) => b.ms - a.ms).slice(0, MAX_TARGETS).map((target) => {
    const gainMs = savedMs2((activity) => typeOf(activity) == target.type && nameOf(activity) == target.target);
    return { ...target, saves_ms: Math.min(Math.round(gainMs), target.ms) };
  });
};
var documentTarget = (event, page, waitMs) => ({
  type: "document",
  target: nameOf(page),
  ms: Math.round(waitMs),
  // A copy from a cache still has the header of the time when it was made.
  server_timing: /hit|browser/.test(event.cache) ? void 0 : serverTimings(page._entry)
});

// src/attribution/explain.ts
var traceOf = (timing) => timing?.serverTiming?.find(({ name }) => name == "traceparent")?.description;
var addLoadStages = ({ stages, total }, path) => {
  let restMs = total - (stages.paint || 0);
  const add = (stage, ms) => {
    if (ms > 0) {
      stages[stage] = (stages[stage] || 0) + ms;
      restMs -= ms;
    }
  };
  for (const step of path) add(step._activity._kind, step._endMs - step._startMs | 0);
  add("render", restMs);
};
var explain = (event, { _start: start2, _end: end, _stages: stages, _ending: ending }) => {
  const isLoad = event.kind == "load";
  const startMs = Math.max(start2._pageMs, activationMs());
  const marked = stages.filter((stage) => !stage._isAdded);
  const endMs = marked.find((stage) => stage._name == "paint" && stage._to == end)?._from._pageMs || end._pageMs;
  const page = documentDownload();
  const blocking = isLoad ? blockingDownloads(page, endMs) : [];
  const waitedFor = ending?._waitedFor;
  const possible = waitedFor ? [] : isLoad && !marked[0] ? paintCauses(blocking, endMs) : downloads;
  const beforeMarks = possible.filter(
    (download) => !download._isBackground && marked.some((stage) => hasJustArrived(download, Math.min(stage._to._pageMs, endMs)))
  );
  const certain = [...runs, ...blocking, ...waitedFor || beforeMarks];
  const path = criticalPath(startMs, endMs, certain, isLoad ? [page, ...possible] : possible);
  const hasAutomaticStages = isLoad && stages.every((stage) => stage._name == "paint");
  const stageOf = (step) => {
    const middleMs = (step._startMs + step._endMs) / 2;
    if (hasAutomaticStages) return step._activity._kind;
    if (waitedFor) return step._activity._kind == "execution" ? "render" : "request";
    return marked.find((stage) => stage._from._pageMs < middleMs && middleMs <= stage._to._pageMs)?._name;
  };
  const beside = (waitedFor ? downloads : possible).filter(
    (download) => finishedMs(download) > startMs && !download._isBackground && !isPoll(download) && !isDoubtful(download, endMs)
  );
  const awaited = awaitedActivities(startMs, [...path.map((step) => step._activity), ...blocking], beside);
  if (hasAutomaticStages) addLoadStages(event, path);
  event.attribution = targetsOf(path, event.total, stageOf, (isRemoved) => savedMs(startMs, endMs, awaited, isRemoved));
  if (isLoad) event.attribution.push(documentTarget(event, page, startMs - activationMs()));
  event.trace ||= isLoad && (traceOf(page._entry) || document.querySelector("meta[name=traceparent]")?.content) || path.map((step) => traceOf(step._activity._entry)).find(Boolean);
};

// src/vitals/entries.ts
var endOf = (entry) => entry.startTime + entry.duration;

// src/identifiers.ts
var wordsOf = (name) => name.replace(/([a-z])([A-Z])/g, "$1-$2").toLowerCase().split(/[-_]+/);
var isAuthored = (name) => {
  const words = wordsOf(name);
  return words.length < 5 && words.every((word) => /^[a-z]{0,14}\d{0,2}$/.test(word));
};
var repeatsText = (id, element) => wordsOf(id).some(
  (word, at, words) => at && `${element.ariaLabel} ${element.textContent}`.toLowerCase().includes(`${words[at - 1]} ${word}`)
);

// src/vitals/selector.ts
var MAX_LENGTH = 99;
var selectorOf = (node) => {
  let selector;
  for (let element = node instanceof Element ? node : node?.parentElement; element; element = element.parentElement) {
    const id = element.getAttribute("id");
    const identified = id && isAuthored(id) && !repeatsText(id, element);
    const step = identified ? "#" + id : [element.localName, ...[...element.classList].filter(isAuthored).sort()].join(".");
    const longer = selector ? `${step}>${selector}` : step;
    if (longer.length > MAX_LENGTH) return selector || element.localName;
    selector = longer;
    if (identified) break;
  }
  return selector;
};

// src/vitals/largest-paint.ts
var readLargestPaint = (paint, value, startMs, firstByteMs) => {
  const image = performance.getEntriesByName(paint.url, "resource").filter((entry) => entry.startTime <= paint.startTime).pop();
  const requestedMs = Math.max(firstByteMs, image ? (image.requestStart || image.startTime) - startMs : 0);
  const loadedMs = Math.min(value, Math.max(requestedMs, image ? image.responseEnd - startMs : 0));
  return {
    value,
    attribution: {
      target: selectorOf(paint.element),
      // The collector replaces the ids in its path.
      url: image?.name.replace(/[?#].*|;[^/?#]*/g, ""),
      timeToFirstByte: firstByteMs,
      resourceLoadDelay: requestedMs - firstByteMs,
      resourceLoadDuration: Math.max(0, loadedMs - requestedMs),
      elementRenderDelay: value - loadedMs
    }
  };
};

// src/vitals/layout-shifts.ts
var MAX_GAP_MS = 1e3;
var MAX_WINDOW_MS = 5e3;
var trackLayoutShifts = () => {
  let worst = { value: 0 };
  let windowStartMs = -Infinity;
  let lastShiftMs = -Infinity;
  let sum = 0;
  let largestShift = 0;
  let largestShiftTarget;
  return {
    _add({ hadRecentInput, startTime, value, sources }) {
      if (hadRecentInput) return;
      if (startTime - lastShiftMs >= MAX_GAP_MS || startTime - windowStartMs >= MAX_WINDOW_MS) {
        windowStartMs = startTime;
        sum = largestShift = 0;
      }
      lastShiftMs = startTime;
      sum += value;
      if (value >= largestShift) {
        largestShift = value;
        largestShiftTarget = selectorOf((sources.find(({ node }) => node instanceof Element) || sources[0])?.node);
      }
      if (sum > worst.value) worst = { value: sum, attribution: { largestShiftTarget } };
    },
    _read: () => worst
  };
};

// src/vitals/responsiveness.ts
var GRANULARITY_MS = 8;
var INTERACTIONS_PER_OUTLIER = 50;
var MAX_KEPT = 10;
var interactionCount = () => performance.interactionCount || 0;
var trackResponsiveness = (firstOfDocument) => {
  const countBefore = firstOfDocument ? 0 : interactionCount();
  let slowest = [];
  let frames2 = [];
  const frameOf = (event) => {
    let frame = frames2.find(({ _drawnMs }) => Math.abs(_drawnMs - endOf(event)) <= GRANULARITY_MS);
    if (!frame) {
      frame = { _drawnMs: endOf(event), _processingStartMs: Infinity, _processingEndMs: 0 };
      frames2 = [frame, ...frames2].slice(0, MAX_KEPT);
    }
    frame._processingStartMs = Math.min(frame._processingStartMs, event.processingStart);
    frame._processingEndMs = Math.max(frame._processingEndMs, event.processingEnd);
    return frame;
  };
  return {
    _add(event) {
      const frame = frameOf(event);
      if (!event.interactionId) return;
      let interaction = slowest.find(({ _slowestEvent }) => _slowestEvent.interactionId == event.interactionId);
      if (!interaction) slowest.push(interaction = { _slowestEvent: event, _frame: frame });
      if (event.duration > interaction._slowestEvent.duration) {
        interaction._slowestEvent = event;
        interaction._frame = frame;
      }
      interaction._target ||= selectorOf(event.target);
      slowest = slowest.sort((a, b) => b._slowestEvent.duration - a._slowestEvent.duration).slice(0, MAX_KEPT);
    },
    _read() {
      const count2 = interactionCount() - countBefore;
      const interaction = slowest[Math.min(slowest.length - 1, Math.floor(count2 / INTERACTIONS_PER_OUTLIER))];
      if (!interaction) return count2 && !firstOfDocument ? { value: GRANULARITY_MS } : void 0;
      const { _slowestEvent: event, _frame: frame } = interaction;
      const processingStartMs = Math.max(frame._processingStartMs, event.startTime);
      const drawnMs = Math.max(endOf(event), processingStartMs);
      const processingEndMs = Math.min(frame._processingEndMs, drawnMs);
      return {
        value: event.duration,
        attribution: {
          interactionTarget: interaction._target,
          inputDelay: processingStartMs - event.startTime,
          processingDuration: processingEndMs - processingStartMs,
          presentationDelay: drawnMs - processingEndMs
        }
      };
    }
  };
};

// src/vitals/watch.ts
var SHORTEST_EVENT_MS = 40;
var PAINT_REPORTED_WITHIN_MS = 100;
var beginView = (name, startMs, kind) => ({
  _id: randomId(),
  _name: text(name),
  _navigation: kind,
  _startMs: startMs,
  _shifts: trackLayoutShifts(),
  _responsiveness: trackResponsiveness(!kind),
  _sent: {}
});
var send2 = (view, metric, reading) => {
  if (reading && view._sent[metric] !== reading.value) {
    view._sent[metric] = reading.value;
    submit(
      {
        id: view._id + metric,
        metric,
        name: view._name,
        navigation: view._navigation || navigationType(),
        cache: view._navigation ? void 0 : cacheOf(navigation()),
        ...reading
      },
      performance.now()
    );
  }
};
var sendAll = (view) => {
  send2(view, "LCP", view._largestPaint);
  send2(view, "INP", view._responsiveness._read());
  if ("FCP" in view._sent && supports("layout-shift")) send2(view, "CLS", view._shifts._read());
};
var watchPageViews = () => {
  let view = beginView(loadName(), activationMs());
  const sinceStart = (pageMs) => Math.max(0, pageMs - view._startMs);
  const firstByteMs = () => view._navigation ? 0 : sinceStart(navigation().responseStart);
  const wasSeen = (pageMs) => !wasHiddenBetween(view._startMs, pageMs);
  const addPaint = (paint, drawnMs) => {
    if (!view._isLargestPaintFinal && wasSeen(drawnMs)) {
      view._largestPaint = readLargestPaint(paint, sinceStart(drawnMs), view._startMs, firstByteMs());
    }
  };
  const addInteractionPaint = (entry) => {
    const paint = entry?.largestContentfulPaint;
    if (paint && entry.interactionId == view._interactionId) addPaint(paint, paint.renderTime);
  };
  const addEvent = (entry) => view._responsiveness._add(entry);
  const readers = {
    paint(entry) {
      if (entry.name == "first-contentful-paint" && !view._navigation && wasSeen(entry.startTime)) {
        send2(view, "FCP", { value: sinceStart(entry.startTime) });
      }
    },
    "largest-contentful-paint": (entry) => view._navigation || addPaint(entry, entry.startTime),
    "layout-shift": (entry) => view._shifts._add(entry),
    "first-input": addEvent,
    event: addEvent,
    "interaction-contentful-paint": addInteractionPaint,
    "soft-navigation"(entry) {
      sendAll(view);
      view = beginView(urlName(entry.name), entry.startTime, "soft");
      view._interactionId = entry.interactionId;
      send2(view, "FCP", { value: sinceStart(endOf(entry)) });
      addInteractionPaint(entry.getLargestInteractionContentfulPaint());
    }
  };
  const read3 = (entries) => {
    for (const entry of entries.sort((a, b) => endOf(a) - endOf(b))) guard(readers[entry.entryType])(entry);
  };
  const observer2 = new PerformanceObserver((list) => read3(list.getEntries()));
  for (const type of Object.keys(readers).filter(supports)) {
    observer2.observe({ type, buffered: true, durationThreshold: SHORTEST_EVENT_MS });
  }
  if (navigation().responseStart > 0) send2(view, "TTFB", { value: firstByteMs() });
  const onInput = (event) => {
    const used = view;
    if (!event.isTrusted || used._isLargestPaintFinal) return;
    setTimeout(
      guard(() => {
        used._isLargestPaintFinal = true;
        send2(used, "LCP", used._largestPaint);
      }),
      PAINT_REPORTED_WITHIN_MS
    );
  };
  listen("click", onInput);
  listen("keydown", onInput);
  const onLeaving = () => {
    read3(observer2.takeRecords());
    sendAll(view);
    void flush();
  };
  listen("visibilitychange", () => document.hidden && onLeaving());
  listen("pagehide", onLeaving);
  listen("pageshow", ({ persisted, timeStamp }) => {
    if (!persisted) return;
    const restored = view = beginView(pageName(), timeStamp, "restore");
    const onDrawn = guard(() => {
      const drawn2 = { value: performance.now() - timeStamp };
      send2(restored, "FCP", drawn2);
      if (supports("largest-contentful-paint")) send2(restored, "LCP", drawn2);
    });
    requestAnimationFrame(() => requestAnimationFrame(onDrawn));
  });
};
var watchVitals = () => whenActive(watchPageViews);

// src/waits/interaction.ts
var controlName = (control) => {
  const given = control.closest("[data-rumline-name]")?.getAttribute("data-rumline-name");
  if (given || control.closest("tr,li")) return given;
  for (const attribute of ["data-testid", "id", "name"]) {
    const value = control.getAttribute(attribute);
    if (value && isAuthored(value) && !/\d|\b[A-Z]/.test(value) && !repeatsText(value, document.body)) {
      return attribute == "id" ? "#" + value : `[${attribute}=${value}]`;
    }
  }
};
var interactionNamer = (control) => {
  const page = pathName();
  const name = control && controlName(control);
  return (made) => {
    const request = made.find((download) => download._kind == "request") || made[0];
    return `${page} > ${name || (request ? `${request._method || "GET"} ${targetPath(request)}` : "?")}`;
  };
};

// src/waits/late-script.ts
var LARGE_PX = 15e3;
var drawnBeforeScriptMs = (found, paints, downloads2, arrivedMs) => {
  const shown = paints.filter(({ element }) => found.some((piece) => element?.contains(piece._text || null)));
  const paint = paints.find((text2) => text2.size > LARGE_PX && (!text2.element || shown.includes(text2))) || shown.pop();
  const answersMs = downloads2.filter((download) => download._kind == "request").map(finishedMs);
  return paint?.startTime || Math.max(0, ...answersMs.filter((ms) => paints[0] && ms < arrivedMs));
};

// src/waits/load.ts
var FRAME_MS = 20;
var watchLoad = (load, startMs) => {
  const measurement = load._measurement;
  whenActive(() => {
    const arrivedMs = nowMs();
    const paints = [];
    const read3 = contentReader(startMs);
    observeEntries("largest-contentful-paint", (paint) => {
      if (!paint.url && paint.startTime < arrivedMs + AT_ONCE_MS) paints.push(paint);
    });
    if (pathName() != loadedName()) {
      if (performance.getEntriesByType("first-input")[0]) return measurement.drop();
      measurement.rename(options.name);
    }
    begin({
      _kind: 2 /* Load */,
      _trigger: { _startMs: startMs, _handledMs: startMs },
      _measurement: measurement,
      _isAutomatic: load._isAutomatic,
      _read() {
        const content = read3(startMs);
        const found = content._pieces.filter(
          (piece) => piece._drawnMs == startMs && !piece._isBeside && !piece._isOverlay
        );
        const drawnMs = drawnBeforeScriptMs(found, paints, downloads, arrivedMs);
        if (drawnMs > failedRequest(downloads)?._answeredMs || drawnMs > firstPaintMs() + FRAME_MS)
          for (const piece of found) piece._drawnMs = drawnMs;
        this._isArriving = !navigation().domContentLoadedEventStart;
        this._servedMs = (navigation().domInteractive || Infinity) + FRAME_MS;
        return content;
      },
      // There is no first paint for content that fades in, so the frames must do.
      _paintedAfter: (changedMs) => firstPaintMs() && changedMs < firstPaintMs() + FRAME_MS ? firstPaintMs() : changedMs < arrivedMs ? changedMs : paintedAfter(changedMs)
    });
  });
  return () => wait?._kind == 2 /* Load */ && finish(void 0, true);
};

// src/auto.ts
var ALL_REPORTED_AFTER_MS = 200;
var held = /* @__PURE__ */ new Set();
var released;
var holdForExplaining = (event, finished, send3) => {
  const release = guard(() => {
    if (held.delete(release)) {
      guard(explain)(event, finished);
      send3();
    }
  });
  held.add(release);
  released = new Promise((resolve) => setTimeout(resolve, ALL_REPORTED_AFTER_MS)).then(release);
};
var flushWhenExplained = async () => {
  if (held.size && !document.hidden && window.event?.type != "pagehide") await released;
  return flush();
};
var watchEverything = (options2, replayEarlyCalls) => {
  const running = shared().rumline;
  if (!running || !shared().routes) {
    guard(watch)({
      ...options2,
      _core: () => shared().rumline,
      _interactionNamer: options2.interactions != "off" && interactionNamer
    });
  }
  setExplainer(holdForExplaining);
  const onStart = (rumline) => {
    if (!running) {
      beforeFlush(() => {
        for (const release of held) release();
      });
      guard(watchScripts)();
      rumline.flush = guard(flushWhenExplained);
      if (options2.vitals != "off") {
        watchVitals();
        rumline.vital = () => {
        };
      }
    }
    replayEarlyCalls?.(rumline);
  };
  return watchPage(options2, onStart, watchLoad, "content");
};

// src/auto-module.ts
var init = (options2) => initModule(watchEverything, options2);
export {
  init
};
