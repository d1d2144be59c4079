// Usage: node page_test.mjs PASSCLOCK WRITE_CAUSES_PAGE
// Drives the HTML report in one Chromium. Expected values come from the generated frames, and from
// `report --json` for the same span. PASSCLOCK_TEST_LONG selects the tests of long runs.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, afterEach, describe, test } from "node:test";

import { Browser } from "./browser.mjs";
import { LIGHTING, MARKUP, MS, ORIGIN_NS, writeDetailedCapture, writeLongCapture, writePresentMonLog } from "./capture.mjs";

const SKIP_STATUS = 77;
if (spawnSync("sh", ["-c", "command -v chromium"]).status != 0) {
  console.log("needs chromium");
  process.exit(process.env.CI ? 1 : SKIP_STATUS);
}

const [passclock, writeCausesPage] = process.argv.slice(2).map((path) => resolve(path));
const directory = mkdtempSync(join(tmpdir(), "passclock-html-"));
process.chdir(directory);
const browser = await Browser.launch(join(directory, "profile"));
afterEach(() => assert.deepEqual(browser.errors.splice(0), []));
after(async () => {
  await browser.close();
  rmSync(directory, { recursive: true, force: true, maxRetries: 10 });
});

const runReport = (...args) => execFileSync(passclock, ["report", ...args], { encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28 });
const getSeconds = (frame) => (frame.begin_ns - ORIGIN_NS) / 1e9;
const formatMs = (ms) => ms.toFixed(ms < 1 ? 3 : 2);
const assertIncludes = (text, expected) => assert.ok(text.includes(expected), `"${expected}" is not in:\n${text}`);
const assertText = async (selector, expected) => assertIncludes(await browser.getText(selector), expected);
const getSpanInputs = () => browser.evaluate(() => ["from", "to"].map((id) => document.getElementById(id).value));

async function assertOpenFrame(frame) {
  while (await browser.evaluate(() => frameScrollTimer != 0)) await browser.waitForPaint();
  assert.equal(await browser.getText("#frame h2"), `Frame ${frame.frame}: ${formatMs(frame.frame_ns / MS)} ms`);
  const { top, bottom } = await browser.evaluate(() => document.querySelector("#frame h2").getBoundingClientRect().toJSON());
  assert.ok(top >= 0 && bottom <= await browser.evaluate(() => innerHeight), `the frame's heading is off screen, at ${top} px`);
}

async function openReport(input, options, ...args) {
  runReport(input, "--html", "page.html", ...args);
  await browser.open("page.html", options);
}

async function typeSpan(from, to) {
  for (const [id, seconds] of Object.entries({ from, to })) {
    await browser.evaluate((input) => document.getElementById(input).select(), id);
    await browser.call("Input.insertText", { text: `${seconds}` });
    await browser.press("Enter");
  }
}

// The viewport's point at `seconds` in a plot, found from the scale that its axis shows.
async function getPlotPoint(section, seconds) {
  const { x, y, height } = await browser.getBox(`${section} .u-over`);
  const offset = await browser.evaluate((query, value) => timePlots.find(({ container }) => container.closest(query)).chart.valToPos(value, "x"), section, seconds);
  return { x: x + offset, y: y + height / 2 };
}

// Whether the canvas has the theme's `colour` at a time and a height.
async function hasPlotColour(section, seconds, ms, colour) {
  await browser.waitForPaint();
  return browser.evaluate((query, x, y, name) => {
    const { chart } = timePlots.find(({ container }) => container.closest(query));
    const pixel = new OffscreenCanvas(1, 1).getContext("2d");
    pixel.drawImage(chart.ctx.canvas, -Math.floor(chart.valToPos(x, "x", true)), -Math.floor(chart.valToPos(y, "y", true)));
    const [red, green, blue, alpha] = pixel.getImageData(0, 0, 1, 1).data;
    return alpha == 255 && `#${new Uint8Array([red, green, blue]).toHex()}` == getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();
  }, section, seconds, ms, colour);
}

// The summary rounds to six decimals, and takes percentiles of floats.
function assertFieldsClose(actual, expected, keys, context) {
  for (const key of keys) {
    const [a, b] = [actual?.[key] ?? null, expected?.[key] ?? null];
    assert.ok(a === b || (a != null && b != null && Math.abs(a - b) <= 2e-6 + 2e-7 * Math.abs(b)), `${context}.${key} is ${a}; expected ${b}`);
  }
}

const EXACT_STATS = ["n", "min", "mean", "max"];
const ALL_STATS = [...EXACT_STATS, "p50", "p95", "p99"];

function assertGroupMatches(actual, expected, statKeys, context) {
  assertFieldsClose(actual, expected, ["frames", "seconds", "fps", ...statKeys == ALL_STATS ? ["low_1_percent_fps"] : []], context);
  assertFieldsClose(actual.frame_ms, expected.frame_ms, statKeys, `${context}.frame_ms`);
  assertFieldsClose(actual.display, expected.display, ["dropped_frames"], context);
  for (const [owner, key] of [["cpu", "busy_ms"], ["gpu", "busy_ms"], ["display", "interval_ms"], ["display", "latency_ms"]]) {
    assertFieldsClose(actual[owner][key], expected[owner][key], statKeys, `${context}.${owner}.${key}`);
    assertFieldsClose(actual[owner], expected[owner], ["share"], `${context}.${owner}`);
  }
}

// Compares everything that the page computes for the span in its inputs, then what it displays.
async function assertSpanMatchesReport(input, { frameStats = ALL_STATS, listStats = ALL_STATS } = {}) {
  const [from, to] = await getSpanInputs();
  const expected = JSON.parse(runReport(input, "--json", "--from", from, "--to", to));
  const { group: actual, lists } = JSON.parse(await browser.evaluate(() =>
    JSON.stringify({ group: summariseSpan(view.span), lists: data.lists }, (key, value) => (key == "node" ? undefined : value))));
  assertGroupMatches(actual, expected, frameStats, "span");
  assertFieldsClose(actual, expected, ["hitch_count", "other_segment_frames"], "span");
  for (const kind of Object.keys({ ...actual.stutter.by_cause, ...expected.stutter.by_cause }))
    assertFieldsClose(actual.stutter.by_cause[kind], expected.stutter.by_cause[kind], ["count", "excess_ms"], `stutter.${kind}`);
  assertFieldsClose(actual.cpu, expected.cpu, ["unattributed_ms", "unattributed_share"], "cpu");
  assert.deepEqual(actual.tags.map((tag) => tag.name), expected.tags.map((tag) => tag.name));
  expected.tags.forEach((tag, i) => assertGroupMatches(actual.tags[i], tag, frameStats, tag.name));
  for (const { key, parent_key: parentKey } of listStats ? lists.filter((list) => list.key != "shaders") : []) { // shaders cover the whole run
    const [actualEntries, expectedEntries] = [actual, expected].map((group) => (parentKey ? group[parentKey] : group)[key]);
    assert.equal(actualEntries.length, expectedEntries.length, `entries in ${key}`);
    for (const entry of expectedEntries) {
      const match = actualEntries.find(({ name, path }) => name == entry.name && path == (entry.path ?? path));
      assertFieldsClose(match, entry, ["calls", "total_ms", "own_ms", "share", "own_share", "total", "last"], `${key}.${entry.name}`);
      assertFieldsClose(match.ms ?? match.per_frame, entry.ms ?? entry.busy_ms ?? entry.per_frame, listStats, `${key}.${entry.name}`);
    }
  }
  await assertText("#tiles", `Frame rate\n${expected.fps.toFixed(1)} fps`);
  await assertText("#tiles", `Slowest frame\n${formatMs(expected.frame_ms.max)} ms`);
  return expected;
}

describe("a short run", { skip: "PASSCLOCK_TEST_LONG" in process.env }, () => {
  const frames = writeDetailedCapture("run.jsonl");
  const spike = frames[250];
  const getSpikeSeconds = (fraction) => getSeconds(spike) + fraction * spike.frame_ns / 1e9;

  test("the first screen has the answer, and names stay text", async () => {
    await openReport("run.jsonl");
    await assertText("header", `app${MARKUP}\nGPU-`);
    await assertText("#findings", `Costliest pass: ${LIGHTING}`);
    await assertText("#findings", "Busiest thread: game-logic");
    await assertText("#tiles", "Dropped frames\n14");
    await assertText("#list-passes", "≤ 2.0");
    assert.ok(await browser.evaluate(() => document.getElementById("tiles").getBoundingClientRect().bottom < innerHeight));
    assert.deepEqual(await browser.getTexts("img"), []);
  });

  test("the histogram labels its overflow bar", async () => {
    const [, limit, frameCount] = (await browser.getText(".ticks .overflow")).match(/^≥ ([\d.]+) ms: (\d+)/);
    assert.equal(+frameCount, frames.slice(0, 600).filter((frame) => frame.frame_ns >= limit * MS).length);
    assert.equal(+frameCount, 2);
  });

  test("a dragged span has the statistics of --from and --to", async () => {
    await browser.drag(await getPlotPoint("#plot-frames", 0.9), await getPlotPoint("#plot-frames", 3.4));
    const [from, to] = await getSpanInputs();
    assert.ok(Math.abs(from - 0.9) < 0.01 && Math.abs(to - 3.4) < 0.01, `the span is ${from} to ${to}`);
    const expected = await assertSpanMatchesReport("run.jsonl");
    assert.equal(expected.frames, frames.filter((frame) => getSeconds(frame) >= from && getSeconds(frame) < to).length);
    const { calls, ms } = expected.gpu.passes.find((pass) => pass.name == "shadow");
    await assertText("#list-passes", ["", calls, ...[ms.mean, ms.p50, ms.p95, ms.p99, ms.max].map(formatMs)].join("\t"));
  });

  test("so do spans across lost frames and a change of conditions", async () => {
    for (const [from, to] of [[4.2, 6.3], [5.9, 6.8]]) {
      await browser.click("button", "Whole run");
      await typeSpan(from, to);
      assert.ok((await assertSpanMatchesReport("run.jsonl")).other_segment_frames > 0);
    }
  });

  test("the plot is empty where frames were lost", async () => {
    await typeSpan(getSeconds(frames[490]), getSeconds(frames[510]));
    const gapSeconds = getSeconds(frames[500]) - 0.025;
    assert.ok(await hasPlotColour("#plot-passes", getSeconds(frames[499]) + 0.005, 1, "series-0"));
    assert.ok(!await hasPlotColour("#plot-passes", gapSeconds, 1, "series-0"));
  });

  test("both halves of a spike belong to its frame, which a click opens", async () => {
    await browser.click("button", "Whole run");
    await typeSpan(2, 3);
    for (const [fraction, frame] of [[0.05, spike], [0.95, spike], [1.05, frames[251]]]) {
      await browser.hover(await getPlotPoint("#plot-frames", getSpikeSeconds(fraction)));
      await assertText("#plot-frames .readout", `frame ${frame.frame} at ${getSeconds(frame).toFixed(3)} s`);
    }
    for (const frame of [frames[240], spike]) {
      const point = await getPlotPoint("#plot-frames", getSeconds(frame) + 0.7 * frame.frame_ns / 1e9);
      await browser.drag(point, point);
      await assertOpenFrame(frame);
    }
    await assertText("#frame .note", `note${MARKUP}`);
    await assertText("#frame .timeline", "game\nupdate 93.00 ms");
    await assertText("#frame .timeline", "GPU graphics\nshadow 2.00 ms");
    const point = await getPlotPoint("#plot-frames", 2.1);
    await browser.drag(point, point, 2);
    assert.deepEqual(await getSpanInputs(), ["", ""]);
  });

  test("hiding a pass removes its time from the stack", async () => {
    await typeSpan(2, 3);
    // From the bottom: lighting is 5 ms, shadow 2 ms and post 2 ms.
    assert.ok(await hasPlotColour("#plot-passes", getSpikeSeconds(0.5), 6, "series-1"));
    await browser.click("#plot-passes .legend button", "lighting");
    assert.ok(await hasPlotColour("#plot-passes", getSpikeSeconds(0.5), 1, "series-1"));
    assert.ok(await hasPlotColour("#plot-passes", getSpikeSeconds(0.5), 3, "series-2"));
    assert.ok(!await hasPlotColour("#plot-passes", getSpikeSeconds(0.5), 4.4, "series-2"));
  });

  test("the plots follow a change of theme", async () => {
    const getBackground = () => browser.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const lightBackground = await getBackground();
    assert.ok(await hasPlotColour("#plot-frames", getSpikeSeconds(0.5), 100, "hitch"));
    await browser.setTheme("dark");
    assert.ok(await hasPlotColour("#plot-frames", getSpikeSeconds(0.5), 100, "hitch"));
    assert.notEqual(await getBackground(), lightBackground);
  });

  test("tags and ranges are marked, and a range has its scopes", async () => {
    await browser.click("button", "Whole run");
    await browser.waitForPaint();
    const band = await browser.getBox(".bands button", "cave");
    assert.ok(Math.abs(band.x - (await getPlotPoint("#plot-frames", getSeconds(frames[100]))).x) < 2);
    await browser.click(".bands button", "load level");
    await assertText("#coverage", "60 frames in the span: frames 120 to 179.");
    await browser.click("#ranges button", "load level");
    await assertText("#ranges-scopes", "update\n\t77\t3.00\t4.00");
  });

  test("the keyboard reaches frames and spans; a selection keeps the file's seconds", async () => {
    await openReport("run.jsonl", {}, "--from", "1");
    const tabTo = async (selector) => {
      for (let i = 0; !await browser.evaluate((query) => document.activeElement.matches(query), selector); i++) {
        assert.ok(i < 40, `Tab does not reach ${selector}`);
        await browser.press("Tab");
      }
    };
    await tabTo(".plot");
    for (const key of ["+", "+", "ArrowRight", "ArrowRight", "ArrowLeft"]) await browser.press(key);
    await assertText("#plot-frames .readout", `frame 351 at ${getSeconds(frames[251]).toFixed(3)} s`);
    const [from] = await getSpanInputs();
    await browser.press("ArrowRight", { shift: true });
    assert.ok((await getSpanInputs())[0] > from);
    await assertSpanMatchesReport("run.jsonl");
    for (const key of ["Escape", "Enter"]) await browser.press(key);
    assert.deepEqual(await getSpanInputs(), ["", ""]);
    await assertOpenFrame(frames[251]);
    await tabTo("#next-frame");
    await browser.press("Enter");
    await assertOpenFrame(frames[252]);
  });

  test("touch works at 390 px, and nothing overflows", async () => {
    await openReport("run.jsonl", { width: 390, height: 800, isPhone: true });
    assert.deepEqual(await browser.evaluate(() => [innerWidth, document.documentElement.scrollWidth]), [390, 390]);
    await browser.touch(await getPlotPoint("#plot-frames", getSeconds(frames[450]) + 0.07));
    await assertOpenFrame(frames[450]);
    await browser.touch(await browser.getCentre("button.tile", "Slowest frame"));
    await assertOpenFrame(spike);
    await browser.touch(await getPlotPoint("#plot-frames", 1), await getPlotPoint("#plot-frames", 2), await getPlotPoint("#plot-frames", 4));
    const [from, to] = await getSpanInputs();
    assert.ok(Math.abs(from - 1) < 0.05 && Math.abs(to - 4) < 0.05, `the span is ${from} to ${to}`);
  });

  test("hitches show their causes, stacks and thread states", async () => {
    writeFileSync("causes.html", execFileSync(writeCausesPage));
    await browser.open("causes.html");
    await assertText("#findings", `Main cause of stutter: shader compile, 490.00 ms in 1 hitch. Worst: frame 100, shader compile, 480 ms: "water${MARKUP}"`);
    await assertText("#stutter", "shader compile\t1\t490.00\t63%");
    await assertText("#frame .timeline", `game\nrunning 500.00 ms: link_program\nshader compile 480.00 ms: water${MARKUP}`);
    await browser.click("#hitches button", "frame 200");
    await assertText("#frame", "Stack of game: wait_for_assets < main");
    await assertText("#frame", "Stack of loader: read_file < run_jobs");
    await assertText("#frame", "on a lock 290 ms");
    await assertText("#frame .timeline", "game\nlock 290.00 ms: wait_for_assets\nloader\nI/O 280.00 ms: read_file");
    await typeSpan(2, 4);
    assert.deepEqual((await browser.getTexts("#stutter tbody tr")).map((row) => row.trim()), ["lock\t1\t290.00\t100%"]);
  });

  test("the flame graph's widths are the shares of samples, and it zooms", async () => {
    const getShare = async (name) => (await browser.getBox(".flame .box", name)).width / (await browser.getBox(".flame")).width;
    assert.deepEqual(await browser.getTexts(".flame .box"), ["all threads", "game", "main", `update${MARKUP}`, "draw", "loader", "read_file"]);
    assert.equal((await getShare("update")).toFixed(2), "0.60");
    await browser.click(".flame .box", "main");
    await assertText("#profile .readout", "main: 80 samples, 80 ms of CPU time, 80%");
    assert.equal((await getShare("update")).toFixed(2), "0.75");
    assert.deepEqual(await browser.getTexts("img"), []);
  });

  test("another tool's log leads with smoothness and has no empty section", async () => {
    writePresentMonLog("log.csv");
    await openReport("log.csv");
    const { fps, low_1_percent_fps: low, display } = JSON.parse(runReport("log.csv", "--json"));
    await assertText("h1", `${fps.toFixed(1)} fps, 1% low ${low.toFixed(1)} fps, 1 hitch`);
    assert.equal(display.dropped_frames, 4);
    await assertText("h1", "4 dropped frames");
    assert.deepEqual((await browser.getTexts("h2")).filter((title) => title != "Counters"), ["Frame time", "Frame 120: 80.00 ms", "Hitches", "Histograms"]);
    assert.doesNotMatch(await browser.getText("main"), /unmeasured|–/);
  });

  test("a capture without frames opens", async () => {
    writeFileSync("empty.jsonl", '{"type":"header","tool":"passclock","format":1}\n{"type":"end"}\n');
    await openReport("empty.jsonl");
    await assertText("header", "0 frames");
  });
});

describe("a long run", { skip: !("PASSCLOCK_TEST_LONG" in process.env) }, () => {
  // The marker and a click are on the slowest frame, whose neighbours are the true ones.
  async function assertSlowestFrameIsFound(frames, position) {
    const slowest = frames[position];
    await browser.click("button.tile", "Hitches");
    await browser.click("#next-frame");
    const point = await getPlotPoint("#plot-frames", getSeconds(slowest));
    await browser.drag(point, point);
    await assertOpenFrame(slowest);
    assert.deepEqual(await browser.evaluate(() => [...document.querySelectorAll(".neighbours > div")].map((bar) => bar.title)),
                     frames.slice(position - 30, position + 31).map((frame) => `frame ${frame.frame}: ${formatMs(frame.frame_ns / MS)} ms`));
    await browser.click("#zoom-to-frame");
    assert.ok(await hasPlotColour("#plot-frames", getSeconds(slowest) + slowest.frame_ns / 2e9, slowest.frame_ns / MS, "hitch"));
  }

  test("200,000 frames are all stored, with their passes in groups", async () => {
    const frames = writeLongCapture("long.jsonl", 200_000, 6, { 50_000: 90, 123_457: 250, 123_459: 200 });
    await openReport("long.jsonl");
    assert.ok(statSync("page.html").size < 6e6);
    await assertSlowestFrameIsFound(frames, 123_457);
    await assertSpanMatchesReport("long.jsonl");
    await browser.click("button", "Whole run");
    await typeSpan(100.5, 900.25);
    await assertSpanMatchesReport("long.jsonl", { listStats: null });
    const [, first, last] = (await browser.getText("#coverage")).match(/passes and scopes cover frames (\d+) to (\d+)/).map(Number);
    const passNs = frames.slice(first, last + 1).reduce((ns, frame) => ns + frame.pass_ns.p0, 0);
    await assertText("#list-passes", `p0\n\t${(last + 1 - first).toLocaleString("en")}\t${formatMs(passNs / (last + 1 - first) / MS)}`);
  });

  test("300,000 frames are stored in groups, except around the slowest", async () => {
    const frames = writeLongCapture("long.jsonl", 300_000, 1, { 7: 90, 234_567: 250, 299_999: 200 });
    await openReport("long.jsonl");
    assert.ok(statSync("page.html").size < 2e6);
    await assertSlowestFrameIsFound(frames, 234_567);
    await browser.click("button", "Whole run");
    await typeSpan(...[3200, 256_000].map((position) => (getSeconds(frames[position]) - 0.001).toFixed(6)));
    await assertSpanMatchesReport("long.jsonl", { frameStats: EXACT_STATS, listStats: EXACT_STATS });
    assert.doesNotMatch(await browser.getText("#tiles .tiles"), /p99|1% low/);
  });
});
