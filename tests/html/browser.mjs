// Drives one page of headless Chromium through the DevTools protocol, over a pipe.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { pathToFileURL } from "node:url";

const KEY_CODES = { Tab: 9, Enter: 13, Escape: 27, ArrowLeft: 37, ArrowRight: 39 };
const SHIFT_MODIFIER = 8;

export class Browser {
  // Exceptions and console messages of the page.
  errors = [];
  #process;
  #sessionId;
  #nextId = 1;
  #pendingCalls = new Map();
  #onLoad;

  static async launch(profileDirectory) {
    const browser = new Browser(profileDirectory);
    const { targetId } = await browser.call("Target.createTarget", { url: "about:blank" });
    browser.#sessionId = (await browser.call("Target.attachToTarget", { targetId, flatten: true })).sessionId;
    await Promise.all(["Page", "Runtime", "Log"].map((domain) => browser.call(`${domain}.enable`)));
    return browser;
  }

  constructor(profileDirectory) {
    this.#process = spawn("chromium", [
      "--headless", "--remote-debugging-pipe", "--no-startup-window", "--disable-gpu", "--disable-quic", "--no-first-run",
      "--disable-sync", "--disable-background-networking", "--disable-component-update", "--disable-smooth-scrolling",
      `--user-data-dir=${profileDirectory}`, ...process.geteuid() == 0 ? ["--no-sandbox"] : [],
    ], { stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"] });
    let unread = "";
    this.#process.stdio[4].setEncoding("utf8").on("data", (chunk) => {
      const messages = (unread + chunk).split("\0");
      unread = messages.pop();
      messages.forEach((message) => this.#dispatch(JSON.parse(message)));
    });
    this.#process.on("exit", (status) => this.#pendingCalls.forEach(({ reject }) => reject(new Error(`chromium exited with status ${status}`))));
  }

  #dispatch({ id, result, error, method, params }) {
    if (method == "Page.loadEventFired") this.#onLoad?.();
    if (["Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"].includes(method)) this.errors.push(JSON.stringify(params));
    const call = this.#pendingCalls.get(id);
    this.#pendingCalls.delete(id);
    if (error) call?.reject(new Error(error.message));
    else call?.resolve(result);
  }

  call(method, params = {}) {
    const call = Promise.withResolvers();
    this.#pendingCalls.set(this.#nextId, call);
    this.#process.stdio[3].write(`${JSON.stringify({ id: this.#nextId++, method, params, sessionId: this.#sessionId })}\0`);
    return call.promise;
  }

  async close() {
    this.#sessionId = undefined;
    await Promise.all([once(this.#process, "exit"), this.call("Browser.close").catch(() => {})]);
  }

  // Runs `callback` in the page, with JSON copies of the arguments.
  async evaluate(callback, ...args) {
    const { result, exceptionDetails } = await this.call("Runtime.evaluate", {
      expression: `(${callback})(...${JSON.stringify(args)})`, returnByValue: true, awaitPromise: true,
    });
    if (exceptionDetails) throw new Error(exceptionDetails.exception.description);
    return result.value;
  }

  waitForPaint() {
    return this.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
  }

  async open(path, { width = 1280, height = 800, isPhone = false } = {}) {
    await this.call("Emulation.setDeviceMetricsOverride", { width, height, deviceScaleFactor: 1, mobile: isPhone });
    await this.call("Emulation.setTouchEmulationEnabled", { enabled: isPhone });
    await this.setTheme("light");
    const loaded = new Promise((resolve) => (this.#onLoad = resolve));
    await this.call("Page.navigate", { url: pathToFileURL(path).href });
    await loaded;
    await this.waitForPaint();
  }

  setTheme(value) {
    return this.call("Emulation.setEmulatedMedia", { features: [{ name: "prefers-color-scheme", value }] });
  }

  getTexts(selector) {
    return this.evaluate((query) => [...document.querySelectorAll(query)].map((node) => node.innerText), selector);
  }

  async getText(selector) {
    return (await this.getTexts(selector)).join("\n");
  }

  // Scrolls to the first match whose text starts with `prefix`, and returns its rectangle.
  getBox(selector, prefix = "") {
    return this.evaluate((query, text) => {
      const node = [...document.querySelectorAll(query)].find(({ textContent }) => textContent.startsWith(text));
      if (!node) throw new Error(`no ${query} starts with "${text}"`);
      node.scrollIntoView({ block: "center" });
      return node.getBoundingClientRect().toJSON();
    }, selector, prefix);
  }

  async getCentre(selector, prefix) {
    const { x, y, width, height } = await this.getBox(selector, prefix);
    return { x: x + width / 2, y: y + height / 2 };
  }

  hover(point) {
    return this.call("Input.dispatchMouseEvent", { type: "mouseMoved", ...point });
  }

  async drag(from, to, clickCount = 1) {
    const send = (type, point) => this.call("Input.dispatchMouseEvent", { type, ...point, button: "left", clickCount });
    await send("mousePressed", from);
    if (to != from) await send("mouseMoved", to);
    await send("mouseReleased", to);
  }

  async click(selector, prefix) {
    const point = await this.getCentre(selector, prefix);
    await this.drag(point, point);
  }

  // One point is a tap, and several are a swipe.
  async touch(...points) {
    await this.waitForPaint();
    for (const [i, point] of points.entries())
      await this.call("Input.dispatchTouchEvent", { type: i ? "touchMove" : "touchStart", touchPoints: [point] });
    await this.call("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    await this.waitForPaint();
  }

  async press(key, { shift = false } = {}) {
    const event = { key, windowsVirtualKeyCode: KEY_CODES[key], modifiers: shift ? SHIFT_MODIFIER : 0 };
    await this.call("Input.dispatchKeyEvent", { type: "keyDown", ...event, text: key == "Enter" ? "\r" : undefined });
    await this.call("Input.dispatchKeyEvent", { type: "keyUp", ...event });
  }
}
