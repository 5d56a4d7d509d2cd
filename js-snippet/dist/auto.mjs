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
  const [, bundle = "", stem, extension = ""] = /^([a-z]+[.-](?=.*\.(?:js|css)$))?(.*?)(\.[a-z]{2,4})?$/s.exec(segment);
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

// src/cache.ts
var VERDICT_NAMES = [/^(cf-?cache|(cdn|edge|x)-cache|hit-state|varnish)/i, /^cache(-status)?$/i];
var HIT = /hit|stale|updating/i;
var MISS = /miss|expired|pass|dynamic|refresh|revalidat/i;
var cacheOf = (entry) => {
  if (entry.transferSize == 0 && entry.decodedBodySize && (!entry.workerStart || entry.deliveryType)) return "browser";
  for (const names of VERDICT_NAMES) {
    for (const { name, description } of entry.serverTiming || []) {
      const verdict = description || name;
      if (names.test(name) && HIT.test(verdict)) return "hit";
      if (names.test(name) && MISS.test(verdict)) return "miss";
    }
  }
  return "unknown";
};

// src/explainer.ts
var explainer;
var setExplainer = (given) => explainer = given;

// src/view.ts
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
    else hold({ _item: item, _endMs: endMs, _bytes: new TextEncoder().encode(json(item)).length, _failures: 0 });
    schedule();
  }
};
var send = async (batch, counts) => {
  const listed = (having) => batch.filter((pending) => having in pending._item).map((pending) => ({ ...pending._item, age: Math.max(0, Math.round(performance.now() - pending._endMs)) }));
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
      dropped: counts,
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
  const requests2 = [underWay];
  cancelTimer();
  while ((waiting[0] || dropped) && !prerendering()) {
    let bytes = 0;
    let size = 0;
    while (waiting[size] && (bytes += waiting[size]._bytes) < BATCH_BYTES) size++;
    requests2.push(send(waiting.splice(0, size), dropped));
    dropped = void 0;
  }
  return underWay = Promise.allSettled(requests2).then(() => {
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
  else submit(event, end._pageMs, reason);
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
        isManual = true;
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
var LOOK_EVERY_MS = 250;
var REPORTED_WITHIN_MS = 1e3;
var SAMPLE_POINTS = 50;
var showsContent = () => {
  for (let share = 0; share < 1; share += 1 / SAMPLE_POINTS) {
    const element = document.elementFromPoint(innerWidth * share, innerHeight * share);
    if ((element?.contentWindow || element?.naturalWidth || element?.firstChild?.nodeValue?.trim()) && // Safari has this method from version 17.4.
    element.checkVisibility?.({ checkOpacity: true }) != false) {
      return document.fonts.status != "loading";
    }
  }
};
var watchPaint = ({ _finish: finish2, _isAutomatic: isAutomatic }) => {
  let shown;
  const endIfPainted = guard(() => {
    if (firstPaintMs() && isAutomatic()) finish2("ok", sinceNavigation(firstPaintMs()));
  });
  const settle2 = guard(() => {
    endIfPainted();
    if (isAutomatic() && (shown || window != top)) finish2("ok", now(), "no_paint");
  });
  const lookLater = () => isAutomatic() && setTimeout(requestAnimationFrame, LOOK_EVERY_MS, look);
  const look = guard(() => {
    shown = isAutomatic() && showsContent();
    if (shown) setTimeout(settle2, REPORTED_WITHIN_MS);
    else lookLater();
  });
  lookLater();
  endIfPainted();
  guard(() => new PerformanceObserver(endIfPainted).observe({ type: "paint" }))();
  return settle2;
};
var measureFirstLoad = (name, watchContent) => {
  const start2 = options.load != "off" && loadStart();
  const loadEnd = options.load == "manual" ? "manual" : watchContent && options.load != "paint" ? "content" : "paint";
  let settle2;
  const load = measure(start2, "load", name, { settle: () => settle2?.() }, loadEnd);
  if (navigation().responseStatus >= 500) load._measurement.fail();
  return {
    ...load,
    _watch: guard(() => {
      if (start2 && loadEnd != "manual" && load._isAutomatic()) {
        settle2 = (loadEnd == "content" ? watchContent : watchPaint)(load, start2._pageMs);
      }
    })
  };
};

// src/shared.ts
var MAX_APP_STARTS = 20;
var shared = () => self[/* @__PURE__ */ Symbol.for("rumline")] ||= { appStartsMs: [] };
var noteAppStart = (pageMs) => {
  shared().appStartsMs = [pageMs, ...shared().appStartsMs].slice(0, MAX_APP_STARTS);
};

// src/report.ts
var report = (name, marks, outcome = "ok") => {
  const called = callTime();
  const mark = (key) => ({ _wallMs: marks[key], _pageMs: marks[key] - called._wallMs + called._pageMs });
  const stages = [];
  for (const key in marks) {
    const stage = key.slice(0, -6);
    if (key == stage + "-start") stages.push({ _name: text(stage), _from: mark(key), _to: mark(stage + "-end") });
  }
  const clockInDoubt = marks.start < jumpSeenAt || marks.end < marks.start;
  noteAppStart(mark("start")._pageMs);
  record(
    { name: name || pathName(), kind: "transition", outcome },
    { _start: mark("start"), _end: mark("end"), _stages: stages },
    clockInDoubt && "clock"
  );
};

// src/vital.ts
var KEPT = /(arget|element|Byte|Delay|Duration)$/;
var vital = (metric, page) => {
  const item = { id: metric.id, metric: metric.name, value: metric.value, name: text(page) };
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
  if (!given?.settle) noteAppStart(mark._pageMs);
  return measure(mark, given?.isInteraction ? "interaction" : "transition", name, given)._measurement;
});
var watchPage = (options2, replayEarlyCalls, watchContent) => {
  const running = shared().rumline;
  if (running) return replayEarlyCalls?.(running), running;
  beginPageView(options2);
  for (const key in options2.tags) tag(key, options2.tags[key]);
  whenActive(
    () => watchVisibility(() => {
      open.forEach((settle2) => settle2?.());
      void flush();
    })
  );
  guard(watchDialogs)();
  const loadName = options2.name || loadedName();
  const pageName = () => pathName() == loadedName() ? loadName : pathName();
  let restoreName;
  const vitalPage = (metric) => {
    if (metric.navigationType == "soft-navigation") return urlName(metric.navigationURL);
    if (metric.navigationType != "back-forward-cache") return loadName;
    return metric.name != "TTFB" && restoreName || pageName();
  };
  const load = measureFirstLoad(loadName, watchContent);
  const rumline = {
    load: load._measurement,
    start: (name, given) => start(name, given) || inert(),
    report: guard(report),
    vital: guard((metric) => vital(metric, vitalPage(metric))),
    tag,
    flush: guard(flush)
  };
  listen("pagehide", () => {
    open.forEach((settle2, finish2) => {
      settle2?.();
      finish2("aborted", hiddenSince || now());
    });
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
var currentQuery = () => location.search + location.hash.split("?")[1];
var onNavigation = (type, action) => self.navigation?.addEventListener(type, guard(action));
var watchAddress = (onRoute, onQuery) => {
  let route = routeOf(location);
  let query = currentQuery();
  const check2 = (how) => {
    const onChange = route != routeOf(location) ? onRoute : query != currentQuery() && onQuery;
    route = routeOf(location);
    query = currentQuery();
    if (onChange) onChange(how);
  };
  for (const how of ["push", "replace"]) {
    const method = `${how}State`;
    patch(history[method] == History.prototype[method] ? History.prototype : history, method, () => check2(how));
  }
  listen("popstate", () => check2("traverse"));
  onNavigation("currententrychange", (event) => check2(event.navigationType));
};

// src/waits/frames.ts
var frames = [];
var onPainted;
var isAwaited;
var nowMs = () => performance.now();
var afterPaint = (action) => (
  // This callback runs before style, layout and paint, and a timer that it sets runs after them.
  requestAnimationFrame(() => setTimeout(guard(action), 0, nowMs()))
);
var watchFrames = (listener) => {
  frames = [];
  onPainted = listener;
};
var awaitFrame = () => {
  if (onPainted && !isAwaited) {
    isAwaited = true;
    requestAnimationFrame(() => isAwaited = false);
    afterPaint((beganMs2) => {
      frames.push({ _beganMs: beganMs2, _paintedMs: nowMs() });
      onPainted?.();
    });
  }
  return nowMs();
};
var paintedAfter = (changedMs) => frames.find((frame) => frame._beganMs >= changedMs)?._paintedMs || 0;

// src/waits/mutations.ts
var MAX_CHANGES = 200;
var JITTER_MS = 100;
var drawnAt = /* @__PURE__ */ new WeakMap();
var restyledAt = /* @__PURE__ */ new WeakMap();
var rewrittenAt;
var shadowRoots = /* @__PURE__ */ new WeakMap();
var lastChangedMs = 0;
var floodedMs = 0;
var changesInFrame = 0;
var observer;
var roots = /* @__PURE__ */ new Set();
var changed = () => lastChangedMs = awaitFrame();
var isTicking = (node) => {
  const [lastMs, , thirdMs, fourthMs] = rewrittenAt.get(node.parentNode) || [];
  return fourthMs > 0 && (drawnAt.get(node) || floodedMs) >= lastMs && nowMs() - lastMs < lastMs - thirdMs + JITTER_MS;
};
var observe = (root) => observer.observe(root, { subtree: true, childList: true, characterData: true, attributes: true });
var beginFrame = () => {
  if (changesInFrame > MAX_CHANGES) roots.forEach(observe);
  changesInFrame = 0;
};
var onMutations = guard((records) => {
  const changedMs = changed();
  if (!changesInFrame) requestAnimationFrame(beginFrame);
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
      for (const node of isText || record2.addedNodes[MAX_CHANGES] ? [target] : record2.addedNodes) drawnAt.set(node, changedMs);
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
var startObserving = () => {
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

// src/waits/graphql.ts
var NAME = /^[A-Za-z_]\w{0,63}$/;
var DEFINITION = /^\s*(?:query|mutation|subscription)\s+(\w+)\s*[({@]/m;
var MAX_BODY_LENGTH = 1e5;
var operationOf = (url, body) => {
  const sent = typeof body == "string" && body.length < MAX_BODY_LENGTH && /"(query|operationName)"/.test(body) ? [JSON.parse(body)].flat()[0] : Object.fromEntries(url.searchParams);
  const name = sent.operationName || DEFINITION.exec(sent.query)?.[1];
  return typeof name == "string" ? NAME.exec(name)?.[0] : void 0;
};

// src/waits/network.ts
var MAX_REQUESTS = 1e3;
var MAX_MESSAGES = 200;
var requests = [];
var latestRequests = /* @__PURE__ */ new Map();
var siteOf = (address) => /[^.]+(\.com?|\.\d+\.\d+)?\.?[^.]*$/.exec(/\/\/([^/:]*)/.exec(address)?.[1] || "")?.[0];
var isThirdParty = (address) => siteOf(address) != siteOf(location.href);
var isRumline = (address) => /\/rumline[^/]*\.m?js/.test(address);
var watchRequests = (ignored, onRequest) => {
  const answeringHosts = /* @__PURE__ */ new Set([location.host]);
  const turns = /* @__PURE__ */ new Map();
  let untimed = [];
  const remember = (request) => {
    if (ignored.test(request.name)) return false;
    if (requests.length >= MAX_REQUESTS) {
      requests.splice(0, MAX_REQUESTS / 2);
      untimed = untimed.slice(-MAX_REQUESTS / 2);
      latestRequests.clear();
      turns.clear();
    }
    request._isThirdParty = isThirdParty(request.name);
    requests.push(request);
    latestRequests.set(request.name, request);
    return true;
  };
  const begin2 = (address, options2, messagesMs) => {
    const url = new URL(address, document.baseURI);
    const operation = guard(operationOf)(url, options2.body);
    const pollKey = url.href.replace(/=\d+/g, "") + (operation || typeof options2.body == "string" && options2.body.slice(0, 100));
    const request = {
      name: url.href,
      _startMs: nowMs(),
      _answeredMs: Infinity,
      _kind: "data",
      _method: (options2.method || "GET").toUpperCase(),
      _operation: operation,
      _isBackground: options2.keepalive || options2.priority == "low" || options2.mode == "no-cors",
      _messagesMs: messagesMs
    };
    if (remember(request)) {
      const last = turns.get(pollKey);
      if (!messagesMs) untimed.push(request);
      if (onRequest(request)) {
        request._idleTurns = (last?._idleTurns || 0) + 1;
        request._firstIdleMs = last?._firstIdleMs || request._startMs;
      } else Object.assign(request, { _idleTurns: last?._idleTurns, _firstIdleMs: last?._firstIdleMs });
    }
    return (status) => {
      if (status) answeringHosts.add(url.host);
      turns.set(pollKey, request);
      request._hasFailed = status >= 500 || status == 0 && answeringHosts.has(url.host);
      request._answeredMs = request._hasFailed ? changed() : nowMs();
    };
  };
  patch(self, "fetch", (result, _, target, options2) => {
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
    if (xhr.readyState > 1) calls.get(xhr)._answer?.(event.type == "abort" ? void 0 : xhr.status);
  });
  patch(XMLHttpRequest.prototype, "open", (_, xhr, method, url) => {
    calls.set(xhr, { _method: method, _url: url });
    for (const type of ["readystatechange", "abort"]) xhr.addEventListener(type, onXhr, true);
  });
  patch(XMLHttpRequest.prototype, "send", (_, xhr, body) => {
    const call = calls.get(xhr);
    call._answer = begin2(call._url, { method: call._method, body });
    if (xhr.readyState > 1) call._answer(xhr.status);
  });
  const exchanges = /* @__PURE__ */ new WeakMap();
  const onSocket = guard((event) => {
    const exchange = exchanges.get(event.target);
    for (const answer of exchange._answers.splice(0)) answer(event.type == "error" ? 0 : void 0);
    if (exchange._messagesMs.length < MAX_MESSAGES) exchange._messagesMs.push(nowMs());
  });
  const beginExchange = (socket, body) => {
    const messagesMs = [];
    const unanswered = exchanges.get(socket)?._answers.slice(-MAX_MESSAGES) || [];
    const answer = begin2(socket.url, { method: "SEND", body }, messagesMs);
    exchanges.set(socket, { _messagesMs: messagesMs, _answers: [...unanswered, answer] });
    for (const type of ["message", "error"]) socket.addEventListener(type, onSocket, true);
  };
  patch(WebSocket.prototype, "send", (_, socket, body) => beginExchange(socket, body));
  for (const name of ["WebSocket", "EventSource"]) {
    self[name] = new Proxy(self[name], {
      construct(...args) {
        const socket = Reflect.construct(...args);
        guard(beginExchange)(socket);
        return socket;
      }
    });
  }
  const failedCode = /* @__PURE__ */ new Set();
  listen("error", (event) => {
    const tag2 = event.target;
    const url = tag2.localName == "script" ? tag2.src : tag2.rel == "modulepreload" && tag2.href;
    if (url && !(tag2.async && isThirdParty(url))) {
      failedCode.add(url);
      const known = latestRequests.get(url);
      if (known) known._hasFailed = true;
      else remember({ name: url, _startMs: nowMs(), _answeredMs: nowMs(), _kind: "code", _hasFailed: true });
      changed();
    }
  });
  const onEntry = (entry) => {
    const { name, startTime, responseEnd, initiatorType, responseStatus } = entry;
    const isData = /^(fetch|xml)/.test(initiatorType);
    const isCode = !isData && /^script|\.(m?js|css)\b/.test(initiatorType + name) && !isRumline(name);
    const matching = untimed.filter((request) => request.name == name && request._startMs <= responseEnd).reverse();
    const known = matching.find((request) => request._answeredMs < Infinity) || matching[0];
    const hasFailed = isCode ? responseStatus >= 400 || /html/.test(entry.contentType) || failedCode.has(name) || responseStatus == 0 && name.startsWith(origin + "/") : responseStatus >= 500;
    if (known) {
      known._entry = entry;
      untimed = untimed.filter((request) => request != known);
    } else if (!latestRequests.get(name)?._messagesMs) {
      remember({
        name,
        _startMs: startTime,
        // The page may draw from the start of a stream.
        _answeredMs: isData && entry.responseStart || responseEnd,
        _kind: isData ? "data" : isCode ? "code" : void 0,
        _hasFailed: hasFailed,
        _isBackground: !isData && !isCode,
        _entry: entry
      });
    }
    if (/css|img/.test(initiatorType) || hasFailed) changed();
  };
  new PerformanceObserver(guard((list) => list.getEntries().forEach(onEntry))).observe({
    type: "resource",
    buffered: true
  });
};

// src/waits/requests.ts
var ROUNDING_MS = 2;
var LATE_END_MS = 50;
var REACTION_MS = 200;
var finishedMs = (request) => request._entry?.responseEnd || request._answeredMs;
var usedMs = (request, byMs) => Math.min(request._messagesMs?.filter((ms) => ms <= byMs + ROUNDING_MS).pop() || finishedMs(request), byMs);
var precedes = (request, ms) => request._answeredMs <= ms + ROUNDING_MS && ms - usedMs(request, ms) < REACTION_MS;
var isPoll = (request, waitStartMs) => request._idleTurns > (request._firstIdleMs < waitStartMs ? 1 : 3);

// src/waits/trigger.ts
var UNSEEN_WAIT_MS = 1e3;
var CONTROLS = "a,button,input,select,textarea,summary,[role=button],[data-rumline-name]";
var newTrigger = (event) => {
  const path = (event?.composedPath() || []).filter((node) => node instanceof Element);
  const link = path.find(
    (node) => node.localName == "a" && routeOf(node) != routeOf(location) && !event.button && !event.ctrlKey && !event.metaKey
  );
  const isKey = event?.type == "keydown";
  const isTyping = isKey ? event.key != "Enter" : !!event?.inputType;
  const trigger = {
    _startMs: event?.timeStamp || nowMs(),
    _handledMs: Infinity,
    _control: path.find((node) => node.matches(CONTROLS)) || (isKey ? path[0] || document.body : path.find((node) => getComputedStyle(node).cursor == "pointer")),
    _isTyping: isTyping,
    _linkRoute: link && !isTyping ? routeOf(link) : void 0
  };
  afterPaint(() => trigger._handledMs = nowMs());
  return trigger;
};
var requestsOf = (trigger, requests2) => {
  const { _startMs: startMs, _handledMs: handledMs } = trigger;
  let untilMs = handledMs + (trigger._isTyping ? UNSEEN_WAIT_MS : trigger._control ? 2 * REACTION_MS : 0);
  return requests2.filter(
    (request) => request._startMs >= startMs && !request._isBackground && // What the input's own handlers ask for is no poll.
    (!isPoll(request, startMs) || request._startMs < handledMs)
  ).sort((a, b) => a._startMs - b._startMs).filter((request) => request._startMs < untilMs && (untilMs = Math.max(untilMs, finishedMs(request) + REACTION_MS)));
};
var workedUntilMs = (trigger, requests2) => Math.max(
  trigger._handledMs,
  ...requestsOf(
    trigger,
    requests2.filter((request) => request._answeredMs < Infinity)
  ).map((request) => finishedMs(request) + REACTION_MS)
);
var ledHere = (input, requests2) => input._linkRoute == routeOf(location) || nowMs() < workedUntilMs(input, requests2) + (input._control ? UNSEEN_WAIT_MS : 0);

// src/waits/layout.ts
var MAX_PLACEHOLDER_LENGTH = 100;
var MAX_BAR_PX = 200;
var LANDMARKS = "nav,aside,footer,[role=navigation],[role=complementary],[role=contentinfo],[role=menu]";
var saysLittle = (element) => element.textContent.trim().length < MAX_PLACEHOLDER_LENGTH;
var isHidden = (element, style, box) => style.display == "none" || (style.opacity == "0" || style.visibility == "hidden" || box && (box.left >= innerWidth || box.right < 0 || // Folded up. The body and fixed boxes, which have no offset parent, often show content without a height.
!box.height && style.overflowY == "hidden" && element.offsetParent)) && // What fades or slides in is shown from the start of its animation.
!element.getAnimations()[0];
var findMain = () => [...document.querySelectorAll("main,[role=main]")].find((main) => main.getClientRects()[0]?.top < innerHeight / 2);
var isBeside = (element, box, main) => element.matches(LANDMARKS) || (main && !main.contains(element) ? !element.contains(main) : box.height < MAX_BAR_PX ? (
  // A bar of links along the top.
  !main && box.top < 20 && box.width > innerWidth * 0.9 && !element.matches("html,body") && isBar(element)
) : (
  // A narrow column at the window's edge.
  box.width < innerWidth / 4 && (box.left < 40 || box.right > innerWidth - 40)
));
var isBar = (element) => element.localName == "header" || element.clientHeight < MAX_BAR_PX / 2 && !!element.nextElementSibling?.clientWidth && !!element.querySelectorAll("a")[1];
var isOverlay = (element, style, viewportShare) => style.position == "fixed" && viewportShare < 0.5 || element.matches("dialog,[role=dialog]");
var isCover = (element, style, viewportShare) => viewportShare > 0.9 && /fixed|absolute/.test(style.position) && style.opacity == "1" && style.backgroundColor.startsWith("rgb(") && !(+style.zIndex < 0) && saysLittle(element);
var placeholderElement = (element, spinning) => {
  if (element.ariaBusy == "true") return 2 /* Certain */;
  const placeholder = element.matches(
    "[role=progressbar]:not([aria-valuenow]),progress:not([value]),[class*=spinner i],[class*=skeleton i]"
  ) ? 2 /* Certain */ : spinning.has(element) || element.matches("[role=progressbar],[class*=loading i]:not(img),[class*=loader i]") ? 1 /* Possible */ : 0 /* None */;
  return placeholder && saysLittle(element) && element.getBoundingClientRect().height ? placeholder : 0 /* None */;
};
var placeholderText = (text2) => {
  if (text2.length > 40) return 0 /* None */;
  const hasEllipsis = /(…|\.\.\.)$/.test(text2);
  const saysLoading = /\b(loading|wait|(ge)?l[aä]d(en|t)|charge|carga|carrega|carica)|загруз|加载|読み込|로딩/i.test(text2);
  if (hasEllipsis && saysLoading || /^loading$/i.test(text2)) return 2 /* Certain */;
  return hasEllipsis || /^loading/i.test(text2) ? 1 /* Possible */ : 0 /* None */;
};

// src/waits/content.ts
var CHARACTER_PX = 150;
var ONE_LINE_PX = 50;
var PICTURE_SIDE_PX = 200;
var MAX_CHILDREN = 100;
var BELOW_VIEWPORT = 5;
var PICTURES = /^(img|video|canvas|iframe|embed|object|path|rect)$/;
var contentReader = (existingMs) => {
  const hidden = /* @__PURE__ */ new WeakSet();
  const firstDrawn = /* @__PURE__ */ new Map();
  let lastReadMs = -1;
  let content;
  return (startMs) => {
    const last = content;
    if (lastReadMs == lastChangedMs && !last._hasTicker && !last._placeholder) return last;
    const heightPx = innerHeight;
    const found = content = {
      _pieces: [],
      _viewportPx: innerWidth * heightPx,
      _touchesMs: [],
      _placeholder: 0 /* None */,
      _placeholderGoneMs: 0,
      _uncoveredMs: last?._uncoveredMs || 0
    };
    const repeats = /* @__PURE__ */ new Map();
    const main = findMain();
    const spinning = new Set(
      document.getAnimations().map(({ effect }) => effect?.getTiming().iterations == Infinity && effect.target)
    );
    const unseenMs = floodedMs > Math.max(lastReadMs, startMs) && (last || existingMs) ? floodedMs : 0;
    let lastCoverStays;
    const notePlaceholder = (placeholder) => found._placeholder = Math.max(found._placeholder, placeholder);
    const add = (label, piece, context) => {
      const repeat = (repeats.get(label) || 0) + 1;
      const firstMs = firstDrawn.get(repeat + label);
      const isRepeated = firstMs < startMs;
      repeats.set(label, repeat);
      if (firstMs == void 0 && piece._drawnMs <= Math.max(lastReadMs, existingMs)) piece._drawnMs = unseenMs || piece._drawnMs;
      if (context._hasTicker && !(firstMs >= startMs)) found._hasTicker = true;
      else {
        if (piece._drawnMs < Infinity) firstDrawn.set(repeat + label, firstMs ?? piece._drawnMs);
        if (firstMs >= startMs) piece._drawnMs = firstMs;
        if (piece._drawnMs >= startMs) {
          piece._isBeside = context._isBeside;
          piece._isOverlay = context._isOverlay;
          piece._isRepeated = isRepeated;
          found._pieces.push(piece);
        }
      }
    };
    const readText = (node, context) => {
      const text2 = node.data.trim();
      if (text2 && context._visibleShare) {
        const placeholder = context._drawnMs ? placeholderText(text2) : 0 /* None */;
        const weightPx = text2.length * CHARACTER_PX * context._visibleShare;
        notePlaceholder(placeholder);
        if (placeholder != 2 /* Certain */) {
          add(text2.replace(/\d/g, ""), { _drawnMs: context._drawnMs, _weightPx: weightPx, _node: node, _text: text2 }, context);
        }
      }
    };
    const readPicture = (element, areaPx, context, url) => {
      const loadedMs = latestRequests.get(url)?._answeredMs || 0;
      const drawnMs = loadedMs > startMs ? Math.max(context._drawnMs, loadedMs) : context._drawnMs;
      const isLoading = element.complete == false && (drawnMs > 0 || restyledAt.get(element) > startMs);
      found._awaitsImage ||= isLoading || !PICTURES.test(element.localName) && drawnMs > 0 && !loadedMs;
      add(
        // Of a canvas or a frame, nothing tells whether it shows the same as before.
        `${url || drawnMs}${loadedMs}`,
        {
          _drawnMs: isLoading ? Infinity : drawnMs,
          _weightPx: Math.min(areaPx, PICTURE_SIDE_PX * areaPx ** 0.5),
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
        context._drawnMs = Math.max(context._drawnMs, context._restyledMs > lastReadMs ? context._restyledMs : lastChangedMs);
        drawnAt.set(element, context._drawnMs);
      }
      if (context._drawnMs || restyledMs > startMs) {
        notePlaceholder(placeholderElement(element, spinning));
        found._hasForm ||= !context._isBeside && /password|email|textarea/.test(element.type);
      }
      if (box) {
        const visiblePx = Math.max(0, Math.min(box.bottom, heightPx) - Math.max(box.top, 0));
        const areaPx = box.width * visiblePx;
        const viewportShare = areaPx / found._viewportPx;
        const url = element.currentSrc || /url\("(http.+?)"/.exec(style.backgroundImage)?.[1];
        if (box.height) {
          context._visibleShare = visiblePx / box.height;
          context._inOneLine = box.height < ONE_LINE_PX && element.scrollHeight < ONE_LINE_PX;
        }
        context._isOverlay ||= isOverlay(element, style, viewportShare);
        context._isBeside ||= isBeside(element, box, main);
        lastCoverStays ||= element == last?._cover && style.opacity == "1";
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
    else if (last?._cover && !lastCoverStays) found._uncoveredMs = lastChangedMs;
    found._placeholderGoneMs = found._placeholder < last?._placeholder ? lastChangedMs : last?._placeholderGoneMs || 0;
    lastReadMs = lastChangedMs;
    return found;
  };
};

// src/waits/end.ts
var CONTENT_SHARE = 0.8;
var SUBSTANTIAL_SHARE = 0.02;
var RICH_SHARE = 0.06;
var FADE_MS = 500;
var weightOf = (pieces) => pieces.reduce((sumPx, piece) => sumPx + piece._weightPx, 0);
var latestMs = (pieces) => Math.max(0, ...pieces.map((piece) => piece._drawnMs));
var mostlyDrawnMs = (pieces, factorOf) => {
  const sorted = [...pieces].sort((a, b) => a._drawnMs - b._drawnMs);
  let totalPx = 0;
  const runningTotalsPx = sorted.map((piece) => totalPx += factorOf(piece) * piece._weightPx);
  return sorted.find((_, index) => runningTotalsPx[index] > totalPx * CONTENT_SHARE)?._drawnMs || 0;
};
var placeholdersGoneMs = (main, content) => {
  const goneMs = content._placeholderGoneMs;
  const before = main.filter((piece) => piece._drawnMs < goneMs);
  const answerMs = latestMs(main.filter((piece) => piece._drawnMs <= goneMs));
  const isRich = weightOf(before) > content._viewportPx * RICH_SHARE;
  return Math.max(content._uncoveredMs, isRich ? 0 : answerMs > goneMs - FADE_MS ? answerMs : goneMs);
};
var isServerRendered = (main, byMs, viewportPx) => {
  const servedPx = weightOf(main.filter((piece) => piece._drawnMs <= byMs));
  return servedPx > viewportPx * SUBSTANTIAL_SHARE && servedPx * 2 >= weightOf(main);
};

// src/waits/failure.ts
var ERROR_TEXT = /went wrong|(application|unexpected|server) error|error (has )?occurred|(failed|unable) to (load|fetch)/i;
var failedRequest = (requests2) => requests2.find(
  (request) => request._hasFailed && !requests2.some(
    (retry) => retry.name == request.name && retry._operation == request._operation && retry._startMs > request._answeredMs
  )
);
var errorShownMs = (drawn2, isSmallPage, maxMessagePx, requests2, thrownMs) => {
  const failed = failedRequest(requests2);
  const lastMs = latestMs(drawn2.filter((piece) => piece._drawnMs < Infinity));
  if (failed) {
    const after = drawn2.filter((piece) => piece._drawnMs >= failed._answeredMs - 2);
    const successes = requests2.filter(
      (other) => other._kind == "data" && !other._hasFailed && other._answeredMs > failed._answeredMs && other._answeredMs <= lastMs
    );
    if (isSmallPage && after[0] && (failed._kind == "data" || !successes[0])) return lastMs;
    const message = after.filter(
      (piece) => precedes(failed, piece._drawnMs) && !successes.some((other) => precedes(other, piece._drawnMs))
    );
    if (message.some((piece) => piece._text) && weightOf(after) < maxMessagePx) return latestMs(message);
  }
  return isSmallPage && thrownMs && Math.abs(lastMs - thrownMs) < REACTION_MS ? lastMs : 0;
};
var saysError = (pieces) => pieces.some((piece) => ERROR_TEXT.test(piece._text));

// src/waits/progress.ts
var QUIET_MS = 2e3;
var MAX_DOUBT_MS = 8e3;
var UNSEEN_PATIENCE = 2;
var AT_ONCE_MS = 50;
var MINOR_FACTOR = 0.1;
var BESIDE_FACTOR = 0.02;
var FEW_WORDS_PX = 30 * CHARACTER_PX;
var drawnInAnswer = (content, made) => content._pieces.filter(
  (piece) => made.some(
    (request) => request._answeredMs <= piece._drawnMs + ROUNDING_MS && (precedes(request, piece._drawnMs) || piece._drawnMs == Infinity || piece._drawnMs <= content._placeholderGoneMs || piece._drawnMs - finishedMs(request) < (piece._isRepeated ? UNSEEN_WAIT_MS : QUIET_MS + UNSEEN_WAIT_MS) || piece._url)
  )
);
var assess = (facts, content, requests2, nowMs2) => {
  const { _startMs: startMs } = facts._trigger;
  const { _placeholder: placeholder, _viewportPx: viewportPx } = content;
  const { _addressedMs: addressedMs = 0, _thrownMs: thrownMs = 0, _reactedMs: reactedMs = 0, _servedMs: servedMs = 0 } = facts;
  const isLoad = facts._kind == "load";
  const isInteraction = facts._kind == "interaction";
  const recent = requests2.filter((request) => finishedMs(request) > startMs);
  const polls = recent.filter(
    (request) => isPoll(request, startMs) && [startMs, addressedMs].every((ms) => Math.abs(request._startMs - ms) > AT_ONCE_MS)
  );
  const shownUrls = new Set(content._pieces.map((piece) => piece._url));
  const needed = recent.filter((request) => request._isBackground ? shownUrls.has(request.name) : !polls.includes(request));
  const made = isInteraction ? requestsOf(facts._trigger, needed) : needed.filter((request) => (isLoad || request._startMs >= startMs) && !request._isBackground);
  const isAnswer = (ms, among = made) => among.some((request) => precedes(request, ms));
  const pieces = isInteraction && !addressedMs ? drawnInAnswer(content, made) : content._pieces;
  const factorOf = (piece) => !isInteraction && (piece._isOverlay ? isLoad : piece._isBeside) ? BESIDE_FACTOR : !isInteraction && piece._isOverlay || piece._isRepeated || isAnswer(piece._drawnMs, polls) && !isAnswer(piece._drawnMs) ? MINOR_FACTOR : 1;
  const main = pieces.filter((piece) => factorOf(piece) == 1);
  const isSubstantial = weightOf(main) > viewportPx * SUBSTANTIAL_SHARE && !content._cover;
  const isServed = isServerRendered(main, servedMs, viewportPx);
  let contentMs = mostlyDrawnMs(isServed ? main.filter((piece) => piece._drawnMs <= servedMs) : isSubstantial ? main : pieces, factorOf);
  if (contentMs || isInteraction && made[0]) contentMs = Math.max(contentMs, placeholdersGoneMs(main, content));
  if (isInteraction && !contentMs && weightOf(content._pieces) < viewportPx * SUBSTANTIAL_SHARE) {
    contentMs = Math.max(0, ...[...content._touchesMs, reactedMs].filter((ms) => isAnswer(ms)));
  }
  const unanswered = made.filter((request) => request._answeredMs == Infinity);
  const isPending = facts._isArriving || unanswered.some((request) => !request._messagesMs);
  const inFrame = pieces.filter((piece) => !piece._isBeside || piece._isOverlay || isInteraction);
  const isOnlyShell = isLoad && !inFrame[0] && weightOf(pieces) < viewportPx * RICH_SHARE;
  const hasAnswered = contentMs > servedMs && isAnswer(contentMs);
  const isEmpty = !contentMs || isOnlyShell || !isSubstantial && placeholder > 0 /* None */ && !content._hasForm;
  const isConvincing = isSubstantial || !isEmpty && (hasAnswered || isLoad && content._hasForm);
  const failed = failedRequest(made);
  const isSmallPage = !isSubstantial && !(content._hasForm && !isInteraction);
  let failedMs = 0;
  if (failed && (precedes(failed, reactedMs) || failed.name == facts._address)) failedMs = failed._answeredMs;
  else if (thrownMs && Math.abs(reactedMs - thrownMs) < REACTION_MS) failedMs = thrownMs;
  else if (isEmpty || isLoad && !isConvincing && weightOf(inFrame) < FEW_WORDS_PX) {
    if (!isPending && (placeholder || !isInteraction)) failedMs = failed?._answeredMs || thrownMs;
  }
  if (!failedMs && !isServed && (!isEmpty || !placeholder)) {
    const drawn2 = (isSubstantial ? main : inFrame).filter((piece) => piece._drawnMs > servedMs);
    failedMs = errorShownMs(drawn2, isSmallPage, viewportPx * RICH_SHARE, made, thrownMs);
  }
  if (!failedMs && weightOf(main) < viewportPx * RICH_SHARE && !isServed && saysError(main)) failedMs = contentMs;
  const endMs = Math.max(contentMs < Infinity || !failedMs ? contentMs : 0, failedMs);
  const isLoading = !failedMs && (endMs == Infinity || (isConvincing ? isPending && placeholder > 0 /* None */ && !isServed : isPending || placeholder == 2 /* Certain */ || isLoad && (isOnlyShell || !contentMs)));
  const patience = facts._beganUnseen ? UNSEEN_PATIENCE : 1;
  const sinceEndMs = nowMs2 - Math.max(startMs, addressedMs, endMs);
  const quietMs = nowMs2 - Math.max(startMs, addressedMs, endMs, ...made.map(finishedMs));
  const isInDoubt = !isConvincing || placeholder || content._awaitsImage || // A picture alone may be the logo of a splash screen.
  isLoad && !main.some((piece) => piece._text) || // Its body may still be arriving.
  made.some((request) => !request._entry && !request._hasFailed);
  return {
    _endMs: endMs,
    _hasFailed: failedMs > 0,
    _isLoading: isLoading,
    _isSubstantial: isSubstantial,
    _made: made,
    _needed: isInteraction ? needed.filter((request) => request._isBackground || made.includes(request)) : needed,
    _isFinal: !isLoading && // A poll or a stream that the page opened never goes quiet.
    (sinceEndMs > MAX_DOUBT_MS * patience ? isSubstantial || isConvincing && !isPending || quietMs > REACTION_MS || isLoad && !isPending : !isInDoubt && quietMs > QUIET_MS * patience)
  };
};

// src/waits/stages.ts
var PAUSE_SHARE = 0.3;
var beganMs = (request) => request._entry?.startTime || request._startMs;
var isLikely = (request, endMs) => !request._messagesMs && finishedMs(request) < endMs + LATE_END_MS && !(request._isThirdParty && request._kind == "code");
var sharesOf = (needed, startMs, endMs) => {
  const shares = [];
  const answered = needed.filter((request) => request._answeredMs <= endMs + ROUNDING_MS).sort((a, b) => usedMs(b, endMs) - usedMs(a, endMs));
  for (let untilMs = endMs; untilMs > startMs; ) {
    const earlier = answered.filter((request2) => beganMs(request2) < untilMs && usedMs(request2, endMs) > startMs);
    const justArrived = earlier.filter((request2) => {
      const arrivedMs = usedMs(request2, endMs);
      return arrivedMs < untilMs + LATE_END_MS && untilMs - arrivedMs < REACTION_MS + (arrivedMs - beganMs(request2)) * PAUSE_SHARE;
    });
    const likely = (request2) => isLikely(request2, endMs);
    const request = justArrived.find(likely) || justArrived[0] || earlier.find(likely);
    if (!request) break;
    const fromMs = Math.max(startMs, beganMs(request));
    shares.push({ _request: request, _waitMs: Math.min(untilMs, usedMs(request, endMs)) - fromMs });
    untilMs = fromMs;
  }
  return shares;
};
var waitedFor = (shares) => shares.filter(({ _request: request, _waitMs: waitMs }) => waitMs > Math.min(REACTION_MS, (finishedMs(request) - beganMs(request)) / 10)).map((share) => share._request);
var serverTimings = (entry) => {
  const durations = /* @__PURE__ */ new Map();
  for (const { name, duration } of entry?.serverTiming || []) {
    if (duration > 0) durations.set(name, (durations.get(name) || 0) + duration);
  }
  return durations;
};
var addStages = (add, shares, untilChangeMs, paintMs) => {
  let renderMs = untilChangeMs;
  for (const { _request: request, _waitMs: waitMs } of shares) {
    renderMs -= waitMs;
    add("request", waitMs);
    for (const [name, durationMs] of serverTimings(request._entry)) {
      add("server-" + name, Math.min(durationMs / request._entry.duration, 1) * waitMs);
    }
  }
  add("render", renderMs);
  add("paint", paintMs);
};

// src/waits/wait.ts
var READ_INTERVAL_MS = 250;
var READS_IN_ADVANCE = 4;
var CHECK_INTERVAL_MS = 750;
var AFTER_INPUT_MS = 1e4;
var AT_ONCE_MS2 = 50;
var wait;
var nextReadMs = 0;
var timer2;
var read2 = () => wait._read(wait._trigger._startMs);
var isActive = () => wait?._measurement && (wait._kind != "interaction" || wait._addressedMs || requestsOf(wait._trigger, requests)[0]);
var progress = () => {
  if (!isActive()) return;
  const found = assess(wait, read2(), requests, nowMs());
  if (found._endMs && !found._hasFailed && !wait._paintedAfter(found._endMs)) found._isFinal = !(found._isLoading = true);
  return found;
};
var stop = () => {
  wait = void 0;
  clearInterval(timer2);
  stopObserving();
  watchFrames();
};
var isTimedByApp = ({ _kind: kind, _trigger: trigger, _addressedMs: addressedMs }, endMs) => {
  const untilMs = kind == "route" ? Math.max(trigger._handledMs, addressedMs + AT_ONCE_MS2) : endMs || Infinity;
  return kind != "load" && shared().appStartsMs.some((ms) => ms >= trigger._startMs - ROUNDING_MS && ms <= untilMs);
};
var toReport = (found) => {
  const measurement = wait?._measurement;
  if (!found) return void measurement?.discard?.();
  const isNoWait = wait._kind == "interaction" && !((found._made[0] || wait._addressedMs) && (found._endMs || found._isLoading));
  if (isNoWait || isTimedByApp(wait, found._endMs)) return void measurement?.discard?.();
  if (wait._name) measurement?.rename(wait._name(found));
  return measurement;
};
var finish = (found = progress()) => {
  const measurement = toReport(found);
  if (found && measurement) {
    const { _startMs: startMs } = wait._trigger;
    const { _endMs: endMs, _needed: needed } = found;
    if (found._isLoading) measurement.abort();
    else if (endMs) {
      const endTime = wait._paintedAfter(endMs) || endMs;
      const shares = sharesOf(needed, startMs, endMs);
      const ending = { endTime, needed, waitedFor: endMs <= wait._servedMs ? void 0 : waitedFor(shares) };
      if (wait._kind != "load") addStages(measurement.add, shares, endMs - startMs, endTime - endMs);
      if (found._hasFailed) measurement.fail("", ending);
      else measurement.end(ending);
    } else measurement.drop?.();
  }
  stop();
};
var settle = () => {
  const found = progress();
  const { _control: control } = wait._trigger;
  const isLeavingByLink = wait._kind == "interaction" && control?.localName == "a" && self.event?.type == "pagehide";
  if (!found?._isLoading) finish(found);
  else if (isLeavingByLink && !read2()._placeholder) toReport();
  else {
    const measurement = toReport(found);
    if (found._isSubstantial) measurement?.drop?.();
  }
  stop();
};
var mayRead = () => {
  if (nowMs() < nextReadMs) return false;
  nextReadMs = Math.max(nextReadMs, nowMs() - READS_IN_ADVANCE * READ_INTERVAL_MS) + READ_INTERVAL_MS;
  return true;
};
var onPainted2 = guard(() => {
  const isDue = () => floodedMs > nowMs() - READ_INTERVAL_MS && requests.some((request) => request._kind == "data" && precedes(request, nowMs()));
  if (isActive() && (mayRead() || isDue())) read2();
});
var check = guard(() => {
  const { _kind: kind, _trigger: trigger } = wait;
  const found = progress();
  if (kind != "interaction" || found?._endMs || found?._isLoading) {
    if (!found || found._isFinal) finish(found);
  } else if (!found?._made.some((request) => request._answeredMs == Infinity)) {
    const patienceMs = trigger._control && !trigger._isTyping ? AFTER_INPUT_MS : 2 * UNSEEN_WAIT_MS;
    if (nowMs() > workedUntilMs(trigger, requests) + patienceMs) finish(found);
  }
});
var begin = (given) => {
  finish();
  wait = { _read: contentReader(0), _paintedAfter: paintedAfter, ...given };
  nextReadMs = 0;
  watchFrames(onPainted2);
  startObserving();
  if (given._kind == "load") changed();
  else read2();
  timer2 = setInterval(check, CHECK_INTERVAL_MS);
  return wait;
};
var interrupt = (isDeliberate) => {
  const found = progress();
  if (!found?._isLoading && (found?._endMs || isDeliberate)) finish(found);
};

// src/waits/watch.ts
var SAME_INPUT_MS = 50;
var ignoredAddresses = (pattern) => {
  const beacons = "/beacon$";
  const ignored = pattern && guard(() => RegExp(pattern) && RegExp(`${beacons}|${pattern}`))();
  if (pattern && !ignored) console.error("rumline: ignore is not a regular expression: " + pattern);
  return ignored || RegExp(beacons);
};
var watch = (options2) => {
  const routes = { rename: (name) => wait?._kind == "route" && wait._measurement?.rename(name) };
  let input;
  let waiting2;
  let lastInputMs = -Infinity;
  const start2 = (trigger, given) => shared().routes == routes ? options2._core()?.start("", { startTime: trigger._startMs, ...given }) : void 0;
  const measure2 = () => {
    const current = wait;
    const isInteraction = current._kind == "interaction";
    current._measurement?.discard?.();
    current._name = isInteraction && options2._interactionNamer ? current._name || options2._interactionNamer(current._trigger) : void 0;
    current._measurement = current._name || !isInteraction && !options2._skipsRoutes ? (
      // A measurement that was left open when the page was hidden can ask during a later wait.
      start2(current._trigger, { isInteraction, settle: () => current == wait && settle() })
    ) : void 0;
  };
  const beginInteraction = (trigger) => {
    if (options2._interactionNamer || !options2._skipsRoutes) {
      begin({ _kind: "interaction", _trigger: trigger });
      measure2();
    }
  };
  const continuesTyping = (next, type) => wait?._kind == "interaction" && /key|input/.test(type) && !!wait._trigger._isTyping && wait._trigger._control == next._control && (next._startMs - wait._trigger._startMs < UNSEEN_WAIT_MS || !!progress()?._isLoading);
  const isAnswered = (found = progress()) => found?._endMs && !found._isLoading;
  const onInput = (event) => {
    const { type } = event;
    const isClick = type == "click";
    if (isClick && event.detail && !input) return;
    if ((type == "input" || isClick && !event.detail && event.isTrusted) && event.timeStamp - lastInputMs < SAME_INPUT_MS) return;
    const next = newTrigger(event);
    lastInputMs = next._startMs;
    const awaitsLink = input?._linkRoute && nowMs() < workedUntilMs(input, requests) + AFTER_INPUT_MS;
    const followsInput = wait?._kind == "interaction" && wait._trigger == input;
    if (awaitsLink && followsInput && (!next._control || next._linkRoute == input._linkRoute) && !isAnswered()) return;
    if (continuesTyping(next, type)) {
      wait._trigger = next;
      wait._addressedMs = 0;
      changed();
      measure2();
      input = next;
      return;
    }
    interrupt(next._control || wait?._kind == "interaction");
    if (!next._isTyping || !(awaitsLink || followsInput && wait)) input = next;
    if (type == "mousedown") return;
    if (wait) waiting2 = next;
    else beginInteraction(next);
  };
  const takeWaitingInput = () => {
    const trigger = waiting2;
    if (trigger?._control && trigger._handledMs == Infinity) {
      waiting2 = void 0;
      if (!wait || wait._kind == "interaction") beginInteraction(trigger);
      else if (options2._interactionNamer && !trigger._linkRoute && trigger != wait._trigger) start2(trigger, { settle() {
      } })?.drop?.();
    }
  };
  const onRequest = (request) => {
    if (!request._isBackground) takeWaitingInput();
    return nowMs() > lastInputMs + UNSEEN_WAIT_MS;
  };
  const onQuery = (how) => {
    takeWaitingInput();
    if (how == "traverse" && !(wait && ledHere(wait._trigger, requests))) beginInteraction(newTrigger());
    if (wait?._kind == "interaction" && ledHere(wait._trigger, requests)) wait._addressedMs = changed();
  };
  const onRoute = (how) => {
    const isReplaced = how == "replace";
    const cause = [input, wait?._kind == "interaction" && wait._trigger].find((trigger) => trigger && ledHere(trigger, requests));
    input = waiting2 = void 0;
    if (wait?._kind == "load" && !cause && how != "traverse") {
      const found = progress();
      if (found._isLoading || !found._isSubstantial) return wait._measurement.rename();
    }
    if (!isReplaced && wait?._kind != "interaction") interrupt();
    if (cause) {
      if (cause != wait?._trigger) begin({ _kind: "interaction", _trigger: cause });
    } else if (isReplaced) {
      if (wait?._kind != "route") return;
    } else if (wait?._kind != "route" || nowMs() > workedUntilMs(wait._trigger, requests)) {
      begin({ _kind: "interaction", _trigger: newTrigger() });
    }
    wait._addressedMs = changed();
    wait._address = location.href;
    if (wait._kind == "route") wait._measurement?.rename();
    else {
      wait._kind = "route";
      measure2();
    }
  };
  shared().routes = routes;
  prepareObserving();
  watchRequests(ignoredAddresses(options2.ignore), onRequest);
  watchAddress(onRoute, onQuery);
  for (const type of ["mousedown", "click", "keydown", "input"]) listen(type, onInput);
  for (const type of ["wheel", "touchmove"]) listen(type, () => interrupt());
  for (const type of ["error", "unhandledrejection"]) {
    listen(type, (event) => {
      if (wait && event.target == self && !/^ResizeObserver/.test(event.message)) wait._thrownMs = changed();
    });
  }
  const onReaction = guard(() => wait && (wait._reactedMs = changed()));
  onNavigation("navigate", (event) => event.destination.sameDocument || onReaction());
  const originalAlert = alert;
  self.alert = (...args) => (onReaction(), originalAlert(...args));
};

// src/attribution/activities.ts
var MAX_RUNS = 400;
var runs = [];
var seesScripts = () => "PerformanceScriptTiming" in self;
var watchScripts = () => seesScripts() && new PerformanceObserver(
  guard((list) => {
    for (const frame of list.getEntries()) {
      for (const { sourceURL, invokerType, startTime, duration } of frame.scripts) {
        const url = isRumline(sourceURL) && !invokerType.endsWith("script") ? "" : sourceURL;
        runs = [{ _url: url, _startMs: startTime, _endMs: startTime + duration }, ...runs].slice(0, MAX_RUNS);
      }
    }
  })
).observe({ type: "long-animation-frame", buffered: true });
var downloadsUntil = (endMs) => requests.filter((request) => request._answeredMs < endMs + LATE_END_MS).map((request) => ({ _url: request.name, _startMs: beganMs(request), _endMs: usedMs(request, endMs), _request: request }));

// src/attribution/critical-path.ts
var PROMPT_MS = 50;
var causesAt = (atMs, downloads) => {
  for (const isBackground of [false, true]) {
    for (const pauseShare of [0, PAUSE_SHARE]) {
      const causes = downloads.filter(
        ({ _request: request, _startMs: startMs, _endMs: endMs }) => !request._isBackground != isBackground && request._answeredMs < atMs + ROUNDING_MS && atMs < endMs + PROMPT_MS + (endMs - startMs) * pauseShare
      );
      if (causes[0]) return causes;
    }
  }
  return [];
};
var criticalPath = (startMs, endMs, certain, possible, reactionsMs) => {
  const path = [];
  const awaited = [...certain];
  const addCauses = (atMs) => {
    const running = certain.find((run) => !run._request && run._startMs < atMs && atMs <= run._endMs);
    return awaited.push(...causesAt(running?._startMs || atMs, possible));
  };
  reactionsMs.map(addCauses);
  for (let untilMs = endMs; untilMs > startMs; addCauses(untilMs)) {
    const last = awaited.filter((activity) => activity._startMs < untilMs).sort((a, b) => b._endMs - a._endMs)[0];
    if (!last || last._endMs <= startMs) break;
    path.push({ ...last, _startMs: Math.max(last._startMs, startMs), _endMs: Math.min(last._endMs, untilMs), _whole: last });
    untilMs = last._startMs;
  }
  return path;
};

// src/attribution/load.ts
var documentPart = (startMs, endMs) => {
  const entry = navigation();
  return {
    _url: entry.name,
    _startMs: startMs,
    _endMs: endMs,
    _request: { name: entry.name, _startMs: 0, _answeredMs: 0, _entry: entry }
  };
};
var blockingDownloads = (downloads, endMs) => {
  const { responseEnd, domInteractive } = navigation();
  const blockingUrls = [...document.querySelectorAll("script[src],link[rel=stylesheet]")].filter((tag2) => !tag2.async && !tag2.defer && tag2.type != "module" && tag2.media != "print").map((tag2) => tag2.src || tag2.href);
  const blocking = downloads.filter(
    ({ _request: request, _startMs: startMs, _url: url }) => request._entry?.renderBlockingStatus == "blocking" || startMs < (domInteractive || endMs) && blockingUrls.includes(url)
  );
  return [documentPart(0, responseEnd || Infinity), ...blocking].filter((activity) => activity._endMs <= endMs);
};
var paintCauses = (downloads, paintMs) => {
  const hasText = document.body?.innerText.trim();
  return causesAt(
    paintMs,
    downloads.filter(
      ({ _request: request }) => hasText ? /^css.*\.(css|woff)/.test(request._entry?.initiatorType + request.name) : request._isBackground
    )
  );
};
var isDrawnByScript = (blocking, paintMs) => paintMs > Math.max(navigation().domInteractive || Infinity, ...blocking.map((activity) => activity._endMs)) + REACTION_MS;
var withStreamedDocument = (path, startMs, endMs) => {
  if ((navigation().responseEnd || Infinity) <= endMs) return path;
  const gaps = [endMs, ...path.map((step) => step._startMs)].map((toMs, index) => documentPart(path[index]?._endMs || startMs, toMs));
  return [...path, ...gaps.filter((gap) => gap._endMs > gap._startMs).map((gap) => ({ ...gap, _whole: gap }))];
};
var loadStage = ({ _request: request, _url: url }) => {
  if (!request) return "execution";
  if (request._kind == "data") return "request";
  const kind = request._entry?.initiatorType + url;
  if (/^nav/.test(kind)) return "document";
  if (/^script|\.m?js\b/.test(kind)) return "scripts";
  return /^link|\.css\b/.test(kind) ? "styles" : "resources";
};

// src/attribution/savings.ts
var awaitedActivities = (startMs, onPath, others) => {
  const awaited = [...onPath];
  for (const other of [...others].sort((a, b) => a._startMs - b._startMs)) {
    const follows = (ms) => other._startMs > ms - PROMPT_MS && other._startMs < ms + PROMPT_MS;
    const isRelated = other._startMs < startMs + PROMPT_MS || awaited.some(
      (known) => follows(known._startMs) || other._startMs > known._endMs - ROUNDING_MS && other._startMs < known._endMs + REACTION_MS
    );
    if (isRelated && !awaited.includes(other)) awaited.push(other);
  }
  return awaited;
};
var savedMs = (startMs, endMs, awaited, isRemoved) => {
  const played = [];
  const newTimeOf = (realMs) => {
    const finished = played.filter((activity) => activity._realEndMs <= realMs + ROUNDING_MS);
    const realLastMs = Math.max(startMs, ...finished.map((activity) => activity._realEndMs));
    return Math.max(startMs, ...finished.map((activity) => activity._newEndMs)) + realMs - realLastMs;
  };
  for (const activity of [...awaited].sort((a, b) => a._startMs - b._startMs)) {
    const fromMs = Math.max(startMs, activity._startMs);
    const toMs = Math.min(endMs, activity._endMs);
    played.push({ _realEndMs: toMs, _newEndMs: newTimeOf(fromMs) + (isRemoved(activity) ? 0 : toMs - fromMs) });
  }
  return endMs - newTimeOf(endMs);
};

// src/waits/target-path.ts
var HASH = /(^|[.-])((?=[\w-]{0,7}[A-Z\d])[\w-]{8}|(?=[a-z]*\d)[\da-z]{8,})(?=(\.(min|chunk|bundle))?\.(m?js|css)$)/;
var WORDS = /^([A-Z]?[a-z]{3,}[\d-]?)+$/;
var fileName = (file) => {
  const found = HASH.exec(file);
  if (found && !WORDS.test(found[2]) && !/@|%40/.test(file)) {
    return file.replace(HASH, found[1] ? "$1:id" : "chunk~" + found[2].slice(0, 4));
  }
};
var targetPath = (address, operation) => {
  const path = new URL(address).pathname;
  const fileAt = path.lastIndexOf("/") + 1;
  const file = fileName(path.slice(fileAt));
  return (file ? pathName(path.slice(0, fileAt)) + file : pathName(path)) + (operation ? ":" + operation : "");
};

// src/attribution/targets.ts
var MAX_TARGETS = 5;
var MAX_SERVER_TIMINGS = 10;
var MIN_SHARE_OF_TOTAL = 0.05;
var MIN_SHARE_OF_UNEXPLAINED = 0.5;
var typeOf = ({ _request: request }) => request ? request._kind == "data" ? "request" : "resource" : "script";
var nameOf = (url, operation) => /^(http|ws)/.test(url) && new URL(url).host + targetPath(url, operation);
var targetsOf = (path, totalMs, stageOf, savedMs2) => {
  const targets = /* @__PURE__ */ new Map();
  let unexplainedMs = totalMs;
  for (const step of path) {
    const type = typeOf(step);
    const target = nameOf(step._url, step._request?._operation);
    if (target) {
      const ms = Math.round(step._endMs - step._startMs);
      const earlier = targets.get(type + target);
      targets.set(type + target, {
        type,
        target,
        ms: ms + (earlier?.ms || 0),
        saves_ms: 0,
        stage: earlier && earlier.ms > ms ? earlier.stage : stageOf(step),
        third_party: isThirdParty(step._url)
      });
      unexplainedMs -= ms;
    }
  }
  return [...targets.values()].filter(({ ms }) => ms > totalMs * MIN_SHARE_OF_TOTAL && (seesScripts() || ms > unexplainedMs * MIN_SHARE_OF_UNEXPLAINED)).sort((a, b) => b.ms - a.ms).slice(0, MAX_TARGETS).map((target) => {
    const gainMs = savedMs2(
      (activity) => typeOf(activity) == target.type && nameOf(activity._url, activity._request?._operation) == target.target
    );
    return { ...target, saves_ms: Math.round(Math.max(0, Math.min(gainMs, target.ms))) };
  });
};
var documentTarget = (event) => {
  const target = nameOf(navigation().name);
  const ms = Object.values(event.network).reduce((sumMs, phaseMs) => sumMs + phaseMs, 0);
  const serverTiming = {};
  for (const [name, durationMs] of [...serverTimings(navigation())].slice(0, MAX_SERVER_TIMINGS)) {
    if (event.cache != "browser" && durationMs < (navigation().responseEnd || ms)) serverTiming[name] = Math.round(durationMs);
  }
  return target && ms ? [{ type: "document", target, ms, saves_ms: ms, server_timing: serverTiming }] : [];
};

// src/attribution/explain.ts
var traceOf = (timing) => timing?.serverTiming?.find(({ name }) => name == "traceparent")?.description;
var addLoadStages = ({ stages, total }, path, endMs) => {
  let restMs = total - (stages.paint || 0);
  const add = (stage, ms) => {
    if (ms >= 1) {
      stages[stage] = (stages[stage] || 0) + Math.floor(ms);
      restMs -= Math.floor(ms);
    }
  };
  for (const step of path) add(loadStage(step), Math.min(step._endMs, endMs) - step._startMs);
  add("render", restMs);
};
var mayBeAwaited = (request) => !request._messagesMs && !(request._isThirdParty && (request._kind == "code" || request._method == "POST"));
var explain = (event, { _start: start2, _end: end, _stages: stages, _ending: ending }) => {
  const isLoad = event.kind == "load";
  const startMs = Math.max(start2._pageMs, activationMs());
  const endMs = end._pageMs;
  const marked = stages.filter((stage) => !stage._isAdded);
  const lastCallMs = marked.find((stage) => stage._name == "paint" && stage._to == end)?._from._pageMs || endMs;
  const marksMs = marked.map((stage) => Math.min(stage._to._pageMs, lastCallMs));
  const waitedFor2 = ending?.waitedFor;
  const downloads = downloadsUntil(endMs);
  const complete = downloads.filter(({ _request: request }) => finishedMs(request) < endMs + PROMPT_MS);
  const blocking = isLoad ? blockingDownloads(complete, endMs) : [];
  let certain = downloads.filter((download) => waitedFor2?.includes(download._request));
  let possible = waitedFor2 ? [] : downloads.filter((download) => complete.includes(download) || download._request._kind == "data");
  let reactionsMs = [...marksMs, lastCallMs];
  if (isLoad && !waitedFor2 && !marksMs[0]) {
    certain = paintCauses(complete, endMs);
    possible = possible.filter((download) => !download._request._isBackground);
    if (!isDrawnByScript(blocking, endMs)) reactionsMs = [];
  }
  let path = criticalPath(startMs, endMs, [...runs, ...blocking, ...certain], possible, reactionsMs);
  if (isLoad) path = withStreamedDocument(path, startMs, lastCallMs);
  const hasAutomaticStages = isLoad && stages.every((stage) => stage._name == "paint");
  const stageOf = (step) => {
    const middleMs = (step._startMs + step._endMs) / 2;
    if (hasAutomaticStages && middleMs < lastCallMs) return loadStage(step);
    if (waitedFor2) return step._request ? "request" : "render";
    return marked.find((stage) => stage._from._pageMs < middleMs && middleMs <= stage._to._pageMs)?._name;
  };
  const couldReplace = ({ _request: request, _endMs: finishedAtMs }) => finishedAtMs > startMs && mayBeAwaited(request) && (waitedFor2 ? ending.needed.includes(request) : !!reactionsMs[0] && !request._isBackground && !isPoll(request, startMs));
  const awaited = awaitedActivities(startMs, [...path.map((step) => step._whole), ...blocking], complete.filter(couldReplace));
  if (hasAutomaticStages) addLoadStages(event, path, lastCallMs);
  event.attribution = [
    ...targetsOf(path, event.total, stageOf, (isRemoved) => savedMs(startMs, endMs, awaited, isRemoved)),
    ...isLoad ? documentTarget(event) : []
  ];
  event.trace ||= isLoad && (traceOf(navigation()) || document.querySelector("meta[name=traceparent]")?.content) || path.map((step) => traceOf(step._request?._entry)).find(Boolean);
};

// src/vitals/entries.ts
var endOf = (entry) => entry.startTime + entry.duration;

// src/vitals/selector.ts
var MAX_LENGTH = 99;
var wordsOf = (name) => name.replace(/([a-z])([A-Z])/g, "$1-$2").toLowerCase().split(/[-_]+/);
var isAuthored = (name) => {
  const words = wordsOf(name);
  return words.length < 5 && words.every((word) => /^[a-z]{0,14}\d{0,2}$/.test(word));
};
var repeatsText = (id, element) => wordsOf(id).some(
  (word, at, words) => at && `${element.ariaLabel} ${element.textContent}`.slice(0, 500).toLowerCase().includes(`${words[at - 1]} ${word}`)
);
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
  const url = image && new URL(image.name);
  return {
    value,
    attribution: {
      target: selectorOf(paint.element),
      url: url && url.origin + pathName(url.pathname),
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
    submit({ id: view._id + metric, metric, name: view._name, ...reading }, performance.now());
  }
};
var supports = (type) => PerformanceObserver.supportedEntryTypes.includes(type);
var sendAll = (view) => {
  send2(view, "LCP", view._largestPaint);
  send2(view, "INP", view._responsiveness._read());
  if ("FCP" in view._sent && supports("layout-shift")) send2(view, "CLS", view._shifts._read());
};
var watchPageViews = () => {
  const loadName = options.name || loadedName();
  let view = beginView(loadName, activationMs());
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
      if (!entry.getLargestInteractionContentfulPaint) return;
      sendAll(view);
      view = beginView(urlName(entry.name), entry.startTime, "soft");
      view._interactionId = entry.interactionId;
      send2(view, "FCP", { value: sinceStart(entry.presentationTime || entry.paintTime || endOf(entry)) });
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
  const { responseStart } = navigation();
  if (responseStart > 0 && responseStart <= performance.now()) send2(view, "TTFB", { value: firstByteMs() });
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
    const restored = view = beginView(pathName() == loadedName() ? loadName : pathName(), timeStamp, "restore");
    const onDrawn = guard(() => {
      const drawn2 = { value: performance.now() - timeStamp };
      send2(restored, "FCP", drawn2);
      if (supports("largest-contentful-paint")) send2(restored, "LCP", drawn2);
    });
    requestAnimationFrame(() => requestAnimationFrame(onDrawn));
  });
};
var watchVitals = () => whenActive(watchPageViews);

// src/waits/control-name.ts
var MAX_LENGTH2 = 40;
var isStable = (value, shown) => {
  const words = value.split(/[-_.]|(?=[A-Z])/);
  return value.length < MAX_LENGTH2 && words.length < 4 && words.every((word) => /^[a-z]{1,16}$/i.test(word)) && !/^[A-Z]|[-_.][A-Z]/.test(value) && !words.some((word, index) => index && RegExp(words[index - 1] + "\\W?" + word, "i").test(shown()));
};
var controlName = (control) => {
  const given = control.closest("[data-rumline-name]")?.getAttribute("data-rumline-name");
  if (given) return text(given);
  const attributes = control.closest("tr,li") ? ["data-testid"] : ["data-testid", "id", "name"];
  for (const attribute of attributes) {
    const value = control.getAttribute(attribute);
    if (value && isStable(value, () => document.body.textContent)) {
      return attribute == "id" ? "#" + value : `[${attribute}=${value}]`;
    }
  }
};

// src/waits/interaction.ts
var requestName = ({ _made: made }) => {
  const data = made.filter((request2) => request2._kind == "data");
  const request = data.find((request2) => !request2._isThirdParty) || data[0] || made[0];
  return request ? `${request._method || "GET"} ${targetPath(request.name, request._operation)}` : "?";
};
var interactionNamer = ({ _control: control }) => {
  const page = pathName();
  const name = control && controlName(control);
  return (found) => `${page} > ${name || requestName(found)}`;
};

// src/waits/late-script.ts
var FRAME_MS = 20;
var SERIALISING_BYTES = 100;
var largestTexts = () => {
  const observer2 = new PerformanceObserver(() => {
  });
  if (PerformanceObserver.supportedEntryTypes.includes("largest-contentful-paint")) {
    observer2.observe({ type: "largest-contentful-paint", buffered: true });
  }
  const paints = observer2.takeRecords();
  observer2.disconnect();
  return paints.filter((paint) => !paint.url);
};
var addedBytes = () => new Blob([...document.childNodes].map((node) => node.outerHTML || node.nodeValue || "")).size - navigation().decodedBodySize;
var drawnBeforeScriptMs = (content, requests2, startMs, arrivedMs) => {
  const afterFirstPaintMs = firstPaintMs() + FRAME_MS;
  const found = content._pieces.filter((piece) => piece._drawnMs == startMs && !piece._isBeside && !piece._isOverlay);
  if (!found[0] || arrivedMs < afterFirstPaintMs) return 0;
  const paints = largestTexts().filter((paint2) => paint2.startTime < arrivedMs + REACTION_MS);
  const shown = paints.filter((paint2) => found.some((piece) => paint2.element?.contains(piece._node || null)));
  const removed = paints.filter((paint2) => !paint2.element);
  const isLarge = (paint2) => paint2.size > content._viewportPx * SUBSTANTIAL_SHARE;
  const paint = shown.find(isLarge) || shown.filter((paint2) => paint2.startTime > afterFirstPaintMs).pop() || removed.find(isLarge);
  if (paint) return paint.startTime > afterFirstPaintMs ? paint.startTime : 0;
  const answersMs = requests2.filter((request) => !request._isBackground && !(request._isThirdParty && request._kind == "code")).map(finishedMs).filter((ms) => ms > afterFirstPaintMs && ms < arrivedMs);
  const textLength = found.map((piece) => piece._text).join("").length;
  return answersMs[0] && (removed[0] || addedBytes() > textLength + SERIALISING_BYTES) ? Math.max(...answersMs) : 0;
};

// src/waits/load.ts
var REPORTED_WITHIN_MS2 = 1e3;
var watchLoad = ({ _measurement: measurement, _finish: finish2, _isAutomatic: isAutomatic }, startMs) => {
  let load;
  whenActive(() => {
    const arrivedMs = nowMs();
    const read3 = contentReader(startMs);
    const end = (outcome) => (ending) => isAutomatic() && finish2(outcome, sinceNavigation(ending.endTime), ending.endTime == startMs && outcome == "ok" && "no_paint", ending);
    let earlierMs;
    if (pathName() != loadedName()) {
      if (performance.getEntriesByType("first-input")[0]) return measurement.drop();
      if (!options.name) measurement.rename();
    }
    load = begin({
      _kind: "load",
      _trigger: { _startMs: startMs, _handledMs: startMs },
      _beganUnseen: document.scripts.length > 1,
      // Once the app has marked a stage, the load is the app's to end.
      _measurement: {
        ...measurement,
        rename: (name) => options.name || measurement.rename(name),
        end: end("ok"),
        fail: (_, ending) => end("error")(ending),
        abort: () => isAutomatic() && measurement.abort(),
        drop: () => isAutomatic() && measurement.drop()
      },
      _read() {
        const content = read3(startMs);
        const { domInteractive, domContentLoadedEventStart } = navigation();
        load._isArriving = !domContentLoadedEventStart;
        load._servedMs = Math.max(startMs, Math.min(firstPaintMs() || Infinity, domInteractive || Infinity) + FRAME_MS);
        if (firstPaintMs() && (nowMs() > arrivedMs + REPORTED_WITHIN_MS2 / 2 || self.event)) {
          earlierMs ??= drawnBeforeScriptMs(content, requests, startMs, arrivedMs);
        }
        for (const piece of content._pieces) {
          if (piece._drawnMs < arrivedMs && !piece._isBeside) piece._drawnMs = Math.max(piece._drawnMs, earlierMs || 0);
        }
        return content;
      },
      _paintedAfter(changedMs) {
        const paintMs = firstPaintMs();
        const frameMs = changedMs < arrivedMs ? changedMs : paintedAfter(changedMs);
        if (!paintMs) return nowMs() > Math.max(frameMs, arrivedMs) + REPORTED_WITHIN_MS2 ? frameMs : 0;
        const isOfThisContent = paintMs < Math.max(frameMs, arrivedMs) + REPORTED_WITHIN_MS2 || requests.some((request) => request._kind != "data" && precedes(request, paintMs));
        return changedMs < paintMs + FRAME_MS && isOfThisContent ? paintMs : frameMs;
      }
    });
  });
  return () => {
    if (isAutomatic() && window != top && !firstPaintMs()) finish2("ok", now(), "no_paint");
    if (load && load == wait) settle();
  };
};

// src/auto.ts
var ALL_REPORTED_AFTER_MS = 200;
var held = /* @__PURE__ */ new Set();
var released;
var watchEverything = (options2, replayEarlyCalls) => {
  const isFirst = !shared().rumline;
  if (isFirst || !shared().routes) {
    guard(watch)({
      ignore: options2.ignore,
      _core: () => shared().rumline,
      _skipsRoutes: options2.routes == "off",
      _interactionNamer: options2.interactions != "off" && interactionNamer
    });
  }
  if (!isFirst) return watchPage(options2, replayEarlyCalls);
  setExplainer((event, finished, send3) => {
    const release = guard(() => {
      if (held.delete(release)) {
        guard(explain)(event, finished);
        send3();
      }
    });
    held.add(release);
    released = new Promise((resolve) => setTimeout(resolve, ALL_REPORTED_AFTER_MS)).then(release);
  });
  beforeFlush(() => held.forEach((release) => release()));
  guard(watchScripts)();
  const rumline = watchPage(options2, (started) => {
    if (options2.vitals != "off") {
      watchVitals();
      started.vital = () => {
      };
    }
    replayEarlyCalls?.(started);
  }, watchLoad);
  rumline.flush = guard(async () => {
    if (held.size && !document.hidden && window.event?.type != "pagehide") await released;
    return flush();
  });
  return rumline;
};

// src/auto-module.ts
var init = (options2) => initModule(watchEverything, options2);
export {
  init
};
