// @ts-check
"use strict";

/**
 * Sorts the table by the column whose heading is pressed. A second press reverses the order.
 * @param {HTMLTableElement} table
 * @returns {void}
 */
function makeSortable(table) {
  const headings = Array.from(table.rows[0].cells);
  const body = table.tBodies[0];
  const collator = new Intl.Collator(undefined, { numeric: true });
  headings.forEach((heading, column) => {
    heading.addEventListener("click", () => {
      const reversed = heading.ariaSort === "ascending" ? "descending" : "ascending";
      const order = heading.ariaSort ? reversed : heading.dataset.first ?? null;
      const sign = order === "ascending" ? 1 : -1;
      const keyed = Array.from(body.rows, (row) => ({ row, key: sortKey(row.cells[column]) }));
      keyed.sort((a, b) => sign * collator.compare(a.key, b.key));
      body.replaceChildren();
      for (const { row } of keyed) body.append(row);
      for (const other of headings) other.ariaSort = other === heading ? order : null;
    });
  });
}

/**
 * @param {HTMLTableCellElement} cell
 * @returns {string}
 */
function sortKey(cell) {
  return cell.dataset.value ?? cell.textContent ?? "";
}

/**
 * Shows only the rows that hold every word in the input.
 * @param {HTMLTableElement} table
 * @param {HTMLInputElement} input
 * @returns {void}
 */
function makeFilterable(table, input) {
  input.hidden = false;
  input.addEventListener("input", () => {
    const words = input.value.toLowerCase().split(/\s+/);
    for (const row of Array.from(table.tBodies[0].rows)) {
      const text = (row.textContent ?? "").toLowerCase();
      row.hidden = !words.every((word) => text.includes(word));
    }
  });
}

/**
 * Describes the request that is under the pointer.
 * @param {Element} plot
 * @param {Element} pointer the line that marks the request
 * @param {Element} caption
 * @param {string[]} readouts one for each request
 * @returns {void}
 */
function followPointer(plot, pointer, caption, readouts) {
  const resting = caption.textContent;
  plot.addEventListener("pointermove", (event) => {
    const box = plot.getBoundingClientRect();
    const across = (/** @type {PointerEvent} */ (event).clientX - box.left) / box.width;
    const request = Math.max(0, Math.min(readouts.length - 1, Math.floor(across * readouts.length)));
    for (const end of ["x1", "x2"]) pointer.setAttribute(end, `${(100 * (request + 0.5)) / readouts.length}%`);
    pointer.setAttribute("visibility", "visible");
    caption.textContent = readouts[request];
  });
  plot.addEventListener("pointerleave", () => {
    pointer.setAttribute("visibility", "hidden");
    caption.textContent = resting;
  });
}

/** @returns {void} */
function start() {
  const [table, filter, plot, pointer, caption, readouts] = ["results", "filter", "plot", "pointer", "readout", "readouts"].map(
    (id) => document.getElementById(id),
  );
  if (table instanceof HTMLTableElement && filter instanceof HTMLInputElement) {
    makeSortable(table);
    makeFilterable(table, filter);
  }
  if (plot && pointer && caption && readouts) {
    followPointer(plot, pointer, caption, JSON.parse(readouts.textContent ?? "[]"));
  }
}

start();
