// @ts-check
"use strict";

/**
 * Uses the page as a reader would, and returns what browser_test.go judges.
 * @param {Document} page
 * @returns {object}
 */
function drive(page) {
  /** @type {(selector: string) => HTMLElement[]} */
  const all = (selector) => Array.from(page.querySelectorAll(selector));
  /** @type {(column: number) => (string | null)[]} */
  const shown = (column) =>
    all(`#results td:nth-child(${column})`).filter((cell) => cell.checkVisibility()).map((cell) => cell.textContent);

  /** @type {Record<string, number[]>} */
  const orders = { "at first": shown(1).map(Number) };
  for (const [name, column] of Object.entries({ tokens: 4, number: 1, reversed: 1, disposition: 5 })) {
    all(`#results th:nth-child(${column}) button`)[0].click();
    orders[name] = shown(1).map(Number);
  }
  const subjects = shown(3);

  const filter = /** @type {HTMLInputElement} */ (all("#filter")[0]);
  filter.value = "RECENT kept";
  filter.dispatchEvent(new Event("input"));

  const plot = all("#plot")[0];
  plot.dispatchEvent(new PointerEvent("pointermove", { clientX: plot.getBoundingClientRect().right }));

  return {
    orders,
    subjects,
    filtered: shown(5),
    heading: all("h1")[0].textContent,
    title: page.title,
    readout: all("#readout")[0].textContent,
    foreign: all("img, [onerror], [src], [href]").length,
    scripts: all("script").length,
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
  };
}

addEventListener("load", () => {
  document.getElementsByTagName("output")[0].textContent = JSON.stringify(drive(frames[0].document));
});
