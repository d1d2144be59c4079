// The page's building blocks. Text only ever becomes text nodes, so a name cannot become markup.

const data = JSON.parse(document.getElementById("data").textContent);
const summary = data.summary;
const isImported = summary.source != "passclock";
const main = document.querySelector("main");
const SERIES_COLOUR_COUNT = 10;
const INITIAL_ROW_COUNT = 15;

// Falsy children are skipped, and arrays are flattened.
function element(tag, properties, ...children) {
  return appendChildren(Object.assign(document.createElement(tag), properties), children);
}

function appendChildren(parent, children) {
  for (const child of children.flat(Infinity)) if (child) parent.append(child);
  return parent;
}

function setChildren(parent, ...children) {
  parent.replaceChildren();
  appendChildren(parent, children);
}

const clamp = (value, min, max) => Math.min(Math.max(value, min), max);
const getThemeColour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();
const formatFixed = (value, digits) => (value == null ? "–" : value.toFixed(digits));
const formatMs = (value) => formatFixed(value, value < 1 ? 3 : 2);
const countFormat = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });
const formatCount = (value) => (value == null ? "–" : countFormat.format(value));
const formatPercent = (share) => (share == null ? "–" : `${(share * 100).toFixed(share < 0.1 ? 1 : 0)}%`);
const formatQuantity = (count, singular, plural = `${singular}s`) => `${formatCount(count)} ${count == 1 ? singular : plural}`;
const joinDetails = (parts) => parts.filter(Boolean).join(" · ");
const createNote = (text) => element("p", { className: "muted" }, text);
const createSection = (title, ...children) => element("section", {}, element("h2", {}, title), children);
const createLink = (text, onclick) => element("button", { className: "link", onclick }, text);

// A name has one colour throughout the page.
const nameColours = new Map();
function getNameColour(name) {
  if (!nameColours.has(name)) nameColours.set(name, `series-${nameColours.size % SERIES_COLOUR_COUNT}`);
  return nameColours.get(name);
}

function createBar(share, colour) {
  const style = `width: ${Math.min(share ?? 0, 1) * 100}%; background: var(--${colour})`;
  return element("div", { className: "track" }, element("div", { style }));
}

// `columns` maps each heading to a function from an item to its cell.
function createTable(items, columns) {
  const body = element("tbody");
  const addRows = (batch) => batch.forEach((item) => body.append(
    element("tr", {}, Object.values(columns).map((getCell) => element("td", {}, getCell(item))))));
  addRows(items.slice(0, INITIAL_ROW_COUNT));
  const head = element("tr", {}, Object.keys(columns).map((name) => element("th", {}, name)));
  const scroller = element("div", { className: "scroll", tabIndex: 0 }, element("table", {}, element("thead", {}, head), body));
  const expander = items.length > INITIAL_ROW_COUNT && element("button", {
    onclick: () => { addRows(items.slice(INITIAL_ROW_COUNT)); expander.remove(); scroller.focus({ preventScroll: true }); },
  }, `Show all ${formatCount(items.length)}`);
  return [scroller, expander];
}

function createTableSection(title, items, columns, note) {
  return items.length && createSection(title, note && createNote(note), createTable(items, columns));
}
