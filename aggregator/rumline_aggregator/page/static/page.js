// Draws the charts and adds a few conveniences. Every figure and link works without it.
"use strict";

const dark = matchMedia("(prefers-color-scheme: dark)");
const touch = matchMedia("(pointer: coarse)");
const POLL_MS = 3000;
const REFRESH_MS = 30_000;
// By the milliseconds between ticks. The year is left out, since it would not fit on a phone.
const TICK_FORMATS = [
  { dtickrange: [null, 59_999], value: "%H:%M:%S" },
  { dtickrange: [60_000, 86_399_999], value: "%H:%M\n%b %-d" },
  { dtickrange: [86_400_000, null], value: "%b %-d" },
];
const LEAST_DRAG_PX = 16;

// The server writes every time in UTC. Plotly and date fields know no zones, so they are given the reader's clock.
const toLocal = (date) => new Date(date - 60_000 * date.getTimezoneOffset()).toISOString().slice(0, 23);
const utcToLocal = (text) => toLocal(new Date(text + "Z"));
// Plotly leaves out the time of a midnight, and may leave out the minutes of a whole hour.
const inFull = (text) => text.replace(" ", "T") + "T00:00".slice(Math.max(0, text.length - 10));
const localToUtc = (text) => new Date(inFull(text)).toISOString().slice(0, 19);

function localise(root) {
  for (const time of root.querySelectorAll("time")) {
    time.title = time.textContent;
    time.textContent = toLocal(new Date(time.dateTime)).slice(0, 19).replace("T", " ");
  }
  for (const zone of root.querySelectorAll("[data-zone]")) zone.textContent = Intl.DateTimeFormat().resolvedOptions().timeZone;
  for (const field of root.querySelectorAll("[type=datetime-local]")) {
    field.value = utcToLocal(field.defaultValue).slice(0, 19);
    field.form.addEventListener("formdata", ({ formData }) => field.value && formData.set(field.name, localToUtc(field.value)));
  }
}

function withLocalTimes(chart) {
  for (const trace of chart.data) trace.x = trace.x.map(utcToLocal);
  const { xaxis, shapes = [], annotations = [] } = chart.layout;
  xaxis.range &&= xaxis.range.map(utcToLocal);
  for (const item of [...shapes, ...annotations]) {
    for (const key of ["x", "x0", "x1"]) if (typeof item[key] === "string") item[key] = utcToLocal(item[key]);
  }
  return chart;
}

function withColours(json) {
  const style = getComputedStyle(document.documentElement);
  return JSON.parse(json, (key, value) => {
    const name = /color$/.test(key) && /^var\((--[\w-]+)\)$/.exec(value);
    return name ? style.getPropertyValue(name[1]).trim() : value;
  });
}

function frame(layout) {
  const axis = { gridcolor: "var(--line)", zerolinecolor: "var(--line)", automargin: true };
  return {
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
    font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: "var(--muted)" },
    barmode: "relative",
    hovermode: "x unified",
    hoverlabel: { bgcolor: "var(--card)", bordercolor: "var(--line)", font: { color: "var(--text)" }, namelength: -1 },
    // Plotly's own dragging would keep a finger from scrolling the page.
    dragmode: touch.matches ? false : "zoom",
    ...layout,
    margin: { l: 8, r: 12, t: 24, b: 8, ...layout.margin },
    legend: { orientation: "h", traceorder: "normal", x: 0, y: 0, yref: "container", yanchor: "bottom", ...layout.legend },
    xaxis: { ...axis, tickangle: 0, tickformatstops: TICK_FORMATS, showgrid: false, hoverformat: "%Y-%m-%d %H:%M", spikethickness: 1, spikecolor: "var(--muted)", ...layout.xaxis },
    yaxis: { ...axis, fixedrange: true, ticklabelstandoff: 6, ...layout.yaxis },
  };
}

// Dragging across a chart puts that range into the address: all figures follow, and the page says what got worse.
function showRange(edges) {
  const [from, to] = edges.map(localToUtc).sort();
  if (from === to) return;
  // Not the location: an incident's link implies filters that it does not spell out.
  const url = new URL(document.querySelector("main").dataset.address, location.href);
  url.searchParams.set("from", from);
  url.searchParams.set("to", to);
  location.assign(url);
}

// The browser keeps vertical swipes for scrolling, and cancels the pointer when it takes one.
function followFinger(element) {
  const stretch = Object.assign(document.createElement("div"), { className: "stretch" });
  let startX = null;
  const localTimeAt = (x) => {
    const { left, width } = element.querySelector(".nsewdrag").getBoundingClientRect();
    const [start, end] = element.layout.xaxis.range.map((edge) => Date.parse(inFull(edge) + "Z"));
    return new Date(start + (end - start) * Math.min(1, Math.max(0, (x - left) / width))).toISOString().slice(0, 19);
  };
  const stop = () => {
    stretch.remove();
    startX = null;
  };
  element.addEventListener("pointerdown", (event) => (startX = touch.matches ? event.clientX : null));
  element.addEventListener("pointermove", ({ clientX }) => {
    if (startX === null) return;
    stretch.style.left = `${Math.min(startX, clientX) - element.getBoundingClientRect().left}px`;
    stretch.style.width = `${Math.abs(clientX - startX)}px`;
    element.append(stretch);
  });
  element.addEventListener("pointerup", ({ clientX }) => {
    if (startX !== null && Math.abs(clientX - startX) >= LEAST_DRAG_PX) showRange([startX, clientX].map(localTimeAt));
    stop();
  });
  element.addEventListener("pointercancel", stop);
}

const charts = new Map();

function draw(element) {
  const chart = charts.get(element);
  const { data, layout } = withColours(JSON.stringify({ data: chart.data, layout: frame(chart.layout) }));
  return Plotly.react(element, data, layout, { displayModeBar: false, responsive: true, showTips: false, doubleClick: false, showAxisDragHandles: false });
}

function enhance(main) {
  localise(main);
  for (const element of charts.keys()) Plotly.purge(element);
  charts.clear();
  for (const element of main.querySelectorAll(".chart")) {
    charts.set(element, withLocalTimes(JSON.parse(element.firstElementChild.textContent)));
    draw(element).then(() => {
      followFinger(element);
      element.on("plotly_relayout", (change) => {
        const edges = [change["xaxis.range[0]"], change["xaxis.range[1]"]];
        if (edges.every((edge) => typeof edge === "string")) showRange(edges);
      });
    });
  }
}

enhance(document.querySelector("main"));
dark.addEventListener("change", () => [...charts.keys()].forEach(draw));

// fetch refuses an address with a password in it, and one that is relative to such an address.
const here = () => location.origin + location.pathname + location.search;

const isInUse = () =>
  document.hidden || !getSelection().isCollapsed || document.querySelector(".menu[open], .chart:active, .stretch, main :is(a, input, select, button):focus-visible");

async function refresh() {
  const response = await fetch(here());
  if (!response.ok) throw new Error(response.statusText);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("main");
  const shown = document.querySelector("main");
  if (isInUse()) return;
  if (fresh.querySelector(".chart") && !window.Plotly) return location.reload();
  for (const box of shown.querySelectorAll("[id] > .show-all :checked")) {
    fresh.querySelector(`#${CSS.escape(box.closest("[id]").id)} > .show-all input`)?.setAttribute("checked", "");
  }
  shown.replaceWith(fresh);
  enhance(fresh);
}

// A view that is slow to make is asked for less often, so that open tabs cannot keep the store busy.
function keepFresh(waitMs) {
  setTimeout(async () => {
    if (isInUse()) return keepFresh(POLL_MS);
    const startMs = performance.now();
    await refresh().catch(() => {
      const notice = document.getElementById("stale");
      if (notice) notice.textContent = "Rumline gives no newer figures just now.";
    });
    keepFresh(Math.max(REFRESH_MS, 20 * (performance.now() - startMs)));
  }, waitMs);
}

if (document.querySelector("main[data-live]") && !document.querySelector("[data-waiting]")) keepFresh(REFRESH_MS);

document.addEventListener("click", async ({ target: button }) => {
  if (!button.dataset?.copy) return;
  const source = document.getElementById(button.dataset.copy);
  getSelection().selectAllChildren(source);
  try {
    await navigator.clipboard.writeText(source.textContent);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Selected"; // there is no clipboard on plain HTTP beyond loopback
  }
});

document.addEventListener("click", (event) => {
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(event.target);
});

document.addEventListener("keydown", (event) => {
  const menu = event.key === "Escape" && document.querySelector(".menu[open]");
  if (!menu) return;
  menu.open = false;
  menu.querySelector("summary").focus();
});

const waiting = document.querySelector("[data-waiting]");
if (waiting) {
  const poll = async () => {
    try {
      const status = await (await fetch(new URL("api/status", here()))).json();
      if (status.apps?.length || status.dropped.length !== Number(waiting.dataset.waiting)) location.reload();
    } catch {
      // The server may be restarting.
    }
    setTimeout(poll, POLL_MS);
  };
  setTimeout(poll, POLL_MS);
}
