// Draws the charts and adds a few conveniences. Every figure and link works without it.
"use strict";

const dark = matchMedia("(prefers-color-scheme: dark)");
const POLL_MS = 3000;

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
    margin: { l: 8, r: 12, t: 20, b: 8 },
    barmode: "relative",
    hovermode: "x unified",
    hoverlabel: { bgcolor: "var(--card)", bordercolor: "var(--line)", font: { color: "var(--text)" }, namelength: -1 },
    // On a touch screen a drag must scroll the page.
    dragmode: matchMedia("(pointer: coarse)").matches || layout.xaxis?.type !== "date" ? false : "zoom",
    ...layout,
    legend: { orientation: "h", traceorder: "normal", x: 0, y: 0, yref: "container", yanchor: "bottom", ...layout.legend },
    xaxis: { ...axis, showgrid: false, hoverformat: "%Y-%m-%d %H:%M", spikethickness: 1, spikecolor: "var(--muted)", ...layout.xaxis },
    yaxis: { ...axis, fixedrange: true, ticklabelstandoff: 6, ...layout.yaxis },
  };
}

// Dragging across a chart puts that range into the address: all figures follow, and the page says what got worse.
function showRange(change) {
  const edges = [change["xaxis.range[0]"], change["xaxis.range[1]"]];
  if (!edges.every((edge) => typeof edge === "string")) return;
  const [from, to] = edges.map((edge) => edge.slice(0, 19).replace(" ", "T"));
  if (from === to) return;
  const url = new URL(location.href);
  for (const name of ["window", "incident"]) url.searchParams.delete(name);
  url.searchParams.set("from", from);
  url.searchParams.set("to", to);
  location.assign(url);
}

for (const element of document.querySelectorAll(".chart")) {
  const chart = JSON.parse(element.firstElementChild.textContent);
  const draw = () => {
    const { data, layout } = withColours(JSON.stringify({ data: chart.data, layout: frame(chart.layout) }));
    return Plotly.react(element, data, layout, { displayModeBar: false, responsive: true, showTips: false, doubleClick: false, showAxisDragHandles: false });
  };
  draw().then(() => element.on("plotly_relayout", showRange));
  dark.addEventListener("change", draw);
}

for (const button of document.querySelectorAll("[data-copy]")) {
  button.addEventListener("click", async () => {
    const source = document.getElementById(button.dataset.copy);
    getSelection().selectAllChildren(source);
    try {
      await navigator.clipboard.writeText(source.textContent);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Selected"; // there is no clipboard on plain HTTP beyond loopback
    }
  });
}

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
      // Not "api/status" itself: fetch refuses an address that is relative to one with a password in it.
      const status = await (await fetch(new URL("api/status", location.origin + location.pathname))).json();
      if (status.apps?.length || status.dropped.length !== Number(waiting.dataset.waiting)) location.reload();
    } catch {
      // The server may be restarting.
    }
    setTimeout(poll, POLL_MS);
  };
  setTimeout(poll, POLL_MS);
}
