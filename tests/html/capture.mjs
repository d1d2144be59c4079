// Generates captures whose every value the tests know.

import { writeFileSync } from "node:fs";

export const MARKUP = "</script><img src=x><!--";
export const MS = 1e6;
// The recording starts after the capture, as it does after a `record` command.
export const ORIGIN_NS = 2200 * MS;
export const FIRST_FRAME = 100;
export const LIGHTING = `lighting${MARKUP}`;

// [kind, name, parent's key]. A node's key is its name, and its number is its index plus 1.
const NODES = [
  ["pass", "shadow"], ["pass", LIGHTING], ["pass", "post"], ["pass", "bloom", "post"], ["queue", "graphics"],
  ["phase", "scene"], ["phase_own", "scene", "scene"], ["thread", "worker"], ["scope", "update"], ["scope", "physics", "update"],
  ["scope", "decode", "worker"], ["function", "visit"], ["function", "sort", "visit"], ["function", "visit", "sort", "visit#2"],
  ["counter", "balance"], ["gauge", "entities"], ["thread_cpu", "game-logic"], ["thread_cpu", "audio"],
  ["thread_state", "frame", "game-logic"],
];
const getNodeNumber = (name) => NODES.findIndex((node) => node[1] == name) + 1;

function createRandom(seed) {
  return () => (seed = seed * 48271 % 2147483647) / 2147483647;
}

function createHeaderLines(nodes) {
  return [
    { type: "header", tool: "passclock", format: 1, app: `app${MARKUP}`, conditions: { width: 1280, height: 720, present_mode: "immediate" } },
    ...nodes.map(([kind, name, parent, key = name], i) => ({ type: "node", node: i + 1, kind, name, key, parent: parent && getNodeNumber(parent) })),
  ];
}

function writeLines(path, lines) {
  writeFileSync(path, `${[...lines, { type: "end" }].map((line) => JSON.stringify(line)).join("\n")}\n`);
}

function createHitchLine({ frame, begin_ns, frame_ns }, fields) {
  return { type: "hitch", frame, begin_ns, hitch_ns: frame_ns, median_ns: 10 * MS, ...fields };
}

// A GPU-limited frame of about 10 ms. Some frames lack GPU times or samples, or never reach the screen.
function createDetailedFrame(position, random) {
  const jitter = (ms) => Math.round(ms * MS * (0.95 + 0.1 * random()));
  const passes = { shadow: jitter(position < 300 ? 2 : 2.5), [LIGHTING]: jitter(5), post: jitter(2) };
  const gpuNs = Object.values(passes).reduce((a, b) => a + b);
  const frame = { frame_ns: gpuNs + jitter(0.3), work_ns: jitter(4), present_ns: jitter(5), present_cpu_ns: jitter(0.1) };
  if (position % 41 == 40) frame.display_dropped = true;
  else Object.assign(frame, { display_interval_ns: jitter(10), display_latency_ns: jitter(20) });
  if (position >= 100 && position < 400) frame.tag = position < 220 ? "cave" : `town${MARKUP}`;
  if (position % 53 == 52) return { ...frame, gpu_ns: gpuNs, no_samples: true };
  if (position % 37 != 36) Object.assign(frame, { gpu_ns: gpuNs, pass_ns: { ...passes, bloom: jitter(1) }, queue_ns: { graphics: gpuNs } });
  if (position % 29 == 28 && frame.gpu_ns) Object.assign(frame, { gpu_partial: true, gpu_dropped: 1 });
  if (position % 3 == 0 && frame.gpu_ns) frame.pass_cpu_fed = { post: true };
  return {
    ...frame, phase_ns: { scene: jitter(4) }, phase_own_ns: { scene: jitter(3) },
    scope_ns: { update: jitter(3), physics: jitter(1), ...position % 7 == 0 && { decode: jitter(6) } }, scope_calls: { physics: 1 + position % 3 },
    function_ns: { "visit": jitter(2), "sort": jitter(1), "visit#2": jitter(0.5) },
    counters: { balance: position % 11 - 7 }, gauges: { entities: 1000 + position },
    ...position >= 150 && { thread_cpu_ns: { "game-logic": jitter(4), "audio": jitter(1) }, thread_state_ns: { frame: frame.frame_ns } },
  };
}

// 700 frames. There are hitches at positions 250 and 450, lost frames before 500, and a new size from 600.
export function writeDetailedCapture(path) {
  const random = createRandom(1);
  const lines = createHeaderLines(NODES);
  const frames = [];
  for (let position = 0, index = FIRST_FRAME, nowNs = ORIGIN_NS; position < 700; position++, index++) {
    if (position == 500) [index, nowNs] = [index + 5, nowNs + 50 * MS];
    if (position == 600) lines.push({ type: "pacing", width: 640, height: 360, present_mode: "immediate" });
    const frame = { type: "frame", frame: index, begin_ns: nowNs, ...createDetailedFrame(position, random) };
    const createSpan = (name, track, fromMs, toMs) => [getNodeNumber(name), track, nowNs + fromMs * MS, nowNs + toMs * MS];
    if (position == 250) {
      frame.frame_ns = 100 * MS;
      frame.scope_ns.update = 93 * MS;
      lines.push({ type: "note", frame: index, at_ns: nowNs, text: `note${MARKUP}` }, frame,
        createHitchLine(frame, { node: getNodeNumber("update"), kind: "scope", key: "update", growth_ns: 90 * MS }),
        { type: "thread", thread: 1, name: "game" },
        { type: "timeline", first_frame: index, frames: 1, cpu_spans: [createSpan("update", 1, 1, 94)], gpu_spans: [createSpan("shadow", getNodeNumber("graphics"), 95, 97)] });
    } else if (position == 450) {
      frame.frame_ns = 60 * MS;
      lines.push(frame, createHitchLine(frame));
    } else {
      lines.push(frame);
    }
    frames.push(frame);
    nowNs += frame.frame_ns;
  }
  lines.push({
    type: "range", name: "load level", begin_ns: frames[20].begin_ns, end_ns: frames[80].begin_ns, first_frame: frames[20].frame, frames: 60,
    frame_total_ns: frames[80].begin_ns - frames[20].begin_ns, frame_max_ns: 11 * MS,
    totals: [{ node: getNodeNumber("update"), kind: "scope", key: "update", calls: 77, value: 180 * MS, frames: 60, in_frames: 180 * MS, max: 4 * MS }],
  });
  writeLines(path, lines);
  return frames;
}

// Frames of about 10 ms with `passCount` passes. `spikes` maps positions to the milliseconds of hitches.
export function writeLongCapture(path, frameCount, passCount, spikes) {
  const random = createRandom(2);
  const passNames = Array.from({ length: passCount }, (_, i) => `p${i}`);
  const lines = createHeaderLines(passNames.map((name) => ["pass", name]));
  const frames = [];
  for (let position = 0, nowNs = ORIGIN_NS; position < frameCount; position++) {
    const frame = { type: "frame", frame: position, begin_ns: nowNs, frame_ns: Math.round((spikes[position] ?? 9 + 2 * random()) * MS), gpu_ns: 8 * MS };
    frame.pass_ns = Object.fromEntries(passNames.map((name) => [name, Math.round(random() * 8 * MS / passCount)]));
    lines.push(frame, ...position in spikes ? [createHitchLine(frame)] : []);
    frames.push(frame);
    nowNs += frame.frame_ns;
  }
  writeLines(path, lines);
  return frames;
}

// 200 frames of 10 ms in PresentMon's format, of which one takes 80 ms and four are dropped.
export function writePresentMonLog(path) {
  const rows = ["Application,ProcessID,SwapChainAddress,Runtime,SyncInterval,PresentFlags,Dropped,TimeInSeconds,MsBetweenPresents,MsUntilDisplayed,MsBetweenDisplayChange"];
  for (let i = 0, seconds = 0; i < 200; i++) {
    const ms = i == 120 ? 80 : 10;
    const isDropped = i % 50 == 25;
    rows.push(`game.exe,1,0x1,DXGI,0,0,${+isDropped},${(seconds += ms / 1000).toFixed(6)},${ms},${isDropped ? "0,0" : `15,${ms}`}`);
  }
  writeFileSync(path, `${rows.join("\n")}\n`);
}
