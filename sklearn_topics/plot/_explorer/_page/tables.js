// Tables, on the page and as CSV files.
import { byId, download, html } from "./dom.js";

// A spreadsheet runs a cell that starts like this as a formula, even one in quotation marks.
const FORMULA_START = /^[\t\r\n]|^\s*[=+\-@＝＋－＠]/;

function csvCell(value) {
  if (typeof value !== "string") {
    return value ?? "";
  }
  return `"${FORMULA_START.test(value) ? "'" : ""}${value.replaceAll('"', '""')}"`;
}

/** Make a button download a table. The function gives the file's name and one object per row. */
export function offerCsv(id, makeTable) {
  byId(id).title = "Download this table as CSV";
  byId(id).addEventListener("click", () => {
    const [name, records] = makeTable();
    const rows = [Object.keys(records[0] ?? {}), ...records.map(Object.values)];
    const lines = rows.map((row) => `${row.map(csvCell).join(",")}\r\n`);
    // Excel reads UTF-8 only after a byte order mark.
    download(`${name}.csv`, "text/csv", `\ufeff${lines.join("")}`);
  });
}

/**
 * A table that scrolls by itself. A column has a title, a function from a row to its cell's
 * content, and perhaps a class and a direction of sorting. The first column heads the rows.
 * The option detail is a function that may give a row a second line, as wide as the table.
 */
export function dataTable(label, allColumns, rows, { className = "", detail } = {}) {
  const columns = allColumns.filter(Boolean);
  const heading = ({ title, kind, sort }) =>
    html("th", { scope: "col", class: kind, "aria-sort": sort }, title);
  const cellsOf = (row) =>
    columns.map(({ cell, kind }, i) =>
      html(i ? "td" : "th", { scope: i ? undefined : "row", class: kind }, cell(row)),
    );
  const detailRow = (content) =>
    content && html("tr", { class: "detail" }, html("td", { colspan: columns.length }, content));
  return html(
    "div",
    { class: `scroller ${className}`, role: "group", "aria-label": label, tabindex: 0 },
    html(
      "table",
      {},
      html("thead", {}, html("tr", {}, columns.map(heading))),
      html(
        "tbody",
        {},
        rows.map((row) => [html("tr", {}, cellsOf(row)), detailRow(detail?.(row))]),
      ),
    ),
  );
}
