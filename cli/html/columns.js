// Decodes the columns that column.c writes, and computes statistics over some of their rows.

const NS_PER_MS = 1e6;
const HISTOGRAM_BIN_COUNT = 40;
const CELL = { NEGATIVE: 1, ROW: 2, MERGED: 4, CALLS: 8, FLAGGED: 16 };
const DIGIT_VALUES = new Uint8Array(128);
[..."ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"]
  .forEach((digit, value) => (DIGIT_VALUES[digit.charCodeAt(0)] = value));

// Returns an array for each field of a cell, in row order.
function decodeColumn([length, text] = [0, ""]) {
  const column = { length };
  for (const field of ["row", "count", "flagged"]) column[field] = new Uint32Array(length);
  for (const field of ["total", "min", "max", "calls"]) column[field] = new Float64Array(length);
  let offset = 0;
  const peekLowBit = () => DIGIT_VALUES[text.charCodeAt(offset)] & 1;
  const readUnsigned = () => {
    for (let value = 0, scale = 1; ; scale *= 32) {
      const digit = DIGIT_VALUES[text.charCodeAt(offset++)];
      value += (digit & 31) * scale;
      if (digit < 32) return value;
    }
  };
  const readSigned = () => (peekLowBit() ? -1 : 1) * Math.floor(readUnsigned() / 2);
  for (let i = 0, row = 0; i < length; i++, row++) {
    const hasMask = peekLowBit();
    const magnitude = Math.floor(readUnsigned() / 2);
    const mask = hasMask ? readUnsigned() : 0;
    const total = column.total[i] = mask & CELL.NEGATIVE ? -magnitude : magnitude;
    column.row[i] = row += mask & CELL.ROW ? readSigned() : 0;
    column.count[i] = mask & CELL.MERGED ? readUnsigned() : 1;
    column.min[i] = mask & CELL.MERGED ? readSigned() : total;
    column.max[i] = mask & CELL.MERGED ? readSigned() : total;
    column.calls[i] = mask & CELL.CALLS ? readUnsigned() : column.count[i];
    column.flagged[i] = mask & CELL.FLAGGED ? readUnsigned() : 0;
  }
  return column;
}

// The index of the first of the ascending `values` that is not below `target`.
function findLowerBound(values, target) {
  let low = 0;
  for (let high = values.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (values[middle] < target) low = middle + 1;
    else high = middle;
  }
  return low;
}

// `rows` is {first, end}, with an optional predicate `includes`.
function forEachCell(column, { first, end, includes }, callback) {
  for (let i = findLowerBound(column.row, first); i < column.length && column.row[i] < end; i++)
    if (!includes || includes(column.row[i])) callback(i);
}

function sumColumn(column, rows) {
  const sum = { count: 0, total: 0, calls: 0, flagged: 0, min: Infinity, max: -Infinity, last: null };
  forEachCell(column, rows, (i) => {
    sum.count += column.count[i];
    sum.total += column.total[i];
    sum.calls += column.calls[i];
    sum.flagged += column.flagged[i];
    sum.min = Math.min(sum.min, column.min[i]);
    sum.max = Math.max(sum.max, column.max[i]);
    sum.last = column.count[i] == 1 ? column.total[i] : null;
  });
  return sum;
}

// Returns null if a cell is merged, since its values are then unknown.
function getSortedValues(column, rows, valueCount) {
  const values = new Float64Array(valueCount);
  let cellCount = 0;
  forEachCell(column, rows, (i) => (values[cellCount++] = column.total[i]));
  return cellCount == valueCount ? values.sort() : null;
}

// The same rule as round_bin_width in analysis/series.c.
function roundBinWidth(p99) {
  const minWidth = p99 * 1.15 / HISTOGRAM_BIN_COUNT;
  if (!(minWidth > 0)) return 1 / HISTOGRAM_BIN_COUNT;
  const decade = 10 ** Math.floor(Math.log10(minWidth));
  return ([1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 6.25, 7.5].find((step) => step * decade >= minWidth) ?? 10) * decade;
}

// Returns a statistics object of `report --json`, or null without values.
function computeStats(column, rows, unit = NS_PER_MS) {
  const { count: n, total, min, max } = sumColumn(column, rows);
  if (!n) return null;
  const stats = { n, min: min / unit, mean: total / n / unit, max: max / unit };
  const values = getSortedValues(column, rows, n);
  if (!values) return stats;
  for (const percent of [50, 95, 99]) stats[`p${percent}`] = values[Math.ceil(n * percent / 100) - 1] / unit;
  const slowest = values.subarray(n - Math.ceil(n / 100));
  stats.top_percent_mean = slowest.reduce((sum, value) => sum + value, 0) / slowest.length / unit;
  stats.bin_width = roundBinWidth(stats.p99);
  stats.bins = new Array(HISTOGRAM_BIN_COUNT).fill(0);
  for (const value of values)
    stats.bins[clamp(Math.floor(value / (stats.bin_width * unit)), 0, HISTOGRAM_BIN_COUNT - 1)]++;
  return stats;
}
