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
var jumped = (from, to) => Math.abs(to[0] - from[0] - to[1] + from[1]) > TOLERANCE_MS;
var near = (mark, pageMs) => [mark[0] - mark[1] + pageMs, pageMs];
var read = () => [Date.now(), performance.now()];
var now = () => {
  let mark = read();
  if (!latest || jumped(latest, mark)) mark = read();
  first ||= mark;
  if (jumped(latest || mark, mark)) jumpSeenAt = mark[0];
  return latest = mark;
};
var sinceNavigation = (pageMs) => near(first || now(), pageMs);

// src/calls.ts
var replaying;
var callTime = () => replaying?.[3] || now();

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
var pathName = (path = replaying?.[6] || location.pathname + location.hash) => path.replace(/\/?#!?\//, "/").replace(/[?#].*|;[^/?#]*/g, "").replace(/[^/]+/g, segmentName);

// src/navigation.ts
var navigation = () => guard(() => performance.getEntriesByType("navigation")[0])() || {};
var finalResponseMs = (entry) => entry.finalResponseHeadersStart || entry.responseStart;
var activationMs = () => navigation().activationStart || 0;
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
  if (hiddenSince && !hidden) interruptions.push([hiddenSince[1], mark[1], "hidden"]);
  hiddenSince = hidden ? hiddenSince || mark : void 0;
};
var interruptionBetween = (fromMs, toMs) => hiddenSince && hiddenSince[1] < toMs ? "hidden" : interruptions.find((period) => period[0] < toMs && period[1] > fromMs)?.[2];
var restoreAt = (mark) => {
  setHidden(false, mark);
  for (const period of interruptions) period[1] = Math.min(period[1], mark[1]);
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
      interruptions.push([openedMs, performance.now(), "dialog"]);
      return result;
    };
  }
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
var hold = (pending, maxRetries = MAX_RETRIES) => waiting.length < MAX_WAITING && pending[2] < BATCH_BYTES && pending[3] <= maxRetries ? waiting.push(pending) : count("overflow");
var submit = (item, endMs, reason) => {
  if (sampled) {
    if (reason) count(reason);
    else hold([item, endMs, new TextEncoder().encode(json(item)).length, 0]);
    schedule();
  }
};
var send = async (batch, counts) => {
  const listed = (having) => batch.filter(([item]) => having in item).map(([item, endMs]) => ({ ...item, age: Math.max(0, Math.round(performance.now() - endMs)) }));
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
      failures = Math.max(failures, ++pending[3]);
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
    while (waiting[size] && (bytes += waiting[size][2]) < BATCH_BYTES) size++;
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
  const [start2, end, spans] = finished;
  const beforeOpening = (mark) => activationMs() > 0 && mark[1] < activationMs();
  const duration = (from, to) => Math.round(beforeOpening(from) ? to[1] - activationMs() : to[0] - from[0]);
  const stages = { __proto__: null };
  const event = {
    ...labels,
    id: randomId(),
    name: text(labels.name),
    total: duration(start2, end),
    stages,
    network: labels.kind == "load" ? networkPhases(start2[1]) : void 0
  };
  for (const [stage, from, to, added] of spans) {
    const stageMs = duration(from, to);
    if (stageMs >= 0 && (added || to[1] <= end[1]) && stage != "unaccounted") {
      stages[stage] = (stages[stage] || 0) + stageMs;
      reason ||= jumped(start2, to) && "clock";
    }
  }
  reason ||= jumped(start2, end) && "clock" || // An end before the start is a page that was hidden before this began, and then closed.
  (end[1] < start2[1] || beforeOpening(end)) && "hidden" || interruptionBetween(start2[1], end[1]);
  if (explainer && !reason) explainer(event, finished, () => submit(event, end[1]));
  else submit(event, end[1], reason);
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
var measure = (start2, kind, name, given) => {
  const spans = [];
  let previous = start2;
  let ended = !start2;
  let timer3;
  let trace;
  const finish2 = (outcome, end, reason, passed) => {
    ended = true;
    if (open.delete(finish2)) {
      clearTimeout(timer3);
      const route = given?.settle && kind != "load";
      record({ name, kind, outcome, trace, route }, [start2, end, spans, passed?.waitedFor], reason);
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
        Math.min(timeoutMs > 0 ? timeoutMs : DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS) + Math.max(start2[1], activationMs()) - performance.now()
      );
    });
  }
  return [
    {
      stage: whileRunning((mark, stage) => spans.push([text(stage), previous, previous = mark])),
      add: whileRunning(
        (mark, stage, durationMs) => spans.push([text(stage), near(mark, mark[1] - durationMs), mark, true])
      ),
      rename: whileRunning((_, newName) => name = newName || pathName()),
      trace: whileRunning((_, id) => trace = id && text(id)),
      end: whileRunning((mark, passed) => {
        const endMs = passed?.endTime;
        if (endMs >= start2[1] && endMs <= mark[1]) return finish2("ok", near(mark, endMs), false, passed);
        const earlyFrame = !prerendering() && replaying?.[4];
        ended = true;
        if (prerendering() && kind != "load") finish2("ok", mark);
        whenActive(
          () => (earlyFrame || nextFrame().then(now)).then((painted) => {
            spans.push(["paint", mark, painted]);
            finish2("ok", painted);
          }).catch(() => {
          })
        );
      }),
      fail: whileRunning(
        (mark, reason, passed) => finish2(reason === "timeout" ? reason : "error", near(mark, passed?.endTime || mark[1]), false, passed)
      ),
      abort: whileRunning((mark) => finish2("aborted", mark)),
      drop: whileRunning((mark) => finish2("aborted", mark, "unmeasured"))
    },
    (...result) => ended || previous != start2 || finish2(...result)
  ];
};

// src/first-load.ts
var LOOK_EVERY_MS = 250;
var REPORTED_WITHIN_MS = 1e3;
var SAMPLE_POINTS = 50;
var showsContent = () => {
  for (let share = 0; share < 1; share += 1 / SAMPLE_POINTS) {
    const element = document.elementFromPoint(innerWidth * share, innerHeight * share);
    if ((element?.contentWindow || element?.naturalWidth || element?.firstChild?.nodeValue?.trim()) && element.checkVisibility({ checkOpacity: true })) {
      return document.fonts.status != "loading";
    }
  }
};
var measureFirstLoad = (name) => {
  const start2 = options.load != "off" && loadStart();
  let waiting2 = options.load != "manual" && start2;
  let shown;
  const endIfPainted = guard(() => {
    const paint = performance.getEntriesByName("first-contentful-paint", "paint")[0];
    if (paint && waiting2) {
      finish2("ok", sinceNavigation(paint.startTime));
      waiting2 = false;
    }
  });
  const settle2 = guard(() => {
    endIfPainted();
    if (waiting2 && (shown || window != top)) finish2("ok", now(), "no_paint");
    waiting2 = false;
  });
  const lookLater = () => waiting2 && setTimeout(requestAnimationFrame, LOOK_EVERY_MS, look);
  const look = guard(() => {
    shown = waiting2 && showsContent();
    if (shown) setTimeout(settle2, REPORTED_WITHIN_MS);
    else lookLater();
  });
  const [load, finish2] = measure(start2, "load", name, { settle: settle2 });
  if (navigation().responseStatus >= 500) load.fail();
  return [
    load,
    guard(() => {
      lookLater();
      endIfPainted();
      new PerformanceObserver(endIfPainted).observe({ type: "paint" });
    })
  ];
};

// src/report.ts
var report = (name, marks, outcome = "ok") => {
  const [wallMs, pageMs] = callTime();
  const mark = (key) => [marks[key], marks[key] - wallMs + pageMs];
  const spans = [];
  for (const key in marks) {
    const stage = key.slice(0, -6);
    if (key == stage + "-start") spans.push([text(stage), mark(key), mark(stage + "-end")]);
  }
  const clockInDoubt = marks.start < jumpSeenAt || marks.end < marks.start;
  record({ name: name || pathName(), kind: "transition", outcome }, [mark("start"), mark("end"), spans], clockInDoubt && "clock");
};

// src/vital.ts
var KEPT = /(arget|element|Byte|Delay|Duration)$/;
var vital = (metric, page) => {
  const item = { id: metric.id, metric: metric.name, value: metric.value, name: text(page) };
  for (const key in metric.attribution) {
    if (KEPT.test(key)) item.attribution = { ...item.attribution, [key]: metric.attribution[key] };
  }
  submit(item, callTime()[1]);
  if (document.hidden) void flush();
};

// src/page.ts
var inert = () => measure()[0];
var start = guard((name, given) => {
  const mark = callTime();
  return measure(near(mark, given?.startTime || mark[1]), "transition", name, given)[0];
});
var watchPage = (options2, replayEarlyCalls) => {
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
  const [load, endLoadByItself] = measureFirstLoad(loadName);
  const rumline = {
    load,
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
      measure(options2.load != "off" && mark, "restore", restoreName)[0].end();
    }
  });
  listen("click", now);
  listen("online", flush);
  replayEarlyCalls?.(rumline);
  endLoadByItself();
  return rumline;
};

// src/init.ts
var running;
var initOnce = (watch2, options2) => {
  if (typeof document != "undefined") running ||= guard(watch2)(options2);
  return running || { load: inert(), start: inert, report() {
  }, vital() {
  }, tag() {
  }, flush: () => Promise.resolve() };
};

// src/routes/patch.ts
var patch = (host, name, after) => {
  const original = host[name];
  host[name] = function(...args) {
    const result = original.apply(this, args);
    return guard(after)(result, this, ...args) || result;
  };
};

// src/routes/address.ts
var routeOf = (address) => address.pathname + (/^#!?\/[^?#]+/.exec(address.hash)?.[0] || "");
var watchAddress = (onRoute) => {
  let route = routeOf(location);
  const check2 = (replaced) => {
    if (route != (route = routeOf(location))) onRoute(replaced);
  };
  for (const method of ["pushState", "replaceState"]) {
    const host = history[method] == History.prototype[method] ? History.prototype : history;
    patch(host, method, () => check2(method == "replaceState"));
  }
  listen("popstate", () => check2());
  self.navigation?.addEventListener(
    "currententrychange",
    guard((event) => check2(event.navigationType == "replace"))
  );
};

// src/routes/frames.ts
var frames;
var onPainted;
var isAwaited;
var nowMs = () => performance.now();
var watchFrames = (listener) => {
  frames = [];
  onPainted = listener;
};
var awaitFrame = () => {
  if (onPainted && !isAwaited) {
    isAwaited = true;
    requestAnimationFrame(() => {
      const beganMs = nowMs();
      isAwaited = false;
      setTimeout(() => {
        frames.push([beganMs, nowMs()]);
        onPainted?.();
      });
    });
  }
  return nowMs();
};
var paintedAfter = (changedMs) => frames.find((frame) => frame[0] >= changedMs)?.[1] || Infinity;

// src/routes/mutations.ts
var MAX_CHANGES = 300;
var JITTER_MS = 100;
var drawnAt = /* @__PURE__ */ new WeakMap();
var restyledAt = /* @__PURE__ */ new WeakMap();
var rewrittenAt;
var shadowRoots = /* @__PURE__ */ new WeakMap();
var lastChangedMs = 0;
var isObserving = false;
var observer;
var changed = () => lastChangedMs = awaitFrame();
var isTicking = (node) => {
  const [lastMs, , thirdMs, fourthMs] = rewrittenAt.get(node.parentNode) || [];
  return fourthMs > 0 && drawnAt.get(node) >= lastMs && nowMs() - lastMs < lastMs - thirdMs + JITTER_MS;
};
var onMutations = guard((records) => {
  const changedMs = changed();
  if (records[MAX_CHANGES]) return drawnAt.set(document.body, changedMs);
  for (const { type, target, addedNodes, removedNodes } of records) {
    const isText = type == "characterData";
    const place = isText ? target.parentNode : target;
    const times = rewrittenAt.get(place) || [];
    if (type == "attributes") restyledAt.set(target, changedMs);
    if (place && (isText || removedNodes[0]) && times[0] != changedMs) {
      rewrittenAt.set(place, [changedMs, ...times].slice(0, 4));
    }
    for (const node of isText || addedNodes[MAX_CHANGES] ? [target] : addedNodes) drawnAt.set(node, changedMs);
  }
});
var drawn = (node) => void drawnAt.set(node, changed());
var onEvent = guard((event) => event.type == "scroll" ? changed() : drawn(event.target));
var observeRoot = (root) => {
  observer.observe(root, { subtree: true, childList: true, characterData: true, attributes: true });
  for (const type of ["load", "error", "scroll"]) root.addEventListener(type, onEvent, true);
};
var startObserving = () => {
  drawnAt = /* @__PURE__ */ new WeakMap();
  rewrittenAt = /* @__PURE__ */ new WeakMap();
  isObserving = true;
  observeRoot(document);
};
var stopObserving = () => {
  isObserving = false;
  observer.disconnect();
};
var prepareObserving = () => {
  observer = new MutationObserver(onMutations);
  patch(Element.prototype, "attachShadow", (root, host) => void shadowRoots.set(host, root));
  patch(HTMLCanvasElement.prototype, "getContext", (_, canvas) => drawn(canvas));
};

// src/routes/requests.ts
var MAX_REQUESTS = 400;
var ROUNDING_MS = 2;
var requests = [];
var finishedMs = (request) => request.entry?.responseEnd || request.answeredMs;
var watchRequests = (ignored) => {
  const answeringHosts = /* @__PURE__ */ new Set([location.host]);
  const remember = (request) => ignored.test(request.url) || (requests = [request, ...requests].slice(0, MAX_REQUESTS));
  const begin2 = (address, options2) => {
    const { host, href: url } = new URL(address, document.baseURI);
    const pollKey = url.replace(/=\d+/g, "") + options2?.body?.slice?.(0, 100);
    const last = requests.find((request2) => request2.pollKey == pollKey && request2.answeredMs < Infinity);
    const request = {
      url,
      pollKey,
      startMs: nowMs(),
      answeredMs: Infinity,
      isBackground: options2?.keepalive || options2?.priority == "low" || options2?.mode == "no-cors",
      idleTurns: +!isObserving + (last?.idleTurns || 0)
    };
    remember(request);
    return (status) => {
      if (status) answeringHosts.add(host);
      request.hasFailed = status >= 500 || status == 0 && answeringHosts.has(host);
      request.answeredMs = request.hasFailed ? changed() : nowMs();
    };
  };
  patch(self, "fetch", (result, _, target, options2) => {
    const answer = guard(begin2(target["url"] || target, options2 || target));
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
  const answers = /* @__PURE__ */ new WeakMap();
  const onXhr = guard((event) => {
    const xhr = event.target;
    if (xhr.readyState > 1) answers.get(xhr)(event.type == "abort" ? void 0 : xhr.status);
  });
  patch(XMLHttpRequest.prototype, "open", (_, xhr, __, url) => {
    answers.set(xhr, begin2(url));
    for (const type of ["readystatechange", "abort"]) xhr.addEventListener(type, onXhr, true);
  });
  new PerformanceObserver(
    guard((list) => {
      for (const entry of list.getEntries()) {
        const { name: url, startTime: startMs, responseEnd: answeredMs, initiatorType } = entry;
        const hasFailed = entry.responseStatus >= 500;
        const untimed = requests.filter((request) => request.url == url && !request.entry && request.startMs <= answeredMs);
        const known = untimed.find((request) => request.answeredMs < Infinity) || untimed[0];
        if (known) known.entry = entry;
        else {
          remember({
            url,
            startMs,
            answeredMs,
            hasFailed,
            // Browsers disagree on the initiator of a module or a preload, so the file's name tells.
            isBackground: !/^(script|fetch)|\.(m?js|css)\b/.test(initiatorType + url),
            idleTurns: 0,
            entry
          });
        }
        if (/css|img/.test(initiatorType) || hasFailed) changed();
      }
    })
  ).observe({ type: "resource", buffered: true });
};

// src/routes/stages.ts
var LATE_END_MS = 50;
var addServerStages = (add, entry, waitMs) => {
  const durations = /* @__PURE__ */ new Map();
  for (const { name, duration } of entry.serverTiming || []) durations.set(name, (durations.get(name) || 0) + duration);
  for (const [name, durationMs] of durations) {
    if (durationMs > 0) add("server-" + name, Math.min(durationMs / entry.duration, 1) * waitMs);
  }
};
var addStages = (add, startMs, endMs, needed) => {
  const usedMs = (request) => finishedMs(request) < endMs + LATE_END_MS ? finishedMs(request) : request.answeredMs;
  const waitedFor = [];
  let renderMs = endMs - startMs;
  let untilMs = endMs;
  for (const request of needed.sort((a, b) => usedMs(b) - usedMs(a))) {
    const { entry } = request;
    const fromMs = Math.max(startMs, entry?.startTime || request.startMs);
    const waitMs = Math.min(untilMs, usedMs(request)) - fromMs;
    if (waitMs > 0 && request.answeredMs <= endMs + ROUNDING_MS) {
      untilMs = fromMs;
      renderMs -= waitMs;
      add("request", waitMs);
      if (entry) {
        addServerStages(add, entry, waitMs);
        if (waitMs > entry.duration / 10) waitedFor.push(entry);
      }
    }
  }
  add("render", renderMs);
  add("paint", paintedAfter(endMs) - endMs);
  return waitedFor;
};

// src/routes/start.ts
var REACTION_MS = 200;
var UNSEEN_WAIT_MS = 1e3;
var newTrigger = (event) => {
  const path = event?.composedPath() || [];
  const link = path.find(
    (node) => node.localName == "a" && routeOf(node) != routeOf(location) && !event.button && !event.ctrlKey && !event.metaKey
  );
  const trigger2 = {
    startMs: event?.timeStamp || nowMs(),
    handledMs: Infinity,
    linkRoute: link && routeOf(link),
    onControl: event?.type == "keydown" || path.some(
      (node) => node.localName && (node.matches("a,button,input") || getComputedStyle(node).cursor == "pointer")
    )
  };
  requestAnimationFrame(() => setTimeout(() => trigger2.handledMs = nowMs()));
  return trigger2;
};
var workedUntilMs = (trigger2, upToMs = nowMs()) => requests.filter(
  (request) => request.startMs >= trigger2.startMs && // What the input's own handlers ask for is no poll.
  (request.idleTurns < 2 || request.startMs < trigger2.handledMs) && request.answeredMs <= upToMs
).sort((a, b) => a.startMs - b.startMs).reduce(
  (untilMs, request) => request.startMs < untilMs + REACTION_MS ? Math.max(untilMs, finishedMs(request) + REACTION_MS) : untilMs,
  trigger2.handledMs
);
var ledHere = (input) => input.linkRoute == routeOf(location) || nowMs() < workedUntilMs(input) + (input.onControl ? UNSEEN_WAIT_MS : 0);

// src/routes/end.ts
var CONTENT_SHARE = 0.8;
var SUBSTANTIAL_VIEWPORT_SHARE = 0.02;
var MINOR_WEIGHT = 0.1;
var precedes = (request, ms) => request.answeredMs <= ms + ROUNDING_MS && ms - finishedMs(request) < REACTION_MS;
var findEnd = (pieces, own, polls) => {
  let totalPx = 0;
  const runningTotalsPx = pieces.sort((a, b) => a.drawnMs - b.drawnMs).map((piece) => {
    const caused = (request) => precedes(request, piece.drawnMs);
    const isMinor = piece.isMinor || polls.some(caused) && !own.some(caused);
    return totalPx += (isMinor ? MINOR_WEIGHT : 1) * piece.weightPx;
  });
  return [
    pieces.find((_, index) => runningTotalsPx[index] > totalPx * CONTENT_SHARE)?.drawnMs || 0,
    totalPx > innerWidth * innerHeight * SUBSTANTIAL_VIEWPORT_SHARE
  ];
};

// src/routes/outcome.ts
var QUIET_MS = 2e3;
var MAX_DOUBT_MS = 8e3;
var AT_ONCE_MS = 50;
var answerTo = (failed, pieces, own) => pieces.find(
  (piece) => !piece.isMinor && precedes(failed, piece.drawnMs) && !own.some((other) => !other.hasFailed && other.answeredMs > failed.answeredMs && precedes(other, piece.drawnMs))
)?.drawnMs;
var assess = (content, startMs, routedMs2, thrownMs2) => {
  const { pieces, hasPlaceholder } = content;
  const recent = requests.filter((request) => finishedMs(request) > startMs);
  const isPoll = (request) => request.idleTurns > 1 && Math.abs(request.startMs - routedMs2) > AT_ONCE_MS && Math.abs(request.startMs - startMs) > AT_ONCE_MS;
  const needed = recent.filter(
    (request) => request.isBackground ? pieces.some((piece) => piece.url == request.url) : !isPoll(request)
  );
  const own = needed.filter((request) => request.startMs >= startMs && !request.isBackground);
  const [contentMs, isSubstantial] = findEnd(pieces, own, recent.filter(isPoll));
  const isPending = own.some((request) => request.answeredMs == Infinity);
  const isEmpty = !contentMs || !isSubstantial && hasPlaceholder;
  const isConvincing = isSubstantial || !isEmpty && own.some((request) => precedes(request, contentMs));
  const failed = own.find(
    (request) => request.hasFailed && !own.some((retry) => retry.url == request.url && retry.startMs > request.startMs)
  );
  const failedMs = (isEmpty ? !isPending && (failed?.answeredMs || thrownMs2) : failed && (!isSubstantial && failed.answeredMs <= contentMs ? contentMs : answerTo(failed, pieces, own))) || 0;
  const endMs = Math.max(contentMs, failedMs);
  const isLoading = paintedAfter(endMs) == Infinity || !failedMs && (isConvincing ? isPending && hasPlaceholder : isPending || hasPlaceholder);
  const sinceEndMs = nowMs() - Math.max(routedMs2, endMs);
  const quietMs = nowMs() - Math.max(routedMs2, endMs, ...own.map(finishedMs));
  const isInDoubt = !isConvincing || hasPlaceholder || content.awaitsImage || // Its body may still be arriving.
  own.some((request) => !request.entry && !request.hasFailed);
  return {
    endMs,
    failedMs,
    isLoading,
    isSubstantial,
    needed,
    // A poll or a stream that the route opened never goes quiet.
    isFinal: !isLoading && (sinceEndMs > MAX_DOUBT_MS ? isConvincing || quietMs > REACTION_MS : !isInDoubt && quietMs > QUIET_MS)
  };
};

// src/routes/content.ts
var CHARACTER_PX = 150;
var ONE_LINE_PX = 50;
var PICTURE_SIDE_PX = 200;
var MAX_CHILDREN = 100;
var BELOW_VIEWPORT = 5;
var PICTURES = /^(img|video|canvas|iframe|path|rect)$/;
var BESIDE_CONTENT = "nav,aside,footer,dialog,[role=dialog]";
var PLACEHOLDERS = "[aria-busy=true],[role=progressbar],[class*=spinner i],[class*=skeleton i]";
var PLACEHOLDER_TEXT = /^(loading.{0,30}|.{0,30}(…|\.\.\.))$/i;
var isHidden = (element, style, box) => style.display == "none" || (style.opacity == "0" || style.visibility == "hidden" || box && (box.left >= innerWidth || box.right < 0 || // Folded up. The body and fixed boxes, which have no offset parent, often show content without a height.
!box.height && style.overflowY == "hidden" && element.offsetParent)) && // What fades or slides in is shown from the start of its animation.
!element.getAnimations()[0];
var contentReader = (startMs) => {
  const hidden = /* @__PURE__ */ new WeakSet();
  const firstDrawn = /* @__PURE__ */ new Map();
  let lastReadMs;
  let content;
  return () => {
    if (lastReadMs == lastChangedMs && !content.hasTicker && !content.hasPlaceholder) return content;
    content = { pieces: [] };
    const repeats = /* @__PURE__ */ new Map();
    const heightPx = innerHeight;
    const add = (label, weightPx, context, url, drawnMs = context.drawnMs) => {
      repeats.set(label, (repeats.get(label) || 0) + 1);
      const key = repeats.get(label) + label;
      const firstMs = firstDrawn.get(key);
      if (context.hasTicker && !firstMs) content.hasTicker = true;
      else {
        if (drawnMs < Infinity) firstDrawn.set(key, firstMs ?? drawnMs);
        if (drawnMs) {
          content.pieces.push({ drawnMs: firstMs || drawnMs, weightPx, isMinor: context.isMinor || firstMs == 0, url });
        }
      }
    };
    const readText = (text2, context) => {
      if (text2 && context.visibleShare) {
        content.hasPlaceholder ||= context.drawnMs > 0 && PLACEHOLDER_TEXT.test(text2);
        add(text2.replace(/\d/g, ""), text2.length * CHARACTER_PX * context.visibleShare, context);
      }
    };
    const readElement = (element, context) => {
      const isPicture = PICTURES.test(element.localName);
      const box = (isPicture || !context.inOneLine) && element.getBoundingClientRect();
      if (box && box.height) {
        if (box.top > heightPx) return BELOW_VIEWPORT;
        if (box.bottom < 0 && box.top + element.scrollHeight < 0) return 0;
      }
      const style = getComputedStyle(element);
      context.restyledMs = Math.max(context.restyledMs, restyledAt.get(element) || 0);
      if (isHidden(element, style, box)) return hidden.add(element), 0;
      const restyledMs = context.restyledMs > lastReadMs ? context.restyledMs : lastChangedMs;
      if (hidden.delete(element)) drawnAt.set(element, context.drawnMs = Math.max(context.drawnMs, restyledMs));
      content.hasPlaceholder ||= context.drawnMs > 0 && element.matches(PLACEHOLDERS);
      if (box) {
        const visiblePx = Math.max(0, Math.min(box.bottom, heightPx) - Math.max(box.top, 0));
        const areaPx = box.width * visiblePx;
        const picturePx = Math.min(areaPx, PICTURE_SIDE_PX * areaPx ** 0.5);
        const url = element.currentSrc || /url\("(http.+?)"/.exec(style.backgroundImage)?.[1];
        if (box.height) {
          context.visibleShare = visiblePx / box.height;
          context.inOneLine = box.height < ONE_LINE_PX && element.scrollHeight < ONE_LINE_PX;
        }
        context.isMinor ||= element.matches(BESIDE_CONTENT) || style.position == "fixed" && areaPx < innerWidth * heightPx / 2;
        if (url || isPicture) {
          const loadedMs = requests.find((request) => request.url == url)?.answeredMs || 0;
          const drawnMs = loadedMs > startMs ? Math.max(context.drawnMs, loadedMs) : context.drawnMs;
          const isLoading = element.complete == false;
          content.awaitsImage ||= isLoading || !isPicture && drawnMs > 0 && !loadedMs;
          add(`${url || drawnMs}${loadedMs}`, picturePx, context, url, isLoading ? Infinity : drawnMs);
        }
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
        const drawnMs = Math.max(around.drawnMs, drawnAt.get(node) || 0);
        const context = { ...around, drawnMs, hasTicker: around.hasTicker || isTicking(node) };
        if (node.nodeType == 1) count2 += readElement(node, context);
        else if (node.nodeType == 3) readText(node.data.trim(), context);
      }
    };
    readChildren(document, { drawnMs: 0, restyledMs: 0, visibleShare: 1 });
    lastReadMs = lastChangedMs;
    return content;
  };
};

// src/routes/change.ts
var READ_INTERVAL_MS = 250;
var READS_IN_ADVANCE = 4;
var CHECK_INTERVAL_MS = 1250;
var AFTER_LINK_MS = 1e4;
var trigger;
var measurement;
var routedMs;
var thrownMs;
var read2;
var nextReadMs;
var timer2;
var progress = () => assess(read2(), trigger.startMs, routedMs, thrownMs);
var stop = () => {
  trigger = measurement = void 0;
  clearInterval(timer2);
  stopObserving();
  watchFrames();
};
var finish = () => {
  if (measurement) {
    const { endMs, failedMs, isLoading, needed } = progress();
    if (isLoading) measurement.abort();
    else if (endMs) {
      const ending = {
        endTime: paintedAfter(endMs),
        waitedFor: addStages(measurement.add, trigger.startMs, endMs, needed)
      };
      if (failedMs) measurement.fail("", ending);
      else measurement.end(ending);
    } else measurement.drop?.();
  }
  stop();
};
var onPainted2 = guard(() => {
  if (measurement && nowMs() > nextReadMs) {
    nextReadMs += READ_INTERVAL_MS;
    read2();
  }
});
var check = guard(() => {
  const isOver = measurement ? progress().isFinal : nowMs() > workedUntilMs(trigger, Infinity) + (trigger.linkRoute ? AFTER_LINK_MS : UNSEEN_WAIT_MS);
  if (isOver) finish();
});
var settle = () => {
  const { isLoading, isSubstantial } = progress();
  if (!isLoading) finish();
  else if (isSubstantial) measurement.drop?.();
  stop();
};
var begin = (cause) => {
  finish();
  trigger = cause;
  thrownMs = 0;
  watchFrames(onPainted2);
  startObserving();
  read2 = contentReader(cause.startMs);
  read2();
  timer2 = setInterval(check, CHECK_INTERVAL_MS);
};
var routed = (rumline) => {
  const own = trigger;
  routedMs = changed();
  nextReadMs = routedMs - READS_IN_ADVANCE * READ_INTERVAL_MS;
  if (measurement) measurement.rename();
  else {
    measurement = rumline?.start("", {
      startTime: own.startMs,
      settle: () => own == trigger && settle()
    });
  }
};
var threw = () => thrownMs = changed();
var interrupt = (onControl) => {
  if (measurement) {
    const { isLoading, endMs } = progress();
    if (!isLoading && (endMs || onControl)) finish();
  }
};

// src/routes/watch.ts
var watch = (host, options2) => {
  let input;
  prepareObserving();
  watchRequests(RegExp("/beacon$|" + (options2.ignore || "^$")));
  for (const type of ["mousedown", "click", "keydown"]) {
    listen(type, (event) => {
      if (type == "click" && event.detail && !input) return;
      const next = newTrigger(event);
      if (!measurement && trigger?.linkRoute && (!next.onControl || next.linkRoute == trigger.linkRoute)) return;
      input = next;
      interrupt(input.onControl);
      if (!measurement && type == "click") begin(input);
    });
  }
  for (const type of ["wheel", "touchmove"]) listen(type, () => interrupt());
  for (const type of ["error", "unhandledrejection"]) listen(type, (event) => event.target == self && threw());
  watchAddress((replaced) => {
    if (!replaced) interrupt();
    if (input && ledHere(input)) {
      if (input != trigger) begin(input);
    } else if (replaced) {
      if (!measurement) return;
    } else if (!measurement || nowMs() > workedUntilMs(trigger)) {
      begin(newTrigger());
    }
    input = void 0;
    routed(host.rumline);
  });
};

// src/attribution/waits.ts
var PROMPT_MS = 50;
var MAX_RUNS = 400;
var runs = [];
var seesScripts = () => "PerformanceScriptTiming" in self;
var watchScripts = () => seesScripts() && new PerformanceObserver(
  guard((list) => {
    for (const frame of list.getEntries()) {
      for (const { sourceURL, invokerType, startTime: startMs, duration } of frame.scripts) {
        const url = /promise.*rumline-/.test(invokerType + sourceURL) ? "" : sourceURL;
        runs = [{ url, startMs, endMs: startMs + duration, isRun: true }, ...runs].slice(0, MAX_RUNS);
      }
    }
  })
).observe({ type: "long-animation-frame", buffered: true });
var downloadsUntil = (endMs) => requests.filter((request) => request.answeredMs < endMs + PROMPT_MS).map((request) => ({
  ...request,
  endMs: finishedMs(request) < endMs + PROMPT_MS ? finishedMs(request) : request.answeredMs
}));
var isRequest = (wait) => wait.pollKey || /^(fetch|xml)/.test(wait.entry.initiatorType);

// src/attribution/critical-path.ts
var PAUSE_SHARE = 0.3;
var causesAt = (atMs, downloads) => {
  for (const isBackground of [false, true]) {
    for (const pauseShare of [0, PAUSE_SHARE]) {
      const causes = downloads.filter(
        (wait) => !wait.isBackground != isBackground && wait.answeredMs < atMs + ROUNDING_MS && atMs < wait.endMs + PROMPT_MS + (wait.endMs - wait.startMs) * pauseShare
      );
      if (causes[0]) return causes;
    }
  }
  return [];
};
var criticalPath = (startMs, endMs, certain, possible, reactionsMs) => {
  const path = [];
  const awaited = [...runs, ...certain];
  const addCauses = (atMs) => (
    // A script cannot have reacted to what arrived while it ran.
    awaited.push(...causesAt(runs.find((run) => run.startMs < atMs && atMs <= run.endMs)?.startMs || atMs, possible))
  );
  reactionsMs.map(addCauses);
  while (endMs > startMs) {
    const last = awaited.filter((wait) => wait.startMs < endMs).sort((a, b) => b.endMs - a.endMs)[0];
    if (!last || last.endMs <= startMs) break;
    path.push({ ...last, startMs: Math.max(last.startMs, startMs), endMs: Math.min(last.endMs, endMs) });
    addCauses(endMs = last.startMs);
  }
  return path;
};

// src/attribution/load.ts
var FRAME_MS = 20;
var LAST_CHANGES = 3;
var changesMs = [];
var watchFirstPaint = () => new MutationObserver((_, changes) => {
  if (performance.getEntriesByName("first-contentful-paint", "paint")[0] || changesMs[999]) changes.disconnect();
  else if (navigation().domInteractive) changesMs.push(performance.now());
}).observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
var loadPath = (startMs, endMs, downloads, marksMs) => {
  const page = navigation();
  const blockingUrls = [...document.querySelectorAll("script[src],link[rel=stylesheet]")].filter((tag2) => !tag2.async && !tag2.defer && tag2.type != "module" && tag2.media != "print").map((tag2) => tag2.src || tag2.href);
  const blocking = [{ url: page.name, startMs: 0, endMs: page.responseEnd, entry: page }, ...downloads].filter(
    (wait) => wait.endMs <= endMs && (!wait.startMs || wait.entry?.renderBlockingStatus == "blocking" || wait.startMs < (page.domInteractive || endMs) && blockingUrls.includes(wait.url))
  );
  if (marksMs[0]) return criticalPath(startMs, endMs, blocking, downloads, marksMs);
  const hasText = document.body.innerText.trim();
  const painted = downloads.filter(
    (wait) => hasText ? /^css.*\.(css|woff)/.test(wait.entry?.initiatorType + wait.url) : wait.isBackground
  );
  return criticalPath(
    startMs,
    endMs,
    [...blocking, ...causesAt(endMs, painted)],
    downloads.filter((wait) => !wait.isBackground),
    changesMs.filter((ms) => ms < endMs + FRAME_MS).slice(-LAST_CHANGES)
  );
};
var loadStage = (wait) => {
  if (wait.isRun) return "execution";
  if (isRequest(wait)) return "request";
  const kind = wait.entry.initiatorType + wait.url;
  if (/^nav/.test(kind)) return "document";
  if (/^script|\.m?js\b/.test(kind)) return "scripts";
  return /^link|\.css\b/.test(kind) ? "styles" : "resources";
};

// src/attribution/targets.ts
var MAX_TARGETS = 5;
var MIN_SHARE_OF_TOTAL = 0.05;
var MIN_SHARE_OF_UNEXPLAINED = 0.5;
var site = (url) => /[^.]+(\.com?|\.\d+\.\d+)?\.?[^.]*$/.exec(url.hostname)?.[0];
var targetsOf = (path, totalMs, stageOf) => {
  const targets = {};
  let unexplainedMs = totalMs;
  for (const wait of path) {
    if (/^http/.test(wait.url)) {
      const url = new URL(wait.url);
      const type = wait.isRun ? "script" : isRequest(wait) ? "request" : "resource";
      const target = url.host + pathName(url.pathname);
      const ms = Math.round(wait.endMs - wait.startMs);
      const earlier = targets[type + target];
      targets[type + target] = {
        type,
        target,
        ms: ms + (earlier?.ms || 0),
        stage: earlier && earlier.ms > ms ? earlier.stage : stageOf(wait),
        third_party: site(url) != site(location)
      };
      unexplainedMs -= ms;
    }
  }
  return Object.values(targets).filter(({ ms }) => ms > totalMs * MIN_SHARE_OF_TOTAL && (seesScripts() || ms > unexplainedMs * MIN_SHARE_OF_UNEXPLAINED)).sort((a, b) => b.ms - a.ms).slice(0, MAX_TARGETS);
};

// src/attribution/explain.ts
var traceOf = (timing) => timing?.serverTiming?.find(({ name }) => name == "traceparent")?.description;
var addLoadStages = ({ stages, total }, path, endMs) => {
  let restMs = total - (stages.paint || 0);
  const add = (stage, ms) => {
    if (ms >= 1) {
      stages[stage] = (stages[stage] || 0) + (ms | 0);
      restMs -= ms | 0;
    }
  };
  for (const wait of path) add(loadStage(wait), Math.min(wait.endMs, endMs) - wait.startMs);
  add((navigation().responseEnd || Infinity) > endMs ? "document" : "render", restMs);
};
var explain = (event, [start2, end, spans, waitedFor]) => {
  const isLoad = event.kind == "load";
  const startMs = Math.max(start2[1], activationMs());
  const marked = spans.filter((span) => !span[3]);
  const lastCallMs = marked.find((span) => span[0] == "paint" && span[2] == end)?.[1][1] || end[1];
  const marksMs = marked.map((span) => Math.min(span[2][1], lastCallMs));
  const downloads = downloadsUntil(end[1]);
  const path = isLoad ? loadPath(startMs, end[1], downloads, marksMs) : criticalPath(
    startMs,
    end[1],
    downloads.filter((wait) => waitedFor?.includes(wait.entry)),
    waitedFor ? [] : downloads,
    [...marksMs, lastCallMs]
  );
  const hasAutomaticStages = isLoad && spans.every((span) => span[0] == "paint");
  const stageOf = (wait) => {
    const middleMs = (wait.startMs + wait.endMs) / 2;
    if (waitedFor) return wait.isRun ? "render" : "request";
    if (hasAutomaticStages && middleMs < lastCallMs) return loadStage(wait);
    return marked.find((span) => span[1][1] < middleMs && middleMs <= span[2][1])?.[0];
  };
  if (hasAutomaticStages) addLoadStages(event, path, lastCallMs);
  event.attribution = targetsOf(path, event.total, stageOf);
  event.trace ||= isLoad && (traceOf(navigation()) || document.querySelector("meta[name=traceparent]")?.content) || path.map((wait) => traceOf(wait.entry)).find(Boolean);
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
  const wasSeen = (pageMs) => interruptionBetween(view._startMs, pageMs) != "hidden";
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

// src/auto.ts
var ALL_REPORTED_AFTER_MS = 200;
var held = /* @__PURE__ */ new Set();
var released;
var watchEverything = (options2, replayEarlyCalls) => {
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
  guard(watchFirstPaint)();
  const rumline = watchPage(options2, (started) => {
    if (options2.vitals != "off") {
      watchVitals();
      started.vital = () => {
      };
    }
    replayEarlyCalls?.(started);
  });
  rumline.flush = guard(async () => {
    if (held.size && !document.hidden && window.event?.type != "pagehide") await released;
    return flush();
  });
  guard(watch)(options2.routes == "off" ? {} : { rumline }, options2);
  return rumline;
};

// src/auto-module.ts
var init = (options2) => initOnce(watchEverything, options2);
export {
  init
};
