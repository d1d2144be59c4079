// The tables. Each takes a group of `report --json`, or one that span.js computed.

const LIST_TITLES = { passes: "GPU passes", queues: "GPU queues", phases: "CPU phases", pass_stats: "Pipeline statistics" };
const LEADING_LISTS = ["passes", "shaders", "threads"];
const getListTitle = (list) => LIST_TITLES[list.key] ?? list.title.replace(/, ms$/, "");
const getEntryStats = (entry) => entry.ms ?? entry.busy_ms ?? entry.per_frame;
const formatBytes = (bytes) => (bytes == null ? "–" : `${formatCount(bytes / 2 ** 20)} MiB`);

// Removes the columns in which no item has a value.
function omitEmptyColumns(items, columns) {
  return Object.fromEntries(Object.entries(columns).filter(([, getCell]) => items.some((item) => getCell(item) != "–")));
}

// Sorts siblings by `getCost`, highest first, and keeps each subtree after its parent.
function sortTree(entries, getCost) {
  const root = { children: [] };
  const ancestors = [root];
  for (const entry of entries) {
    ancestors.length = Math.min((entry.depth ?? 0) + 1, ancestors.length);
    const item = { entry, children: [] };
    ancestors.at(-1).children.push(item);
    ancestors.push(item);
  }
  const sorted = [];
  for (const pending = [root]; pending.length;) {
    const { entry, children } = pending.pop();
    if (entry) sorted.push(entry);
    pending.push(...children.sort((a, b) => (getCost(b.entry) ?? -1) - (getCost(a.entry) ?? -1)).reverse());
  }
  return sorted;
}

const isUpperBound = (entry) => entry.cpu_fed_frames > (getEntryStats(entry)?.n ?? 0) / 10;

function createEntryName(entry) {
  const annotations = [
    !entry.depth && (entry.thread ?? entry.kind), entry.module, entry.pass, entry.at_noise_floor && "at the noise floor",
    entry.cpu_fed_frames && `upper bound in ${formatQuantity(entry.cpu_fed_frames, "frame")}`, entry.calls === 0 && !entry.total_ms && "never ran",
  ].filter(Boolean);
  return element("div", { style: `padding-left: ${Math.min(entry.depth ?? 0, 12) * 16}px`, title: entry.path ?? "" }, entry.name,
                 annotations.length && element("span", { className: "muted" }, ` (${annotations.join(", ")})`));
}

function createStatColumns(format, unit) {
  return Object.fromEntries(["mean", "p50", "p95", "p99", "max"].map((key) => [key + unit, (entry) => format(getEntryStats(entry)?.[key], entry)]));
}

function createTimeTable(list, entries) {
  const sorted = sortTree(entries, (entry) => (list.has_nodes ? entry.share : entry.own_share ?? entry.share));
  const hasOwnTime = entries.some((entry) => entry.own_share != entry.share);
  return createTable(sorted, omitEmptyColumns(sorted, {
    "name": createEntryName,
    "calls": (entry) => formatCount(list.key == "threads" ? null : entry.calls),
    ...createStatColumns((ms, entry) => (ms != null && isUpperBound(entry) ? "≤ " : "") + formatMs(ms), " ms"),
    "own": (entry) => formatPercent(hasOwnTime ? entry.own_share : null),
    "share of frame": (entry) => [formatPercent(entry.share), createBar(entry.share, list.parent_key == "gpu" ? "gpu" : "cpu")],
  }));
}

function createShaderTable(rows) {
  const formatRounded = (count) => formatCount(count == null ? null : Math.round(count));
  return createTable(rows, omitEmptyColumns(rows, {
    "name": createEntryName,
    "hash": (row) => (row.hash == row.name ? null : row.hash) ?? "–",
    "passes": (row) => formatCount(row.passes),
    "draws": (row) => formatRounded(row.draws || null),
    "primitives": (row) => formatRounded(row.primitives),
    "fragments": (row) => formatRounded(row.fragment_invocations),
    "overdraw": (row) => formatFixed(row.overdraw, 2),
    "ms per frame": (row) => formatMs(row.per_frame_ms),
    "max ms": (row) => formatMs(row.ms?.max),
    "share of frame": (row) => [formatPercent(row.share), createBar(row.share, "gpu")],
  }));
}

function createShaderTables({ shaders, shader_totals: totals, detailed_frames: frameCount, detailed_passes: passes }) {
  return element("div", {}, createShaderTable(shaders),
    totals.length < shaders.length && element("div", {}, element("h3", {}, "Over all passes"), createShaderTable(totals)),
    element("h3", {}, "Effect of timing the shaders"),
    createNote(`Medians. ${formatQuantity(frameCount, "frame")} were detailed, and are in no other table or plot.`),
    createTable(passes, {
      "pass": (pass) => pass.pass, "detailed ms": (pass) => formatMs(pass.detailed_ms), "other frames ms": (pass) => formatMs(pass.undetailed_ms),
    }));
}

function createCountTable(entries) {
  const format = (value, { name }) => (/\b(memory|bytes)\b/.test(name) && value >= 2 ** 20 ? formatBytes : formatCount)(value);
  return createTable(entries, omitEmptyColumns(entries, {
    name: (entry) => entry.name, total: (entry) => format(entry.total, entry), last: (entry) => format(entry.last, entry),
    ...createStatColumns(format, ""),
  }));
}

// Returns the group's entries of `list`, with a row for the time outside every phase.
function getListEntries(group, list) {
  const entries = getListOwner(group, list)?.[list.key];
  const { unattributed_ms: mean, unattributed_share: share } = group.cpu;
  if (list.key != "phases" || mean == null) return entries;
  return [...entries, { name: "unattributed", path: "outside every phase", ms: { mean }, share, own_share: share }];
}

// A list that span.js cannot recompute is shown for the whole run. `id` prefixes the sections' IDs.
function createListSections(group, wholeRun, id = "list") {
  const getRank = (list) => (LEADING_LISTS.includes(list.key) ? LEADING_LISTS.indexOf(list.key) : LEADING_LISTS.length + !list.is_time);
  return data.lists.toSorted((a, b) => getRank(a) - getRank(b)).map((list) => {
    const ownEntries = getListEntries(group, list);
    const entries = ownEntries ?? (wholeRun && getListEntries(wholeRun, list));
    if (!entries?.length) return null;
    const section = createSection(getListTitle(list) + (ownEntries ? "" : " (whole run)"),
                                  list.key == "shaders" ? createShaderTables((ownEntries ? group : wholeRun).gpu)
                                    : list.is_time ? createTimeTable(list, entries) : createCountTable(entries));
    section.id = `${id}-${list.key}`;
    return section;
  });
}

function createRateColumns(items, getName) {
  return omitEmptyColumns(items, {
    "name": getName,
    "at s": (item) => formatFixed(item.begin_ms == null ? null : getPeriodSeconds(item), 3),
    "length ms": (item) => formatMs(item.ms),
    "frames": (item) => formatCount(item.frames),
    "fps": (item) => formatFixed(item.fps, 1),
    ...Object.fromEntries(["mean", "p99", "max"].map((key) => [`${key} ms`, (item) => formatMs(item.frame_ms?.[key])])),
    "CPU ms": (item) => formatMs(item.cpu.busy_ms?.mean),
    "GPU ms": (item) => formatMs(item.gpu.busy_ms?.mean),
    "verdict": (item) => item.verdict?.bound ?? "–",
  });
}

function createRateSection(id, title, items, getName, note) {
  return items.length && Object.assign(createTableSection(title, items, createRateColumns(items, getName), note), { id });
}

// A period's own tables come from its totals, which also cover the time outside frames.
function createPeriodSection(key, title, isVisible) {
  const detail = element("div", { className: "detail", tabIndex: -1 });
  const showPeriod = (period) => {
    const sections = createListSections(period, null, key).filter(Boolean);
    const { from, to } = getPeriodBand(period);
    setChildren(detail, element("h3", {}, `${period.name}: ${formatMs(period.ms)} ms${period.open ? ", still open" : ""}`),
      period.frames && element("button", { onclick: () => { setSpan(from, to); timePlots[0].container.focus(); } }, "Zoom to it"),
      sections.length ? sections : createNote("No scope or pass is stored for it."));
    detail.focus();
  };
  const section = createRateSection(key, title, summary[key].filter((period) => isVisible(getPeriodBand(period))),
    (period) => createLink(period.name, () => showPeriod(period)),
    `Select one to see its scopes and passes.${describeOmitted(summary[key].length, data.counts[key], "first")}`);
  return section && appendChildren(section, [detail]);
}

const describeOmitted = (storedCount, count, which) => count > storedCount ? ` The page stores the ${which} ${formatCount(storedCount)} of ${formatCount(count)}.` : "";

function createGroupSections(group) {
  const isVisible = ({ from, to }) => !view.span || (to >= view.span.from && from < view.span.to);
  return [
    createRateSection("tags", "Tags", group.tags, (tag) => tag.name, describeOmitted(summary.tags.length, data.counts.tags, "first")),
    createRateSection("segments", "Segments", group.segments.length > 1 ? group.segments : [],
      ({ segment, main: isMain }) => `${segment}. ${data.labels.segments[segment - 1]}${isMain ? " (shown above)" : ""}`),
    createPeriodSection("ranges", "Ranges", isVisible),
    createPeriodSection("checkpoints", "Checkpoints", isVisible),
    createTableSection("Notes", data.notes.filter(({ seconds }) => isVisible({ from: seconds, to: seconds })), {
      "note": (note) => note.text,
      "frame": ({ frame }) => (frames.index[findRowOfFrame(frame)] <= frame && frame < frames.index.at(-1) ? createFrameLink(frame, `${frame}`) : `${frame}`),
      "at s": (note) => formatFixed(note.seconds, 3),
    }, describeOmitted(data.notes.length, data.counts.notes, "first")),
  ];
}

const getStutterByCost = (group) => Object.entries(group.stutter.by_cause)
  .map(([kind, { count, excess_ms: ms }]) => ({ cause_kind: kind, hitches: count, ms })).sort((a, b) => b.ms - a.ms);

// Another tool's log has no causes.
const describeHitch = (hitch) => joinDetails([!isImported && hitch.label, hitch.note]);

function createHitchSection(group) {
  if (!group.hitches.length) return null;
  const stutter = getStutterByCost(group);
  const totalMs = stutter.reduce((ms, cause) => ms + cause.ms, 0);
  const hitches = group.hitches;
  return Object.assign(createSection("Hitches",
    createNote(`Worst first.${describeOmitted(data.hitches.length, summary.hitch_count, "worst")}`),
    createTable(hitches, omitEmptyColumns(hitches, {
      "frame": (hitch) => createFrameLink(hitch.frame),
      "at s": (hitch) => formatFixed(hitch.seconds, 3),
      "ms": (hitch) => formatMs(hitch.ms),
      "cause": (hitch) => (describeHitch(hitch) ? element("div", { className: "text" }, describeHitch(hitch)) : "–"),
    })),
    stutter.some((cause) => cause.cause_kind != "unknown") && element("div", { id: "stutter" }, element("h3", {}, "Stutter time by cause"), createTable(stutter, {
      cause: (cause) => data.labels.causes[cause.cause_kind], hitches: (cause) => formatCount(cause.hitches), ms: (cause) => formatMs(cause.ms),
      share: (cause) => [formatPercent(divideOrNull(cause.ms, totalMs)), createBar(divideOrNull(cause.ms, totalMs), "hitch")],
    }))), { id: "hitches" });
}
