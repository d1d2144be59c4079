// The tables that frames.c writes. A row of either is one frame, or several in a long run. A row of
// samples is a whole number of rows of frames.

// Expands a column that has a cell at each change into a value for each row.
function expandChanges(column, rowCount) {
  const values = new Uint16Array(rowCount);
  column.row.forEach((row, i) => values.fill(column.total[i], row, column.row[i + 1]));
  return values;
}

// `seconds`, `index` and `position` describe each row's first frame, and have one more entry for the end.
function loadFrames({ columns: encoded, first_frame: firstFrame, first_begin_ns: firstBeginNs }) {
  const columns = Object.fromEntries(Object.entries(encoded).map(([key, column]) => [key, decodeColumn(column)]));
  const rowCount = columns.frame.length;
  const accumulate = (initial, lengths, gaps = decodeColumn()) => {
    const sums = new Float64Array(rowCount + 1);
    gaps.row.forEach((row, i) => (sums[row + 1] = gaps.total[i]));
    sums[0] = initial;
    lengths.forEach((length, row) => (sums[row + 1] += sums[row] + length));
    return sums;
  };
  const position = accumulate(0, columns.frame.count);
  return {
    columns, rowCount, position,
    allRows: { first: 0, end: rowCount },
    isMerged: position[rowCount] > rowCount,
    seconds: accumulate(firstBeginNs, columns.frame.total, columns.time_gap).map((ns) => ns / 1e9),
    index: accumulate(firstFrame, columns.frame.count, columns.index_gap),
    segment: expandChanges(columns.segment, rowCount),
    segmentIds: [...new Set(columns.segment.total)].filter(Boolean),
    tag: expandChanges(columns.tag, rowCount),
  };
}

// `frameRow` has each row's first row of frames, and one more entry for the end.
function loadSamples({ row_positions: positions }) {
  const frameRow = positions.length ? Uint32Array.from([...positions, Infinity], (position) => Math.min(findLowerBound(frames.position, position), frames.rowCount))
                                    : new Uint32Array(frames.rowCount + 1).map((_, row) => row);
  const maxRowFrames = positions.reduce((max, position, row) => Math.max(max, frames.position[frameRow[row + 1]] - position), 1);
  return { frameRow, rowCount: frameRow.length - 1, maxRowFrames, isMerged: maxRowFrames > 1 };
}

// Indexed by node ID. A parent precedes its children; entry 0 is the root.
function loadNodes() {
  const loaded = [];
  for (const [id, [parentId, kind, name]] of data.nodes.entries()) {
    const fields = { ...data.node_kinds[kind], name };
    const parent = id ? loaded[parentId] : null;
    const isNested = parent?.kind == fields.kind;
    loaded.push({
      ...fields, id, parent, children: [], column: decodeColumn(data.samples.columns[id]),
      path: parent?.id && !["thread", "plugin_kind"].includes(parent.kind) ? `${parent.path}/${name}` : name,
      depth: isNested ? parent.depth + 1 : 0, label: isNested ? parent.label : parent?.name,
    });
    parent?.children.push(loaded[id]);
  }
  return loaded;
}

const frames = loadFrames(data.frames);
const samples = loadSamples(data.samples);
const nodes = loadNodes();
// These hold the time of each frame in which threads were measured.
const threadCoverageNodes = nodes.filter(({ kind, name }) => kind == "thread_state" && name == "frame");

// The index of the last of the ascending `values` that is not above `target`, below `count`.
function findContainingIndex(values, target, count) {
  const index = findLowerBound(values, target);
  return clamp(values[index] == target ? index : index - 1, 0, count - 1);
}

// The position of a gap inside a row of several frames is unknown, so such a row lasts until the next.
function getRowEndSeconds(row) {
  const { count, total } = frames.columns.frame;
  return count[row] == 1 ? frames.seconds[row] + total[row] / 1e9 : frames.seconds[row + 1];
}

const findRowAt = (seconds) => findContainingIndex(frames.seconds, seconds, frames.rowCount);
const findRowOfFrame = (frame) => findContainingIndex(frames.index, frame, frames.rowCount);
const getCpuColumn = (segment) => (data.frames.present_is_idle[segment - 1] ? frames.columns.work : frames.columns.work_and_present);

// The rows of samples that overlap these rows of frames, and the reverse.
function toSampleRows({ first, end, includes }) {
  return {
    first: findContainingIndex(samples.frameRow, first, samples.rowCount), end: findLowerBound(samples.frameRow, end),
    includes: includes && ((row) => includes(samples.frameRow[row])), includesFrameRow: includes,
  };
}

function toFrameRows({ first, end, includesFrameRow }) {
  return { first: samples.frameRow[first], end: samples.frameRow[end], includes: includesFrameRow };
}

// The count and nanoseconds of the frames in `rows` that are not in the column `excluded`.
function sumFramesExcept(excluded, rows) {
  const [all, missing] = [frames.columns.frame, excluded].map((column) => sumColumn(column, rows));
  return { count: all.count - missing.count, total: all.total - missing.total };
}

// The frames in which nodes were measured.
function getCoverage(rows, isGpu) {
  return sumFramesExcept(isGpu ? frames.columns.without_gpu_samples : frames.columns.without_samples, rows);
}

function findSlowestRow(rows) {
  const { frame } = frames.columns;
  let slowest = null;
  forEachCell(frame, rows, (row) => { if (slowest == null || frame.max[row] > frame.max[slowest]) slowest = row; });
  return slowest;
}

function formatFrameRange({ first, end }) {
  if (frames.position[end] - frames.position[first] == 1) return `frame ${frames.index[first]}`;
  return `frames ${frames.index[first]} to ${frames.index[end - 1] + frames.columns.frame.count[end - 1] - 1}`;
}

const formatRowFrames = (row) => formatFrameRange({ first: row, end: row + 1 });
