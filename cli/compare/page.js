const data = JSON.parse(document.getElementById("data").textContent);
const main = document.querySelector("main");
const plots = [];

/* Strings become text nodes, so names from a capture are never parsed as HTML. */
function createElement(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

function createTable(rows) {
  const createRow = ({ outcome, cells }, index) =>
    createElement("tr", outcome, ...cells.map((cell) => createElement(index ? "td" : "th", "", cell)));
  return createElement("div", "table", createElement("table", "", ...rows.map(createRow)));
}

function appendBlock({ tag, text, rows }) {
  if (rows) return main.append(createTable(rows));
  if (tag !== "li") return main.append(createElement(tag, "", text));
  if (main.lastElementChild.tagName !== "UL") main.append(createElement("ul"));
  main.lastElementChild.append(createElement("li", "", text));
}

/* Returns a function, which uPlot calls on each draw, so a redraw follows the theme. */
function createColorGetter(name) {
  return () => getComputedStyle(main).getPropertyValue(`--${name}`).trim();
}

/* The index of the series' frame that is in progress at `seconds`; `index` is the nearest x. */
function findFrameIndex(plot, seriesIndex, index, seconds) {
  const values = plot.data[seriesIndex];
  if (index > 0 && plot.data[0][index] > seconds) index--;
  if (index == null || index > values.findLastIndex((value) => value != null)) return index;
  while (index > 0 && values[index] == null) index--;
  return index;
}

/* `pointsKey` names the list of [x, milliseconds] in each run. */
function appendPlot(title, description, pointsKey, xLabel, isStepped) {
  const runs = data.runs.filter((run) => run[pointsKey].length > 0);
  if (runs.length === 0) return;
  const columns = runs.map((run) => [0, 1].map((i) => run[pointsKey].map((point) => point[i])));
  const sorted = columns.flatMap(([, values]) => values).sort((a, b) => a - b);
  const isLogarithmic = sorted[0] > 0 && sorted.at(-1) > 5 * sorted[sorted.length >> 1];
  const axis = {
    stroke: createColorGetter("muted"),
    grid: { stroke: createColorGetter("grid"), width: 1 },
    ticks: { show: false },
  };
  const container = createElement("div");
  main.append(createElement("h2", "", title), createElement("p", "", description), container);
  const options = {
    width: container.clientWidth,
    height: 280,
    scales: { x: { time: false }, y: { distr: isLogarithmic ? 3 : 1 } },
    axes: [
      { ...axis, label: xLabel, size: 28 },
      { ...axis, label: isLogarithmic ? "ms (log scale)" : "ms" },
    ],
    cursor: isStepped ? { dataIdx: findFrameIndex } : {},
    series: [
      { label: xLabel },
      ...runs.map((run) => ({
        label: `${run.side}: ${run.file}`,
        stroke: createColorGetter(`side-${run.side}`),
        spanGaps: true,
        paths: isStepped ? uPlot.paths.stepped({ align: 1 }) : uPlot.paths.linear(),
        points: { show: false },
        value: (_, ms) => (ms == null ? "-" : `${ms.toFixed(3)} ms`),
      })),
    ],
  };
  plots.push(new uPlot(options, uPlot.join(columns), container));
}

function appendPlots() {
  const framesPerPoint = Math.max(...data.runs.map((run) => run.frames_per_point));
  appendPlot(
    "Frame time",
    "Loading is included, and seconds are those of --from and --to. Drag to zoom; double-click to reset." +
      (framesPerPoint > 1 ? ` A point is the slowest of up to ${framesPerPoint} frames.` : ""),
    "points",
    "seconds",
    true,
  );
  appendPlot(
    "Frame time percentiles",
    "The compared frames of the main segment, with stutter.",
    "percentiles",
    "percentile",
    false,
  );
}

/* The plots follow the conclusion and the gate, and precede the list of runs. */
const runsIndex = data.blocks.findIndex(({ tag, text }) => tag === "h2" && text === "Runs");
data.blocks.slice(0, runsIndex).forEach(appendBlock);
if (data.gate) main.querySelector("h2").className = data.gate;
appendPlots();
data.blocks.slice(runsIndex).forEach(appendBlock);

new ResizeObserver(() => {
  for (const plot of plots) plot.setSize({ width: plot.root.parentNode.clientWidth, height: plot.height });
}).observe(document.body);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
  for (const plot of plots) plot.redraw(false);
});
