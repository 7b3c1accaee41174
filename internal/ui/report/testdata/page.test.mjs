// @ts-check
// Uses the pages that browser_test.go writes, as a reader would.
import assert from "node:assert/strict";
import { chartBoxes, desktop, figures, leave, onPage, phone, tabTo, text, texts } from "../../webpage/browsertest/browser.mjs";
import { testChart, testLayout, testSteps } from "../../webpage/browsertest/shared.mjs";

/**
 * @typedef {import("puppeteer-core").Page} Page
 * @typedef {{tool: string, subject: string, tokens: number, elided: boolean}} Result
 * @typedef {object} Report
 * @property {string} title
 * @property {number} live_tokens
 * @property {{results: number}} [proxy]
 * @property {Result[]} results
 * @property {{requests: object[], cuts: {request: number, at: string, reason: string}[]}} timeline
 * @property {{purpose: string, copy?: string}[]} next_steps
 */
const [demo, hostile, edits, proxied] = ["demo", "hostile", "edits", "proxied"].map((name) => /** @type {Report} */ (figures(name)));

testChart("hostile", hostile.timeline.requests.map((_, i) => `Request ${i + 1} · 2026-03-02`));
testSteps("hostile", hostile.next_steps);
for (const name of ["demo", "hostile", "edits", "proxied"]) testLayout(name);

onPage("transcript text stays text", "hostile", desktop, async (page) => {
  assert.equal(await text(page, "h1"), hostile.title);
  assert.equal(await page.title(), `${hostile.title} · gobstopper`);
  assert.ok((await texts(page, "#results code")).includes(hostile.title));
  await page.type("#filter", "<b>x");
  assert.match(await text(page, "#summary"), /“<b>x”/);
});

/**
 * @param {Page} page
 * @param {number} n the position of one of the demo's cuts
 * @returns {Promise<void>}
 */
async function expectCut(page, n) {
  const cut = demo.timeline.cuts[n];
  const caption = await text(page, "#caption");
  assert.match(caption, new RegExp(`^Request ${cut.request + 1} .* cut ${n + 1}: `));
  assert.ok(caption.endsWith(cut.reason), caption);
}

onPage("any part of a cut's circle gives that cut", "demo", desktop, async (page) => {
  const circles = await chartBoxes(page, "circle");
  assert.equal(circles.length, demo.timeline.cuts.length);
  for (const [n, circle] of circles.entries()) {
    for (const off of [-4, 4]) {
      await page.mouse.move(circle.x + off, circle.y);
      await expectCut(page, n);
    }
  }
});

onPage("a tap near a cut's circle gives that cut", "demo", phone, async (page) => {
  for (const [n, circle] of (await chartBoxes(page, "circle")).entries()) {
    await page.touchscreen.tap(circle.x - 3, circle.y + 3);
    await expectCut(page, n);
  }
});

onPage("keys go from cut to cut, and open the list with their times", "demo", desktop, async (page) => {
  await tabTo(page, "#chart");
  for (const n of demo.timeline.cuts.keys()) {
    await page.keyboard.press("PageDown");
    await expectCut(page, n);
  }
  await page.keyboard.press("PageUp");
  await expectCut(page, demo.timeline.cuts.length - 2);
  await tabTo(page, "#cuts summary");
  await page.keyboard.press("Enter");
  const times = (await texts(page, "#cuts li")).map((line) => line.split(" · ")[1]);
  assert.deepEqual(times, demo.timeline.cuts.map((cut) => cut.at.slice(0, 16).replace("T", " ")));
});

/** @type {(page: Page) => Promise<number[]>} */
const numbers = async (page) => (await texts(page, "#results td:first-child")).map(Number);
/** @type {(page: Page) => Promise<string[]>} */
const tools = (page) => texts(page, "#results td:nth-child(2)");
/** @type {(column: number) => string} */
const heading = (column) => `#results th:nth-child(${column}) button`;

onPage("a heading sorts by its column", "demo", desktop, async (page) => {
  /** @type {(key: (result: Result, number: number) => number) => Promise<void>} */
  const expectOrder = async (key) => {
    const keys = (await numbers(page)).map((number) => key(demo.results[number - 1], number));
    assert.equal(keys.length, demo.results.length);
    assert.deepEqual(keys, keys.toSorted((a, b) => a - b));
  };
  await expectOrder((result) => -result.tokens);
  await page.click(heading(4));
  await expectOrder((result) => result.tokens);
  await page.tap(heading(1));
  await expectOrder((_, number) => number);
  await page.tap(heading(1));
  await expectOrder((_, number) => -number);
  await tabTo(page, heading(5));
  await page.keyboard.press("Enter");
  await expectOrder((result) => (result.elided ? 0 : 1));
});

onPage("the count follows the filter, and no match is said in words", "demo", phone, async (page) => {
  const all = demo.results.length;
  const count = () => text(page, "h2:has(#matches)");
  const keptReads = demo.results.filter((result) => result.tool === "Read" && !result.elided);
  const tokens = keptReads.reduce((sum, result) => sum + result.tokens, 0);
  await page.type("#filter", "KEPT read");
  assert.deepEqual(await tools(page), keptReads.map((result) => result.tool));
  assert.equal(await count(), `${keptReads.length} of ${all} results in the context`);
  assert.equal(await text(page, "#summary"), `${tokens.toLocaleString("en")} tokens in what matches.`);

  await page.type("#filter", "zz");
  assert.equal(await count(), `0 of ${all} results in the context`);
  assert.equal(await text(page, "#summary"), "No tool, call or reason matches “KEPT readzz”.");
  assert.deepEqual(await texts(page, "#results th"), []);

  await page.tap("#clear");
  await page.waitForSelector("#clear", { hidden: true });
  assert.equal(await count(), `${all} results in the context`);
  assert.equal((await numbers(page)).length, all);
});

onPage("a tool's name outranks a mention of it, until a heading is pressed", "edits", desktop, async (page) => {
  assert.equal(edits.results.toSorted((a, b) => b.tokens - a.tokens)[0].subject, "git commit --no-edit");
  await page.type("#filter", "Edit");
  assert.deepEqual(await tools(page), ["Edit", "MultiEdit", "Bash"]);
  await page.click(heading(2));
  assert.deepEqual(await tools(page), ["Bash", "Edit", "MultiEdit"]);
});

onPage("filtering and sorting start at the first row", "demo", desktop, async (page) => {
  const scrolled = () => page.$eval("#scroller", (box) => box.scrollTop);
  for (const act of [() => page.type("#filter", "e"), () => page.click(heading(1))]) {
    await page.$eval("#scroller", (box) => box.scrollTo(0, 900));
    assert.equal(await scrolled(), 900);
    await act();
    assert.equal(await scrolled(), 0);
  }
});

onPage("Back and a reload show the same rows", "demo", desktop, async (page) => {
  await page.type("#filter", "grep");
  await page.click(heading(1));
  const before = await numbers(page);
  assert.ok(before.length < demo.results.length);
  for (const comeBack of [() => leave(page).then(() => page.goBack()), () => page.reload()]) {
    await comeBack();
    assert.equal(await page.$eval("input", (input) => input.value), "grep");
    assert.deepEqual(await numbers(page), before);
  }
});

onPage("the floor and stale are explained", "demo", phone, async (page) => {
  assert.match(await text(page, "#terms"), /stale once .* newest 8 results .* last 8 messages\.\s+The floor is .* here 40k tokens/);
});

onPage("a proxied session has its live size, and its cut results can be found", "proxied", desktop, async (page) => {
  assert.equal(await text(page, ".figures b"), `${Math.round(proxied.live_tokens / 1000)}k`);
  assert.match(await text(page, "#background"), /^The proxy sends \d+ results as markers/);
  await page.type("#filter", "live");
  assert.equal((await numbers(page)).length, proxied.proxy?.results);
});
