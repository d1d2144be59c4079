// The charts. Those over time share the page's span and cursor.

const MAX_NAMED_LINES = 9;
const HOVER_RADIUS_PIXELS = 4;
const DRAG_THRESHOLD_PIXELS = 6;
const timePlots = [];
const charts = new Set();

matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => charts.forEach((chart) => chart.redraw()));

// uPlot calls a colour function on each draw, so a redraw follows the theme.
const createColourGetter = (name) => () => getThemeColour(name);

function createAxis(options) {
  const line = { stroke: createColourGetter("line"), width: 1 };
  return { stroke: createColourGetter("muted"), grid: line, ticks: line, font: "12px system-ui", ...options };
}

const createTickFormatter = (unit) => (plot, ticks) => ticks.map((tick) => tick == null ? null : `${+tick.toFixed(6)} ${unit}`);

// `container` must be in the document.
function createChart(container, options, columns) {
  const chart = new uPlot({ width: container.clientWidth, cursor: { show: false }, legend: { show: false }, ...options }, columns, container);
  const observer = new ResizeObserver(() => {
    if (container.clientWidth != chart.width) chart.setSize({ width: container.clientWidth, height: options.height });
  });
  observer.observe(container);
  charts.add(chart);
  (chart.hooks.destroy ??= []).push(() => { observer.disconnect(); charts.delete(chart); });
  return chart;
}

// The row in progress at `seconds`. Where rows are too narrow to point at, the slowest one nearby.
function findPointedRow(seconds, secondsPerPixel) {
  const radius = HOVER_RADIUS_PIXELS * secondsPerPixel;
  const row = findRowAt(seconds);
  if (frames.seconds[row + 1] - frames.seconds[row] >= radius) return row;
  return findSlowestRow({ first: findRowAt(seconds - radius), end: findRowAt(seconds + radius) + 1 });
}

// Splits the visible rows into points of at most a pixel, or one row. A point's values hold until the
// next point. One without `rows` begins a gap, where frames were lost or not selected.
function listVisiblePoints(pixelCount) {
  const { from, to } = getVisibleSpan();
  const secondsPerPixel = (to - from) / pixelCount;
  const lastRow = findRowAt(to);
  const points = [];
  for (let first = findRowAt(from), end = first + 1; first <= lastRow; first = end++) {
    while (end <= lastRow && frames.seconds[end + 1] - frames.seconds[first] <= secondsPerPixel) end++;
    const rows = { first, end };
    const endSeconds = getRowEndSeconds(end - 1);
    const isBeforeGap = frames.seconds[end] - endSeconds > secondsPerPixel;
    points.push({ seconds: frames.seconds[first], rows });
    if (isBeforeGap || end > lastRow) points.push({ seconds: endSeconds, rows });
    if (isBeforeGap) points.push({ seconds: endSeconds + secondsPerPixel / 2 });
  }
  return points;
}

function addPointerHandlers({ over }) {
  const selection = over.appendChild(element("div", { className: "selection", hidden: true }));
  const getOffset = (event) => clamp(event.clientX - over.getBoundingClientRect().left, 0, over.clientWidth);
  const getSecondsPerPixel = () => (getVisibleSpan().to - getVisibleSpan().from) / over.clientWidth;
  const toSeconds = (offset) => getVisibleSpan().from + offset * getSecondsPerPixel();
  const getPointedRow = (event) => findPointedRow(toSeconds(getOffset(event)), getSecondsPerPixel());
  let dragStart = null;
  const endDrag = () => { dragStart = null; selection.hidden = true; };
  over.onpointerdown = (event) => {
    if (event.button != 0 || !event.isPrimary) return;
    dragStart = getOffset(event);
    over.setPointerCapture(event.pointerId);
  };
  over.onpointermove = (event) => {
    moveCursor(getPointedRow(event));
    if (dragStart == null) return;
    selection.hidden = false;
    selection.style.left = `${Math.min(dragStart, getOffset(event))}px`;
    selection.style.width = `${Math.abs(getOffset(event) - dragStart)}px`;
  };
  over.onpointerup = (event) => {
    if (dragStart == null) return;
    const [left, right] = [dragStart, getOffset(event)].sort((a, b) => a - b);
    endDrag();
    if (right - left >= DRAG_THRESHOLD_PIXELS) setSpan(toSeconds(left), toSeconds(right));
    else openFrame(getPointedRow(event), { delaysScroll: event.pointerType == "mouse" });
  };
  over.onpointercancel = endDrag;
  over.ondblclick = resetSpan;
}

function handlePlotKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const step = (direction) => event.shiftKey ? panSpan(direction) : revealRow(clamp(view.cursorRow + direction, 0, frames.rowCount - 1));
  const action = {
    ArrowLeft: () => step(-1), ArrowRight: () => step(1), "+": () => scaleSpan(0.5), "=": () => scaleSpan(0.5),
    "-": () => scaleSpan(2), Escape: resetSpan, Enter: () => openFrame(view.cursorRow),
  }[event.key];
  if (!action) return;
  event.preventDefault();
  action();
}

// A height above which a few points would flatten all the others.
function getSpikeLimit({ data: [times, ...columns] }) {
  const peaks = Float64Array.from(times, (_, i) => Math.max(0, ...columns.map((values) => values[i] ?? 0))).sort();
  return 3 * peaks[Math.floor(peaks.length * 0.95)] || Infinity;
}

// A line is {label, colour, getValue}, where getValue returns milliseconds for a range of rows, or null.
function createTimePlot(section, { lines, height, isStacked, isLogarithmic, clipsSpikes, draw = [] }) {
  const container = element("div", {
    className: "plot", tabIndex: 0, role: "application", onkeydown: handlePlotKey,
    ariaLabel: `${section.querySelector("h2").textContent}. Arrow keys select a frame, Enter opens it, plus and minus zoom.`,
  });
  const readout = element("p", { className: "readout muted" });
  const legend = lines.map((line) => element("button", {
    ariaPressed: "true",
    onclick: ({ currentTarget }) => { line.isHidden = !line.isHidden; currentTarget.ariaPressed = !line.isHidden; update(); },
  }, element("i", { style: `background: var(--${line.colour})` }), element("span", {}, line.label), element("b")));
  section.append(container, readout, element("div", { className: "legend" }, legend));

  // The first line is painted last: it is the most important, or the bottom of the stack.
  const series = lines.toReversed().map(({ colour }) => ({
    stroke: createColourGetter(colour), fill: isStacked ? createColourGetter(colour) : undefined,
    width: isStacked ? 0 : 1.25, paths: uPlot.paths.stepped({ align: 1 }), points: { show: false },
  }));
  const getLogRange = (plot, min, max) => max > 0 ? [10 ** Math.floor(Math.log10(Math.max(min * 0.9, max / 1e4))), max * 1.6] : [1, 10];
  const chart = createChart(container, {
    height, series: [{}, ...series], hooks: { draw: [...draw, () => drawCursor()] },
    scales: {
      x: { time: false, range: () => [getVisibleSpan().from, getVisibleSpan().to] },
      y: isLogarithmic ? { distr: 3, range: getLogRange } : { range: (plot, min, max) => [0, Math.min(max, clipsSpikes ? getSpikeLimit(plot) : max) * 1.12 || 1] },
    },
    axes: [createAxis({ values: createTickFormatter("s"), space: 80, size: 32 }),
           createAxis({ values: createTickFormatter("ms"), size: 66, ...isLogarithmic && { grid: { show: false }, ticks: { show: false } } })],
  }, [[], ...lines.map(() => [])]);
  const cursor = chart.over.appendChild(element("div", { className: "cursor" }));
  addPointerHandlers(chart);

  function update() {
    const points = listVisiblePoints(Math.max(container.clientWidth, 500));
    const stackHeights = new Float64Array(points.length);
    const columns = lines.map((line) => points.map(({ rows }, i) => {
      const value = line.isHidden || !rows ? null : line.getValue(rows);
      return isStacked && value != null ? (stackHeights[i] += value) : value;
    }));
    chart.setData([points.map((point) => point.seconds), ...columns.reverse()]);
  }

  function drawCursor() {
    const { from, to } = getVisibleSpan();
    const [left, right] = [frames.seconds[view.cursorRow], getRowEndSeconds(view.cursorRow)].map((seconds) => clamp((seconds - from) / (to - from), 0, 1) * 100);
    Object.assign(cursor.style, { left: `${left}%`, width: `${right - left}%`, display: left < 100 && right > 0 ? "" : "none" });
  }

  function updateCursor() {
    const rows = { first: view.cursorRow, end: view.cursorRow + 1 };
    readout.textContent = `${formatRowFrames(rows.first)} at ${frames.seconds[rows.first].toFixed(3)} s`;
    lines.forEach((line, i) => (legend[i].lastChild.textContent = formatMs(line.getValue(rows))));
    drawCursor();
  }
  timePlots.push({ chart, container, readout, update, updateCursor });
}

// Draws labelled bands for tags and ranges, and lines for segments, checkpoints and notes.
function drawAnnotations(plot) {
  const { ctx, bbox } = plot;
  const scale = uPlot.pxRatio;
  const toX = (seconds) => plot.valToPos(seconds, "x", true);
  ctx.save();
  ctx.beginPath();
  ctx.rect(bbox.left, bbox.top, bbox.width, bbox.height);
  ctx.clip();
  ctx.fillStyle = getThemeColour("paced");
  for (const note of data.notes) ctx.fillRect(toX(note.seconds) - scale, bbox.top + bbox.height - 9 * scale, 2 * scale, 9 * scale);
  ctx.fillStyle = getThemeColour("hitch");
  for (const hitch of data.hitches) {
    ctx.beginPath();
    ctx.arc(toX(hitch.seconds + hitch.ms / 2000), plot.valToPos(hitch.ms, "y", true), 3.5 * scale, 0, 2 * Math.PI);
    ctx.fill();
  }
  ctx.restore();
  renderBands(bbox.left / scale, bbox.width / scale);
}

const bandContainer = element("div", { className: "bands" });

// Each band is a button that zooms to it. Bands that would share a pixel with the previous one are omitted.
function renderBands(left, width) {
  const { from, to } = getVisibleSpan();
  const toPixels = (seconds) => clamp((seconds - from) / (to - from), 0, 1) * width;
  const key = [from, to, left, width].join();
  if (bandContainer.dataset.key == key) return;
  bandContainer.dataset.key = key;
  bandContainer.replaceChildren(...bandTracks.map(({ title, bands }) => {
    let nextPixel = 0;
    const visible = bands.filter((band) => band.to >= from && band.from < to && toPixels(band.to) >= nextPixel && (nextPixel = toPixels(band.to) + 2));
    return element("div", { className: "band-track" }, element("span", { className: "muted" }, title), visible.map((band) => element("button", {
      className: "box", title: band.name, onclick: () => { setSpan(band.from, band.to); timePlots[0].container.focus(); },
      style: `left: ${left + toPixels(band.from)}px; width: ${toPixels(band.to) - toPixels(band.from)}px; --colour: var(--${getNameColour(band.name)})`,
    }, band.name)));
  }));
}

function renderFramePlot(section) {
  const createMeanGetter = (getColumn) => (rows) => {
    const { total, count } = sumColumn(getColumn(rows.first), rows);
    return count ? total / count / NS_PER_MS : null;
  };
  const { frame, gpu, display_interval: displayInterval } = frames.columns;
  const lines = [
    { label: "frame", colour: "frame", getValue: (rows) => sumColumn(frame, rows).max / NS_PER_MS },
    frames.isMerged && { label: "mean frame", colour: "muted", getValue: createMeanGetter(() => frame) },
    frames.segmentIds.some((id) => getCpuColumn(id).length) && { label: "CPU busy", colour: "cpu", getValue: createMeanGetter((row) => getCpuColumn(frames.segment[row])) },
    gpu.length && { label: "GPU busy", colour: "gpu", getValue: createMeanGetter(() => gpu) },
    displayInterval.length && { label: "display interval", colour: "paced", getValue: createMeanGetter(() => displayInterval) },
  ].filter(Boolean);
  const isLogarithmic = sumColumn(frame, frames.allRows).max / NS_PER_MS > 12 * summary.frame_ms.p50;
  section.append(createNote([
    "Drag to zoom. Click or tap a frame to open it.", isLogarithmic && "The scale is logarithmic.",
    data.hitches.length && "Red dots are hitches.", data.notes.length && "Green ticks are notes.",
  ].filter(Boolean).join(" ")), bandContainer);
  createTimePlot(section, { lines, height: 260, isLogarithmic, draw: [drawAnnotations] });
  timePlots[0].readout.ariaLive = "polite";
}

// Plots the costliest top-level nodes of one list, in milliseconds per frame.
function renderListPlot(listKey, title, isStacked) {
  const getTotal = (node) => sumColumn(node.column, { first: 0, end: Infinity }).total;
  const ranked = nodes.filter((node) => data.lists[node.list]?.key == listKey && !node.depth && node.column.length)
    .map((node) => ({ node, total: getTotal(node) })).sort((a, b) => b.total - a.total).map(({ node }) => node);
  if (!ranked.length) return;
  const namedCount = ranked.length > MAX_NAMED_LINES + 1 ? MAX_NAMED_LINES : ranked.length;
  const groups = ranked.slice(0, namedCount).map((node) => [node.name, [node]]);
  if (namedCount < ranked.length) groups.push([`${ranked.length - namedCount} more`, ranked.slice(namedCount)]);
  const lines = groups.map(([label, members], index) => {
    const totals = new Float64Array(samples.rowCount);
    for (const { column } of members) column.row.forEach((row, i) => (totals[row] += column.total[i]));
    const getValue = (frameRows) => {
      const rows = toSampleRows(frameRows);
      const frameCount = listKey == "threads" && threadCoverageNodes.length
        ? threadCoverageNodes.reduce((count, { column }) => count + sumColumn(column, rows).count, 0)
        : getCoverage(toFrameRows(rows), members[0].is_gpu).count;
      return frameCount ? totals.subarray(rows.first, rows.end).reduce((sum, ns) => sum + ns, 0) / frameCount / NS_PER_MS : null;
    };
    return { label, colour: `series-${index}`, getValue };
  });
  const section = createSection(title, createNote(`${isStacked ? "Stacked, in" : "In"} milliseconds per frame. Tall spikes are clipped; the legend has their values.` +
    (samples.isMerged ? ` A value is the mean of up to ${formatCount(samples.maxRowFrames)} frames.` : "")));
  section.id = `plot-${listKey}`;
  main.append(section);
  createTimePlot(section, { lines, height: 200, isStacked, clipsSpikes: true });
}

function createHistogram(title, colour, { bins, bin_width: width }) {
  const overflowIndex = bins.length - 1;
  const getBinLabel = (i) => i == overflowIndex ? `${formatMs(i * width)} ms and above` : `${formatMs(i * width)} to ${formatMs((i + 1) * width)} ms`;
  const maxHeight = Math.log1p(Math.max(...bins));
  const readout = element("p", { className: "readout muted" });
  const bars = bins.map((frameCount, i) => {
    const label = `${getBinLabel(i)}: ${formatQuantity(frameCount, "frame")}`;
    return element("div", { className: i == overflowIndex ? "overflow" : "", title: label, onpointerenter: () => (readout.textContent = label) },
      element("i", { style: `height: ${Math.log1p(frameCount) / maxHeight * 100}%; --colour: var(--${colour})` }));
  });
  const ticks = [0, 10, 20].map((i) => element("span", { style: `left: ${i / bins.length * 100}%` }, `${+(i * width).toPrecision(4)} ms`));
  return element("div", { className: "histogram" }, element("h3", {}, title),
    element("div", { className: "bars", role: "img", ariaLabel: bars.filter((_, i) => bins[i]).map((bar) => bar.title).join("; ") }, bars),
    element("div", { className: "ticks muted" }, ticks, element("span", { className: "overflow" }, `≥ ${+(overflowIndex * width).toPrecision(4)} ms: ${formatCount(bins[overflowIndex])}`)),
    readout);
}

function createHistogramSection(group) {
  const histograms = [["Frame time", "frame", group.frame_ms], ["CPU busy", "cpu", group.cpu.busy_ms], ["GPU busy", "gpu", group.gpu.busy_ms],
                      ["Display interval", "paced", group.display?.interval_ms], ["Display latency", "paced", group.display?.latency_ms]]
    .filter(([, , stats]) => stats?.bins).map((parts) => createHistogram(...parts));
  return histograms.length && createSection("Histograms",
    createNote("Counts are on a logarithmic scale, so that single slow frames show. The hatched bar is the overflow."),
    element("div", { className: "histograms" }, histograms));
}
