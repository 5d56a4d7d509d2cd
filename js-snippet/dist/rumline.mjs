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
  let timer2;
  let trace;
  const discard = () => {
    ended = true;
    clearTimeout(timer2);
    return open.delete(finish);
  };
  const finish = (outcome, end, reason, ending) => {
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
    open.set(finish, given?.settle);
    whenActive(() => {
      timer2 = setTimeout(
        guard(() => {
          given?.settle?.();
          finish("timeout", now(), ended && window != top && "no_paint");
        }),
        Math.min(timeoutMs > 0 ? timeoutMs : DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS) + Math.max(start2._pageMs, activationMs()) - performance.now()
      );
    });
  }
  const endAfterFrame = (mark) => {
    const earlyFrame = !prerendering() && replaying?._frame;
    ended = true;
    if (prerendering() && kind != "load") finish("ok", mark);
    whenActive(
      () => (earlyFrame || nextFrame().then(now)).then((painted) => {
        stages.push({ _name: "paint", _from: mark, _to: painted });
        finish("ok", painted);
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
        if (endMs >= start2._pageMs && endMs <= mark._pageMs) finish("ok", near(mark, endMs), false, ending);
        else endAfterFrame(mark);
      }),
      fail: whileRunning(
        (mark, reason, ending) => finish(reason === "timeout" ? reason : "error", near(mark, ending?.endTime || mark._pageMs), false, ending)
      ),
      abort: whileRunning((mark) => finish("aborted", mark)),
      drop: whileRunning((mark) => finish("aborted", mark, "unmeasured")),
      discard
    },
    _finish: finish,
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
    for (const [finish, settle] of open) {
      settle?.();
      finish("aborted", hiddenSince || now());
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
var initModule = (watch, options2) => {
  const running = typeof document != "undefined" && guard(watch)(options2);
  return running || { load: inert(), start: inert, report() {
  }, vital() {
  }, tag() {
  }, flush: () => Promise.resolve() };
};

// src/unreported-paint.ts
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
var watchUnreportedPaint = ({ _finish: finish, _isAutomatic: isAutomatic }) => {
  let shown;
  const settle = guard(() => shown && isAutomatic() && !firstPaintMs() && finish("ok", now(), "no_paint"));
  const lookLater = () => isAutomatic() && setTimeout(requestAnimationFrame, LOOK_EVERY_MS, look);
  const look = guard(() => {
    shown = isAutomatic() && showsContent();
    if (shown) setTimeout(settle, REPORTED_WITHIN_MS);
    else lookLater();
  });
  lookLater();
  return settle;
};

// src/core.ts
var watchCore = (options2, replayEarlyCalls) => watchPage(options2, replayEarlyCalls, watchUnreportedPaint, "paint");

// src/module.ts
var init = (options2) => initModule(watchCore, options2);
export {
  init
};
