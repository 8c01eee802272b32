// Numbers and lists as text. A value that could not be computed is null, and shows as a dash.

const wholeNumbers = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const smallNumbers = new Intl.NumberFormat("en", { maximumSignificantDigits: 2 });
const lists = new Intl.ListFormat("en-GB");

const withMinus = (text) => text.replace(/^-(?=[0.]*$)/, "").replace("-", "−");

export const fixed = (value, digits = 2) =>
  value === null ? "–" : withMinus(value.toFixed(digits));

export const amount = (value) =>
  withMinus((Math.abs(value) < 10 ? smallNumbers : wholeNumbers).format(value));

export const percent = (fraction) =>
  fraction === null ? "–" : `${fixed(100 * fraction, Math.abs(fraction) < 0.9995 ? 1 : 0)}%`;

/** A difference between two shares, in percentage points. */
export const points = (fraction) =>
  fraction === null ? "–" : `${fraction >= 0.0005 ? "+" : ""}${fixed(100 * fraction, 1)}`;

export const interval = (low, high, format) =>
  low === null ? "–" : `${format(low)} to ${format(high)}`;

export const counted = (count, noun) => `${amount(count)} ${noun}${count === 1 ? "" : "s"}`;

export const listed = (items) => lists.format(items.map(String));

export const quoted = (texts) => listed(texts.map((text) => `“${text}”`));

/** The largest value, but above 0, so that it can scale a chart. */
export const largest = (values) => values.reduce((a, b) => Math.max(a, b), 1e-12);
