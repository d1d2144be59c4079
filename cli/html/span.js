// Summarises a span of the run in the form of `report --json --from --to`. The rules are those of
// analysis/group.c and analysis/entries.c, and tests/html compares the results.

const divideOrNull = (numerator, denominator) => (denominator > 0 ? numerator / denominator : null);

// The rows that begin in [from, to) and belong to the segment that lasts longest there.
function selectRows({ from, to }) {
  const [first, end] = [from, to].map((seconds) => Math.min(findLowerBound(frames.seconds, seconds), frames.rowCount));
  const segmentNs = new Map();
  for (let row = first; row < end; row++)
    if (frames.segment[row]) segmentNs.set(frames.segment[row], (segmentNs.get(frames.segment[row]) ?? 0) + frames.columns.frame.total[row]);
  const [segment] = [...segmentNs].sort(([, a], [, b]) => b - a)[0] ?? [0];
  return { first, end, segment, includes: (row) => frames.segment[row] == segment };
}

function summariseFrames(rows) {
  const { columns } = frames;
  const { count, total, flagged } = sumColumn(columns.frame, rows);
  const frameMs = computeStats(columns.frame, rows);
  const summariseBusyTime = (column, excluded) => {
    const stats = computeStats(column, rows);
    return { busy_ms: stats, share: stats && divideOrNull(stats.mean * stats.n * NS_PER_MS, sumFramesExcept(excluded, rows).total) };
  };
  const [interval, latency] = [columns.display_interval, columns.display_latency].map((column) => computeStats(column, rows));
  return {
    frames: count, seconds: total / 1e9, fps: divideOrNull(count * 1e9, total), frame_ms: frameMs,
    low_1_percent_fps: divideOrNull(1000, frameMs?.top_percent_mean),
    cpu: summariseBusyTime(getCpuColumn(rows.segment), columns.without_cpu),
    gpu: { ...summariseBusyTime(columns.gpu, columns.without_gpu), unmeasured: summary.gpu.unmeasured ?? "not in these frames" },
    display: { source: summary.display?.source, interval_ms: interval, latency_ms: latency, dropped_frames: interval || latency || flagged ? flagged : null },
  };
}

function createEntry(node, sums, sampleRows, coverageMs) {
  const sum = sums[node.id];
  const entry = { name: node.is_time ? node.name : node.path, path: node.path, depth: node.depth, calls: sum.calls, node };
  if (node.label && node.kind != "pass_stat") entry.thread = node.label;
  const stats = sum.calls ? computeStats(node.column, sampleRows, node.is_time ? NS_PER_MS : 1) : null;
  if (!node.is_time) return { ...entry, per_frame: stats, ...node.kind == "gauge" ? { last: sum.last } : { total: sum.total } };
  if (!sum.calls) return entry;
  const ownNode = node.children.find((child) => child.kind == "phase_own" && sums[child.id].calls);
  const childNs = node.children.reduce((ns, child) => ns + (child.is_time && child.kind != "thread_state" ? sums[child.id].total : 0), 0);
  const [totalMs, ownMs] = [sum.total, ownNode ? sums[ownNode.id].total : Math.max(sum.total - childNs, 0)].map((ns) => ns / NS_PER_MS);
  return {
    ...entry, ms: stats, total_ms: totalMs, own_ms: ownMs, cpu_fed_frames: sum.flagged,
    share: divideOrNull(totalMs, coverageMs), own_share: divideOrNull(ownMs, coverageMs),
    at_noise_floor: !node.is_gpu && node.kind != "thread_cpu" && summary.scope_overhead_ns > 0 && sum.total <= 3 * summary.scope_overhead_ns * sum.calls,
  };
}

// Sums the call tree by function. A recursive call's time is already in the outermost call's.
function flattenFunctions(tree) {
  const isRecursive = ({ name, parent }) => {
    while (parent.kind == "function" && parent.name != name) parent = parent.parent;
    return parent.kind == "function";
  };
  return [...Map.groupBy(tree.filter((entry) => entry.calls), (entry) => entry.name)].map(([name, calls]) => {
    const sumField = (entries, key) => entries.reduce((sum, entry) => sum + entry[key], 0);
    const outermost = calls.filter((entry) => !isRecursive(entry.node));
    return {
      name, path: name, depth: 0, ms: calls.length == 1 ? calls[0].ms : null,
      ...Object.fromEntries(["calls", "own_ms", "own_share"].map((key) => [key, sumField(calls, key)])),
      ...Object.fromEntries(["total_ms", "share"].map((key) => [key, sumField(outermost, key)])),
    };
  });
}

const getListOwner = (group, list) => (list.parent_key ? group[list.parent_key] : group);

// Adds each list that is made of nodes to `group`, and returns the rows of frames that they cover.
function addLists(group, rows) {
  const sampleRows = toSampleRows(rows);
  const coveredRows = toFrameRows(sampleRows);
  const [coverage, gpuCoverage] = [false, true].map((isGpu) => getCoverage(coveredRows, isGpu));
  const sums = nodes.map((node) => sumColumn(node.column, sampleRows));
  const isVisible = nodes.map((node) => sums[node.id].calls > 0 || node.kind == "plugin");
  for (const node of nodes.toReversed()) if (node.parent && isVisible[node.id]) isVisible[node.parent.id] = true;

  const threadNs = threadCoverageNodes.reduce((ns, node) => ns + sums[node.id].total, 0) || coverage.total;
  const getCoverageNs = (node) => (node.is_gpu ? gpuCoverage.total : node.kind == "thread_cpu" ? threadNs : coverage.total);

  const lists = data.lists.map(() => []);
  for (const pending = [nodes[0]]; pending.length;) {
    const node = pending.pop();
    lists[node.list]?.push(createEntry(node, sums, sampleRows, getCoverageNs(node) / NS_PER_MS));
    pending.push(...node.children.filter((child) => isVisible[child.id]).reverse());
  }
  data.lists.forEach((list, i) => { if (list.has_nodes) getListOwner(group, list)[list.key] = lists[i]; });
  const { cpu } = group;
  cpu.functions = flattenFunctions(cpu.function_tree);
  if (cpu.phases.length && coverage.total > 0) {
    const unattributedMs = Math.max(cpu.phases.reduce((ms, phase) => ms - phase.own_ms, coverage.total / NS_PER_MS), 0);
    cpu.unattributed_ms = unattributedMs / coverage.count;
    cpu.unattributed_share = unattributedMs * NS_PER_MS / coverage.total;
  }
  return coveredRows;
}

// Summarises the rows of each non-zero value in `keys`, in order of first appearance.
function summariseGroups(keys, { first, end, includes }, getSegment) {
  const bounds = new Map();
  for (let row = first; row < end; row++)
    if (keys[row] && (!includes || includes(row))) bounds.set(keys[row], { first: bounds.get(keys[row])?.first ?? row, end: row + 1 });
  return [...bounds].slice(0, data.max_group_count).map(([key, range]) => [key, summariseFrames({
    ...range, segment: getSegment(key), includes: (row) => keys[row] == key && (!includes || includes(row)),
  })]);
}

const isStutter = (hitch) => !hitch.is_loading && !hitch.is_level_change;

function sumStutterByCause(hitches) {
  return Object.fromEntries([...Map.groupBy(hitches.filter(isStutter), (hitch) => hitch.cause_kind)].map(([kind, members]) => [kind, {
    count: members.length, excess_ms: members.reduce((ms, hitch) => ms + Math.max(hitch.ms - hitch.median_ms, 0), 0),
  }]));
}

function summariseSpan(span) {
  const rows = selectRows(span);
  const group = summariseFrames(rows);
  group.rows = rows;
  group.list_rows = rows.end > rows.first ? addLists(group, rows) : rows;
  group.other_segment_frames = frames.position[rows.end] - frames.position[rows.first] - group.frames;
  group.tags = summariseGroups(frames.tag, rows, () => rows.segment).map(([tag, stats]) => ({ name: nodes[tag].name, ...stats }));
  group.segments = summariseGroups(frames.segment, { first: rows.first, end: rows.end }, (segment) => segment)
    .map(([segment, stats]) => ({ segment, main: segment == rows.segment, ...stats }));
  group.hitches = data.hitches.filter(({ frame }) => frame >= frames.index[rows.first] && frame < frames.index[rows.end]);
  group.hitch_count = group.hitches.length;
  group.stutter = { by_cause: sumStutterByCause(group.hitches) };
  return group;
}
