// The section that shows one frame: its cause, notes, timeline, costs and neighbours.

const NEIGHBOUR_COUNT = 30;
const FRAME_COST_COUNT = 6;
const DOUBLE_CLICK_MS = 400;
const frameSection = element("section", { id: "frame", tabIndex: -1 });
let frameScrollTimer = 0;

function createNeighbourBars(row) {
  const rows = { first: Math.max(row - NEIGHBOUR_COUNT, 0), end: Math.min(row + NEIGHBOUR_COUNT + 1, frames.rowCount) };
  const values = [...frames.columns.frame.max.subarray(rows.first, rows.end)];
  const bars = values.map((ns, i) => element("div", {
    title: `${formatRowFrames(rows.first + i)}: ${formatMs(ns / NS_PER_MS)} ms`, onclick: () => openFrame(rows.first + i),
  }, element("i", { style: `height: ${ns / Math.max(...values) * 100}%; --colour: var(--${rows.first + i == row ? "hitch" : "muted"})` })));
  const createStepButton = (id, text, target) => element("button", {
    id, disabled: target < 0 || target >= frames.rowCount,
    onclick: () => { revealRow(target); renderFrame(target); document.getElementById(id).focus({ preventScroll: true }); },
  }, text);
  return [element("h3", {}, `Neighbours: ${formatFrameRange(rows)}`), element("div", { className: "bars neighbours" }, bars),
    element("div", { className: "actions" }, createStepButton("previous-frame", "Previous frame", row - 1), createStepButton("next-frame", "Next frame", row + 1),
      element("button", {
        id: "zoom-to-frame",
        onclick: () => { setSpan(frames.seconds[rows.first], frames.seconds[rows.end]); timePlots[0].container.focus(); },
      }, "Zoom to these"))];
}

// Threads are left out, since their times are averages over several frames.
function createFrameCosts(row) {
  const group = { cpu: {}, gpu: {} };
  const coveredRows = addLists(group, { first: row, end: row + 1 });
  if (coveredRows.end - coveredRows.first > 1) return null;
  const costs = data.lists.filter((list) => list.has_nodes && list.is_time && !["threads", "queues"].includes(list.key))
    .flatMap((list) => getListOwner(group, list)[list.key].filter((entry) => entry.calls).map((entry) => ({ ...entry, list })))
    .sort((a, b) => b.own_ms - a.own_ms).slice(0, FRAME_COST_COUNT);
  const getMedian = ({ list, path, thread }) => getListOwner(summary, list)[list.key]
    .find((entry) => entry.path == path && (entry.thread ?? entry.kind) == thread)?.ms?.p50;
  return costs.length && createTable(costs, {
    "costliest, by own time": ({ path, node }) => [path, element("span", { className: "muted" }, ` (${node.kind})`)],
    "ms": (cost) => (isUpperBound(cost) ? "≤ " : "") + formatMs(cost.total_ms),
    "own ms": (cost) => formatMs(cost.own_ms), "median ms": (cost) => formatMs(getMedian(cost)),
  });
}

function renderFrame(row) {
  const isSingle = frames.columns.frame.count[row] == 1;
  const frame = frames.index[row];
  const frameMs = frames.columns.frame.max[row] / NS_PER_MS;
  const isInRow = (record) => record.frame >= frame && record.frame < frames.index[row + 1];
  const hitch = isSingle ? data.hitches.find(isInRow) : null;
  const notes = data.notes.filter(isInRow).map((note) => note.text);
  const timeline = isSingle && createTimeline(frame, frames.seconds[row], frameMs, hitch?.spans);
  setChildren(frameSection,
    element("h2", {}, `${formatRowFrames(row)}: ${isSingle ? "" : "at most "}${formatMs(frameMs)} ms`),
    createNote(joinDetails([`at ${frames.seconds[row].toFixed(3)} s`, frames.tag[row] && `tag ${nodes[frames.tag[row]].name}`,
                            hitch?.median_ms && `usually ${formatMs(hitch.median_ms)} ms`,
                            isSingle && frames.columns.frame.flagged[row] && "dropped by the display"])),
    hitch && !isImported && element("p", { className: "cause" }, hitch.label),
    hitch?.scheduler && createNote(`Frame thread: ${hitch.scheduler}.`),
    hitch?.stacks?.map(({ thread, functions }) => element("p", { className: "stack" },
      element("span", { className: "muted" }, thread ? `Stack of ${thread}: ` : "Stack: "), functions.join(" < "))),
    (notes.length ? notes : [hitch?.note]).filter(Boolean).map((text) => element("p", { className: "note" }, text)),
    timeline || (!isImported && createNote("No timeline is stored for this frame.")),
    isSingle && createFrameCosts(row), createNeighbourBars(row));
}

function cancelFrameScroll() {
  clearTimeout(frameScrollTimer);
  frameScrollTimer = 0;
}

// After a mouse click in a plot, `delaysScroll` lets the second click of a double-click hit the plot too.
function openFrame(row, { delaysScroll = false } = {}) {
  const scrollToFrame = () => {
    cancelFrameScroll();
    frameSection.scrollIntoView({ block: "nearest" });
  };
  revealRow(row);
  renderFrame(row);
  cancelFrameScroll();
  if (delaysScroll) {
    frameScrollTimer = setTimeout(scrollToFrame, DOUBLE_CLICK_MS);
  } else {
    frameSection.focus({ preventScroll: true });
    scrollToFrame();
  }
}

for (const type of ["pointerdown", "dblclick", "wheel", "keydown"]) addEventListener(type, cancelFrameScroll, { passive: true });

const createFrameLink = (frame, text = `frame ${frame}`) => createLink(text, () => openFrame(findRowOfFrame(frame)));
