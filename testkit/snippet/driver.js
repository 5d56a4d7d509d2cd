// What a test page needs to drive itself. Times are read from the browser's own monotonic clock,
// so that tests compare the snippet with what really happened on a busy machine.
const realFetch = fetch.bind(window);
const RealChannel = MessageChannel;
const note = (name, value = null) =>
  realFetch("/note", { method: "POST", body: JSON.stringify({ [name]: value }), keepalive: true });
const clock = () => performance.now();
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const once = (type) => new Promise((resolve) => addEventListener(type, resolve, { once: true, capture: true }));
const frames = async (count = 2) => {
  while (count--) await new Promise(requestAnimationFrame);
  await sleep(0);
  // In WebKit a message goes by way of another process, so the snippet's own may still be under way.
  await new Promise((onmessage) => {
    const channel = new RealChannel();
    channel.port1.onmessage = onmessage;
    channel.port2.postMessage(0);
  });
};
const block = (ms) => {
  for (const until = clock() + ms; clock() < until; );
};
// A busy machine can pause the page anywhere, so the time of a call is known only between two bounds.
const timed = (call) => {
  const before = clock();
  call();
  return [before, clock()];
};
const between = (from, to) => [to[0] - from[1], to[1] - from[0]];
const sinceDomLoading = (to) => to.map((ms) => ms - domLoading());
const entry = (type, name) =>
  new Promise((resolve) =>
    new PerformanceObserver((list) => {
      const found = list.getEntries().find((candidate) => !name || candidate.name == name);
      if (found) resolve(found);
    }).observe({ type, buffered: true }),
  );
const firstPaint = () => entry("paint", "first-contentful-paint");
const domLoading = () => performance.timing.domLoading - performance.timing.navigationStart;
const reportOne = (name, start = Date.now()) => rumline.report(name, { start, end: start + 1 });
const shiftWallClock = (ms) => {
  const before = Date.now;
  Date.now = () => before() + ms;
};

const addTag = (collector, data) =>
  new Promise((onload) => {
    const script = Object.assign(document.createElement("script"), { src: collector + "/rumline.js", onload });
    Object.assign(script.dataset, data);
    document.head.append(script);
  });

const isWebKit = navigator.vendor.startsWith("Apple");
// Real keys, such as "ctrl+t", in a browser that has a screen.
const press = (keys) => realFetch("/press", { method: "POST", body: keys });

// Really hides this tab behind another, until the returned function is called.
const hide = async () => {
  const hidden = once("visibilitychange");
  // In WebKitGTK's browser, open() makes a window, which hides nothing.
  const cover = isWebKit ? (press("ctrl+t"), { close: () => press("ctrl+w") }) : open("about:blank");
  await hidden;
  return async () => {
    const shown = once("visibilitychange");
    cover.close();
    await shown;
  };
};

const drive = async (script) => {
  const result = await script();
  silent = false;
  if (!document.hidden) await frames();
  await window.rumline?.flush?.();
  note("done", result);
};

addEventListener("error", (event) => note("error", event.message));
let onUnhandled = (reason) => note("error", String(reason?.stack ?? reason));
addEventListener("unhandledrejection", (event) => onUnhandled(event.reason));
addEventListener("securitypolicyviolation", (event) => note("violation", event.effectiveDirective));
// The test is over when its site is gone.
let asking, leaving, silent;
const watchSite = () => {
  if (leaving || silent) setTimeout(watchSite, 500);
  else asking = realFetch("/beacons").then((got) => got.text()).then(() => setTimeout(watchSite, 500), () => close());
};
setTimeout(watchSite, 500);

// Leaving before the load event replaces the history entry, and Firefox caches no page with a request open.
const cacheable = async () => {
  while (document.readyState != "complete") await sleep(10);
  leaving = true;
  once("pagehide").then(() => (leaving = false));
  await Promise.all([asking, window.rumline?.flush(), sleep(0)]);
};
