// The state that the plots, tiles and tables share, and the controls that change it.

const SPAN_DECIMALS = 6;
const wholeSpan = { from: frames.seconds[0], to: frames.seconds[frames.rowCount] };
// `span` is null for the whole run.
const view = { span: null, cursorRow: 0 };
const getVisibleSpan = () => view.span ?? wholeSpan;

// The bounds are rounded down to what the inputs show, so --from and --to select the same frames.
function setSpan(from, to) {
  const roundDown = (seconds) => Math.floor(seconds * 10 ** SPAN_DECIMALS + 1e-4) / 10 ** SPAN_DECIMALS;
  const span = { from: roundDown(Math.max(from, wholeSpan.from)), to: to < wholeSpan.to ? roundDown(to) : roundDown(wholeSpan.to + 0.1 ** SPAN_DECIMALS) };
  if (from <= wholeSpan.from && to >= wholeSpan.to) view.span = null;
  else if (span.from < span.to) view.span = span;
  renderSpan();
}

const resetSpan = () => setSpan(-Infinity, Infinity);

// Shifts the span where needed to keep its length inside the run.
function centreSpan(centre, length) {
  const from = Math.max(Math.min(centre - length / 2, wholeSpan.to - length), wholeSpan.from);
  setSpan(from, from + length + 1e-9);
}

// Zooms about the cursor if it is visible.
function scaleSpan(factor) {
  const { from, to } = getVisibleSpan();
  const cursor = frames.seconds[view.cursorRow];
  centreSpan(cursor >= from && cursor < to ? cursor : (from + to) / 2, (to - from) * factor);
}

function panSpan(direction) {
  const { from, to } = getVisibleSpan();
  centreSpan((from + to) / 2 + direction * (to - from) / 2, to - from);
}

function moveCursor(row) {
  view.cursorRow = row;
  timePlots.forEach((plot) => plot.updateCursor());
}

// Moves the cursor, and pans if it would leave the span.
function revealRow(row) {
  const { from, to } = getVisibleSpan();
  if (frames.seconds[row + 1] <= from || frames.seconds[row] >= to) centreSpan(frames.seconds[row], to - from);
  moveCursor(row);
}

const spanInputs = ["from", "to"].map((id) => element("input", {
  id, type: "number", step: "any", inputMode: "decimal",
  onchange: () => setSpan(spanInputs[0].valueAsNumber || -Infinity, spanInputs[1].valueAsNumber || Infinity),
}));

function createToolbar() {
  const createButton = (text, label, onclick) => element("button", { title: label, ariaLabel: label, onclick }, text);
  return element("nav", { className: "toolbar", ariaLabel: "Span" },
    element("div", {}, spanInputs.map((input) => element("label", {}, `--${input.id} `, input))),
    element("div", {},
      createButton("+", "Zoom in", () => scaleSpan(0.5)), createButton("−", "Zoom out", () => scaleSpan(2)),
      createButton("←", "Earlier", () => panSpan(-1)), createButton("→", "Later", () => panSpan(1)),
      createButton("Whole run", "Whole run", resetSpan)));
}

// Lists the runs of rows with equal non-zero `keys`.
function findBands(keys, getName) {
  const bands = [];
  for (let first = 0, end = 1; first < keys.length; first = end++) {
    while (end < keys.length && keys[end] == keys[first]) end++;
    if (keys[first]) bands.push({ name: getName(keys[first]), from: frames.seconds[first], to: Math.min(getRowEndSeconds(end - 1), frames.seconds[end]) });
  }
  return bands;
}

const getPeriodSeconds = (period) => (period.begin_ms - data.origin_ms) / 1000;
const getPeriodBand = (period) => ({ name: period.name, from: getPeriodSeconds(period), to: getPeriodSeconds(period) + period.ms / 1000 });

// Puts overlapping bands on separate tracks, of which there are at most MAX_TRACK_COUNT.
function createBandTracks(title, bands) {
  const MAX_TRACK_COUNT = 4;
  const tracks = [];
  for (const band of bands.sort((a, b) => a.from - b.from || b.to - a.to)) {
    const track = tracks.find(({ bands: previous }) => previous.at(-1).to <= band.from + 1e-6);
    if (track) track.bands.push(band);
    else tracks.push({ title: tracks.length ? "" : title, bands: [band] });
  }
  return tracks.slice(0, MAX_TRACK_COUNT);
}

const bandTracks = [
  ...createBandTracks("segments", summary.segments.length > 1 ? findBands(frames.segment, (number) => `${number}. ${data.labels.segments[number - 1]}`) : []),
  ...createBandTracks("tags", findBands(frames.tag, (tag) => nodes[tag].name)),
  ...createBandTracks("ranges", summary.ranges.map(getPeriodBand)),
  ...createBandTracks("checkpoints", summary.checkpoints.map(getPeriodBand)),
];
