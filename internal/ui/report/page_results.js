// @ts-check

/**
 * How the reader has arranged the table. It is kept in the history entry, so that Back and a reload show the same rows.
 * @typedef {object} View
 * @property {string} filter
 * @property {number} column the one that is sorted by
 * @property {boolean} ascending
 * @property {boolean} toolsFirst whether a match in the tool's name outranks the sorting. Typing sets it, and sorting clears it.
 */

/**
 * @typedef {object} Result
 * @property {HTMLTableRowElement} row
 * @property {string[]} keys what each column sorts by
 * @property {string} tool in lower case
 * @property {string} text all that the filter searches, in lower case
 * @property {number} tokens
 */

const columns = { tool: 1, call: 2, tokens: 3, reason: 4 };
const collator = new Intl.Collator(undefined, { numeric: true });

/**
 * @param {HTMLTableRowElement} row
 * @returns {Result}
 */
function readResult(row) {
  const keys = Array.from(row.cells, (cell) => cell.dataset.value ?? cell.textContent ?? "");
  const text = [keys[columns.tool], keys[columns.call], keys[columns.reason]].join(" ").toLowerCase();
  return { row, keys, text, tool: keys[columns.tool].toLowerCase(), tokens: Number(keys[columns.tokens]) };
}

/**
 * Ranks a tool that is named exactly above one that is named in part, and that above any other.
 * @param {Result} result
 * @param {string[]} words
 * @returns {number} lowest for the best match
 */
function rank(result, words) {
  if (words.includes(result.tool)) return 0;
  return words.some((word) => result.tool.includes(word)) ? 1 : 2;
}

/**
 * Returns the results that hold every word of the filter, in order, and says what they are.
 * @param {Result[]} results
 * @param {View} view
 * @returns {{matches: Result[], summary: string}}
 */
function select(results, view) {
  const words = view.filter.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = results.filter((result) => words.every((word) => result.text.includes(word)));
  const sign = view.ascending ? 1 : -1;
  matches.sort((a, b) => sign * collator.compare(a.keys[view.column], b.keys[view.column]));
  if (words.length === 0) return { matches, summary: "" };
  if (matches.length === 0) return { matches, summary: `No tool, call or reason matches “${view.filter.trim()}”.` };

  const tokens = matches.reduce((sum, result) => sum + result.tokens, 0);
  let summary = `${tokens.toLocaleString("en")} tokens in what matches.`;
  if (view.toolsFirst && new Set(matches.map((result) => rank(result, words))).size > 1) {
    matches.sort((a, b) => rank(a, words) - rank(b, words));
    summary += " Matches in the tool’s name come first.";
  }
  return { matches, summary };
}

/** The table of results, with its filter and the headings that sort it. */
class ResultTable {
  /** @param {HTMLTableElement} table */
  constructor(table) {
    /** @type {(id: string) => HTMLElement} */
    const byID = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
    this.input = /** @type {HTMLInputElement} */ (byID("filter"));
    this.clear = byID("clear");
    this.count = byID("matches");
    this.summary = byID("summary");
    this.scroller = byID("scroller");
    this.headings = Array.from(table.rows[0].cells);
    this.body = table.tBodies[0];
    this.results = Array.from(this.body.rows, readResult);
    /** @type {View} */
    this.view = { filter: "", column: columns.tokens, ascending: false, toolsFirst: false };
  }

  /** @returns {void} */
  listen() {
    this.input.hidden = false;
    this.input.addEventListener("input", () => this.change({ filter: this.input.value, toolsFirst: true }));
    this.clear.addEventListener("click", () => {
      this.change({ filter: "" });
      this.input.focus();
    });
    this.headings.forEach((heading, column) => {
      heading.addEventListener("click", () => {
        const ascending = column === this.view.column ? !this.view.ascending : column !== columns.tokens;
        this.change({ column, ascending, toolsFirst: false });
      });
    });
    if (history.state) this.change(history.state);
  }

  /**
   * Shows the rows of a new view, from the first.
   * @param {Partial<View>} changes
   * @returns {void}
   */
  change(changes) {
    const view = Object.assign(this.view, changes);
    const { matches, summary } = select(this.results, view);
    this.body.replaceChildren();
    for (const { row } of matches) this.body.append(row);
    this.headings.forEach((heading) => heading.removeAttribute("aria-sort"));
    this.headings[view.column].setAttribute("aria-sort", view.ascending ? "ascending" : "descending");
    if (this.input.value !== view.filter) this.input.value = view.filter;
    this.count.textContent = summary ? `${matches.length.toLocaleString("en")} of ` : "";
    this.summary.textContent = summary;
    this.clear.hidden = matches.length > 0;
    this.scroller.hidden = matches.length === 0;
    this.scroller.scrollTop = 0;
    history.replaceState(view, "");
  }
}

const table = document.getElementById("results");
if (table instanceof HTMLTableElement) new ResultTable(table).listen();
