// @ts-check
// Uses the pages that page_test.go writes, as a reader would.
import assert from "node:assert/strict";
import { chartBoxes, desktop, figures, onPage, phone, text, texts } from "../../webpage/browsertest/browser.mjs";
import { testChart, testLayout, testSteps } from "../../webpage/browsertest/shared.mjs";

/**
 * @typedef {object} Figures
 * @property {string} Text what the terminal shows
 * @property {{purpose: string, copy?: string}[]} Steps
 * @property {{days: {saved_usd: number}[], sessions: {title?: string}[]}} Report
 */
const [week, empty] = ["week", "empty"].map((name) => /** @type {Figures} */ (figures(name)));

testChart("week", [2, 3, 4, 5, 6, 7, 8].map((day) => `2026-03-0${day}`));
testSteps("empty", empty.Steps);
for (const name of ["week", "year", "unpriced"]) testLayout(name);

/** @type {(words: string) => string} */
const oneLine = (words) => words.replace(/\s+/g, " ").trim();

onPage("it says what the terminal says", "week", phone, async (page) => {
  const terminal = oneLine(week.Text);
  const sentences = await texts(page, "h1, header .faint, .figures dd, #steps p, #steps code, footer li");
  const rows = await page.$$eval("tbody tr", (all) => all.map((row) => Array.from(row.cells, (cell) => cell.textContent).slice(1).join(" ")));
  assert.equal(rows.length, week.Report.days.length + week.Report.sessions.length);
  assert.match(sentences[0], /^Saved an estimated \$7\.20 net at API prices/);
  for (const part of [...sentences, ...rows]) assert.ok(terminal.includes(oneLine(part)), part);
  assert.ok((await text(page, "#Sessions tbody th")).startsWith(`${week.Report.sessions[0].title} `));
});

onPage("a saving is drawn above the axis, and a loss below", "week", desktop, async (page) => {
  const [axis] = await chartBoxes(page, "#zero");
  const sides = (await chartBoxes(page, ".day")).map((bar) => Math.sign(axis.y - bar.y));
  assert.deepEqual(sides, week.Report.days.map((day) => Math.sign(day.saved_usd)));
  assert.deepEqual(await texts(page, '#Days .loss [data-label="Net"]'), ["$0.30 LOST", "$1.10 LOST"]);
});
