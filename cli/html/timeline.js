// Boxes on tracks: the timeline of a frame, and the flame graph of the stack samples.

const FIRST_GPU_TRACK = 0x8000;
const BOX_ROW_PIXELS = 22;

// `box` is {name, label, description, style, row}. Pointing at it or focusing it describes it in `readout`.
function createBox({ name, label, description, style, row }, readout, onclick) {
  const describe = () => (readout.textContent = description);
  return element("button", {
    className: "box", tabIndex: -1, title: description, onpointerenter: describe, onfocus: describe, onclick: onclick ?? describe,
    style: `${style}; top: ${row * BOX_ROW_PIXELS}px; --colour: var(--${getNameColour(name)})`,
  }, label);
}

// The boxes are one tab stop, and the arrow keys move between them.
function createBoxGroup(boxes, rowCount, ...background) {
  if (boxes.length) boxes[0].tabIndex = 0;
  const onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    boxes[boxes.indexOf(event.target) + step]?.focus();
  };
  return element("div", { className: "boxes", style: `height: ${rowCount * BOX_ROW_PIXELS}px`, onkeydown }, background, boxes);
}

// A payload is a call stack, innermost first, or another node that describes the call.
function describePayload(id) {
  const names = [];
  for (let node = nodes[id]; node.id && node.kind == nodes[id].kind; node = node.parent) names.push(node.name);
  return names.join(" < ");
}

function createTimelineTrack(title, spans, getPositionStyle, frameStyle, readout) {
  const rowEnds = [];
  const boxes = spans.sort((a, b) => a.begin - b.begin || b.length - a.length).map(({ name, detail, begin, length }) => {
    let row = rowEnds.findIndex((end) => end <= begin + 1e-5);
    if (row < 0) row = rowEnds.length;
    rowEnds[row] = begin + length;
    const label = `${name} ${formatMs(length)} ms${detail ? `: ${detail}` : ""}`;
    return createBox({ name, label, description: `${label}, from ${formatMs(begin)} ms`, style: getPositionStyle(begin, length), row }, readout);
  });
  return element("div", { className: "timeline-track" }, element("span", { className: "muted" }, title),
    createBoxGroup(boxes, rowEnds.length, element("div", { className: "window", style: frameStyle })));
}

function createTimeAxis(from, to, getPositionStyle) {
  const maxTickCount = clamp(Math.floor(main.clientWidth / 90), 3, 10);
  const decade = 10 ** Math.floor(Math.log10((to - from) / maxTickCount));
  const step = [1, 2, 5, 10].map((factor) => factor * decade).find((size) => (to - from) / size <= maxTickCount);
  const ticks = [];
  for (let i = Math.ceil(from / step); i * step < to; i++)
    ticks.push(element("div", { className: "tick", style: getPositionStyle(i * step, step) }, `${+(i * step).toFixed(6)} ms`));
  return element("div", { className: "timeline-track" }, element("span"), element("div", { className: "boxes" }, ticks));
}

// The timelines that cover the frame. A span is stored with the frame in which it ended, which may be the next.
function findTimelines(frame) {
  const timelines = data.timelines.filter(({ first_frame: first, frame_count: count }) => frame >= first - 1 && frame < first + count);
  return timelines.some(({ first_frame: first }) => frame >= first) ? timelines : [];
}

function getRecordedSpans(timeline, originSeconds) {
  return timeline.spans.map(([track, node, payload, beginNs, lengthNs]) => ({
    track, title: track >= FIRST_GPU_TRACK ? `GPU ${timeline.tracks[track]}` : timeline.tracks[track] || `thread ${track}`,
    name: nodes[node].name, detail: payload && describePayload(payload),
    begin: (timeline.begin_ns + beginNs) / NS_PER_MS - originSeconds * 1000, length: lengthNs / NS_PER_MS,
  }));
}

// A hitch's driver calls and thread states. They join the thread's recorded track if it has one, or else come first.
function getCauseSpans(causeSpans, recordedSpans) {
  const MAX_THREAD_INDEX = 255;
  return causeSpans.map(({ thread_index: index, thread, name, text, begin, length }) => ({
    track: recordedSpans.find(({ title }) => title == thread)?.track ?? index - MAX_THREAD_INDEX - 1,
    title: thread || (index ? "other thread" : "frame thread"),
    name, detail: text, begin, length,
  }));
}

// Returns null if no span overlaps the frame. Times are milliseconds from its start.
function createTimeline(frame, beginSeconds, frameMs, causeSpans = []) {
  const margin = Math.max(frameMs / 20, Math.min(summary.frame_ms.p50, frameMs / 2));
  const timelines = findTimelines(frame);
  const recordedSpans = timelines.flatMap((timeline) => getRecordedSpans(timeline, beginSeconds));
  const spans = [...recordedSpans, ...getCauseSpans(causeSpans, recordedSpans)]
    .filter(({ begin, length }) => begin + length > -margin && begin < frameMs + margin);
  if (!spans.length) return null;

  const [from, to] = [-margin, frameMs + margin];
  const toPercent = (ms) => (clamp(ms, from, to) - from) / (to - from) * 100;
  const getPositionStyle = (begin, length) => `left: ${toPercent(begin)}%; width: ${toPercent(begin + length) - toPercent(begin)}%`;
  const readout = element("p", { className: "readout muted", ariaLive: "polite" });
  const tracks = [...Map.groupBy(spans, (span) => span.track)].sort(([a], [b]) => a - b).map(([, members]) => createTimelineTrack(
    members[0].title, members, getPositionStyle, getPositionStyle(0, frameMs), readout));
  return element("div", { className: "timeline" }, tracks, createTimeAxis(from, to, getPositionStyle), readout,
    timelines.some((timeline) => timeline.truncated) && createNote("Some short spans are left out."),
    data.timeline_approximate && createNote("The GPU's clock was not calibrated, so its tracks may be shifted."));
}

// A call is {name, weight, callees}; `weight` includes the callees'. Activating a box zooms to it.
function createFlameGraph(root, formatWeight) {
  const MIN_SHARE = 0.002;
  const container = element("div", { className: "flame" });
  const readout = element("p", { className: "readout muted", ariaLive: "polite" });
  const render = (path) => {
    const zoomed = path.at(-1);
    const boxes = [];
    let rowCount = 0;
    const addBox = (callPath, left, width) => {
      const { name, weight } = callPath.at(-1);
      rowCount = Math.max(rowCount, callPath.length);
      boxes.push(createBox({
        name, label: name, description: `${name}: ${formatWeight(weight)}, ${formatPercent(weight / root.weight)}`,
        style: `left: ${left * 100}%; width: ${width * 100}%`, row: callPath.length - 1,
      }, readout, () => render(callPath).focus({ preventScroll: true })));
    };
    const addCallees = (callPath, left) => {
      for (const callee of callPath.at(-1).callees.toSorted((a, b) => b.weight - a.weight)) {
        const width = callee.weight / zoomed.weight;
        if (width < MIN_SHARE) break;
        addBox([...callPath, callee], left, width);
        addCallees([...callPath, callee], left);
        left += width;
      }
    };
    path.forEach((_, depth) => addBox(path.slice(0, depth + 1), 0, 1));
    addCallees(path, 0);
    setChildren(container, createBoxGroup(boxes, rowCount));
    return boxes[path.length - 1];
  };
  render([root]);
  return [container, readout];
}
