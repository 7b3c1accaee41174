// @ts-check
// The tests of what every page has: its chart, its next steps, and a layout that fits.
import assert from "node:assert/strict";
import { chartBoxes, desktop, largePhone, leave, onPage, phone, tabTo, text, texts } from "./browser.mjs";

/** @typedef {import("puppeteer-core").Page} Page */

/**
 * Tests that the chart answers to mouse, touch and keyboard.
 * @param {string} name the report's
 * @param {string[]} starts how the readout of each step starts. There must be from 5 to 100 steps.
 * @returns {void}
 */
export function testChart(name, starts) {
  const last = starts.length - 1;
  /** @type {(page: Page, step: number) => Promise<void>} */
  const expectStep = async (page, step) => assert.equal((await text(page, "#caption")).slice(0, starts[step].length), starts[step]);
  /** @type {(page: Page, step: number) => Promise<[number, number]>} */
  const footOf = async (page, step) => {
    const [plot] = await chartBoxes(page, "#plot");
    return [Math.round(plot.left + ((plot.right - plot.left) * (step + 0.5)) / starts.length), Math.round(plot.bottom - 2)];
  };

  onPage("the mouse reads the step under it, and a click keeps that", name, desktop, async (page) => {
    const resting = await text(page, "#caption");
    for (const step of [0, 3, last]) {
      await page.mouse.move(...(await footOf(page, step)));
      await expectStep(page, step);
    }
    await page.mouse.move(1, 1);
    assert.equal(await text(page, "#caption"), resting);
    await page.mouse.click(...(await footOf(page, 2)));
    await page.mouse.move(1, 1);
    await expectStep(page, 2);
    await page.mouse.click(1, 1);
    assert.equal(await text(page, "#caption"), resting);
  });

  onPage("a tap or a drag reads a step, which stays when the finger lifts", name, phone, async (page) => {
    await page.touchscreen.tap(...(await footOf(page, 3)));
    await expectStep(page, 3);
    await page.touchscreen.touchStart(...(await footOf(page, 0)));
    for (const step of [last - 2, last - 1]) await page.touchscreen.touchMove(...(await footOf(page, step)));
    await page.touchscreen.touchEnd();
    await page.waitForSelector(`#chart[aria-valuenow="${last}"]`);
    await expectStep(page, last - 1);
  });

  onPage("Tab reaches the chart, and keys move along it", name, desktop, async (page) => {
    await tabTo(page, "#chart");
    await expectStep(page, 0);
    /** @type {[import("puppeteer-core").KeyInput, number][]} */
    const moves = [["ArrowLeft", 0], ["ArrowRight", 1], ["End", last], ["ArrowRight", last], ["ArrowLeft", last - 1], ["Home", 0]];
    for (const [key, step] of moves) {
      await page.keyboard.press(key);
      await expectStep(page, step);
    }
    assert.equal(await page.$eval("#chart", (chart) => chart.ariaValueText), await text(page, "#caption"));
  });
}

/**
 * Tests that the page shows the next steps, and that the first one's button copies it exactly.
 * @param {string} name the report's
 * @param {{purpose: string, copy?: string}[]} steps
 * @returns {void}
 */
export function testSteps(name, steps) {
  const toCopy = steps.flatMap((step) => step.copy ?? []);
  /** @type {(page: Page) => Promise<string>} */
  const paste = async (page) => {
    await leave(page);
    await page.click("textarea");
    await page.keyboard.down("Control");
    await page.keyboard.press("v");
    await page.keyboard.up("Control");
    await page.waitForFunction(() => document.querySelector("textarea")?.value);
    return page.$eval("textarea", (area) => area.value);
  };

  onPage("a button copies its command by keyboard", name, desktop, async (page) => {
    assert.deepEqual(await texts(page, "#steps p"), steps.map((step) => step.purpose));
    assert.deepEqual(await texts(page, "#steps code"), toCopy);
    await tabTo(page, "#steps button");
    await page.keyboard.press("Enter");
    await page.waitForSelector("#steps button::-p-text(Copied)");
    assert.equal(await paste(page), toCopy[0]);
  });

  onPage("a button copies its command by touch", name, phone, async (page) => {
    await (await page.$$("#steps button")).at(-1)?.tap();
    await page.waitForSelector("#steps button::-p-text(Copied)");
    assert.equal(await paste(page), toCopy.at(-1));
  });

  onPage("where copying is refused, the command is selected", name, desktop, async (page) => {
    await page.evaluate(() => {
      navigator.clipboard.writeText = () => Promise.reject(new Error("refused"));
    });
    await page.click("#steps button");
    await page.waitForSelector("#steps button::-p-text(Selected)");
    assert.equal(await page.evaluate(() => getSelection()?.toString()), toCopy[0]);
  });
}

/**
 * Runs in the page.
 * @returns {string[]} the markup of each element whose content is wider than it, and of each label of the chart that
 * is off the page or touches another
 */
function misfits() {
  for (const details of document.querySelectorAll("details")) details.open = true;
  const tooWide = Array.from(document.querySelectorAll("html, body :not(svg, svg *, input)")).filter(
    (element) => element.clientWidth > 0 && element.scrollWidth > element.clientWidth + 1,
  );
  const labels = Array.from(document.querySelectorAll("#plot text"), (element) => ({ element, box: element.getBoundingClientRect() })).filter(
    ({ box }) => box.width > 0,
  );
  /** @type {(a: DOMRect, b: DOMRect) => boolean} */
  const touch = (a, b) => a !== b && a.left < b.right + 2 && b.left < a.right + 2 && a.top + 3 < b.bottom && b.top + 3 < a.bottom;
  const misplaced = labels.filter(({ box }) => box.left < 0 || box.right > innerWidth || labels.some((other) => touch(box, other.box)));
  return [...tooWide, ...misplaced.map((label) => label.element)].map((element) => element.outerHTML.slice(0, 200));
}

/**
 * Tests that no text is clipped or overlaps, from a small phone up, and that a report's own text made no markup.
 * @param {string} name the report's
 * @returns {void}
 */
export function testLayout(name) {
  onPage("everything fits, at every width", name, phone, async (page) => {
    const narrowestWide = { ...desktop, width: 780 };
    for (const viewport of [phone, largePhone, narrowestWide, desktop]) {
      await page.setViewport(viewport);
      assert.deepEqual(await page.evaluate(misfits), [], `at ${viewport.width} px`);
    }
    assert.equal(await page.$("img, [onerror], [src], [href], script:not([type])"), null);
  });
}
