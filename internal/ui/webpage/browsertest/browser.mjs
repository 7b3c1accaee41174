// @ts-check
// Starts the browser that browsertest.go names, and opens the pages that it wrote. The browser has a scratch profile,
// and can't look up any host. It keeps no page alive for Back, so a page has to restore its own state.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";

/** @typedef {import("puppeteer-core").Page} Page */

/** @type {typeof import("puppeteer-core")} */
const puppeteer = createRequire(path.join(process.env.JS_TOOLS ?? "", "package.json"))("puppeteer-core");

/** @type {import("puppeteer-core").LaunchOptions} */
const chromium = {
  browser: "chrome",
  pipe: true,
  args: [
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--disable-back-forward-cache",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-lcd-text",
    "--disable-quic",
    ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []), // it will not start as root with one
  ],
};

/** @type {import("puppeteer-core").LaunchOptions} */
const firefox = {
  browser: "firefox",
  extraPrefsFirefox: {
    "network.dns.disabled": true,
    "network.captive-portal-service.enabled": false,
    "network.connectivity-service.enabled": false,
    "toolkit.telemetry.enabled": false,
    "browser.sessionhistory.max_total_viewers": 0,
    "dom.w3c_touch_events.enabled": 1,
  },
};

const browser = await puppeteer.launch({
  ...(process.env.BROWSER_NAME === "firefox" ? firefox : chromium),
  executablePath: process.env.BROWSER_PROGRAM,
  timeout: 120_000,
});
after(() => browser.close());

const tab = await browser.newPage();
tab.setDefaultTimeout(60_000); // only a failure waits so long, but a busy machine may need more than the default
/** @type {unknown[]} */
const errors = [];
tab.on("pageerror", (error) => errors.push(error));

export const phone = { width: 320, height: 640, hasTouch: true };
export const largePhone = { width: 390, height: 800, hasTouch: true };
export const desktop = { width: 1280, height: 900, hasTouch: true };

/**
 * Declares a test that starts on a page newly opened. It fails if a script of the page throws.
 * @param {string} title
 * @param {string} name the report's, in the Go test
 * @param {import("puppeteer-core").Viewport} viewport
 * @param {(page: Page) => Promise<void>} body
 * @returns {void}
 */
export function onPage(title, name, viewport, body) {
  test(`${title} (${name}, ${viewport.width} px)`, async () => {
    await tab.setViewport(viewport);
    await tab.goto(`${pathToFileURL(name)}.html?${randomUUID()}`); // at the same address it would be reloaded, and keep its state
    await body(tab);
    assert.deepEqual(errors.splice(0), []);
  });
}

/**
 * Goes to another page.
 * @param {Page} page
 * @returns {Promise<void>}
 */
export async function leave(page) {
  await page.goto(new URL("elsewhere.html", import.meta.url).href);
}

/**
 * @param {string} name the report's, in the Go test
 * @returns {unknown} its JSON
 */
export function figures(name) {
  return JSON.parse(readFileSync(`${name}.json`, "utf8"));
}

/**
 * @param {Page} page
 * @param {string} selector
 * @returns {Promise<string[]>} the text of each such element that is visible
 */
export function texts(page, selector) {
  return page.evaluate((selector) => {
    const visible = Array.from(document.querySelectorAll(selector)).filter((each) => each.checkVisibility());
    return visible.map((each) => each.textContent ?? "");
  }, selector);
}

/**
 * @param {Page} page
 * @param {string} selector
 * @returns {Promise<string>} the text of the first such element that is visible, or ""
 */
export async function text(page, selector) {
  return (await texts(page, selector))[0] ?? "";
}

/**
 * Scrolls the chart into view, and measures parts of it.
 * @param {Page} page
 * @param {string} selector
 * @returns {Promise<{left: number, right: number, top: number, bottom: number, x: number, y: number}[]>} x and y are a box's middle
 */
export function chartBoxes(page, selector) {
  return page.evaluate((selector) => {
    document.getElementById("chart")?.scrollIntoView({ block: "center" });
    return Array.from(document.querySelectorAll(selector), (each) => {
      const { left, right, top, bottom } = each.getBoundingClientRect();
      return { left, right, top, bottom, x: Math.round((left + right) / 2), y: Math.round((top + bottom) / 2) };
    });
  }, selector);
}

/**
 * Presses Tab until an element has the focus, and fails if it never gets it.
 * @param {Page} page
 * @param {string} selector
 * @returns {Promise<void>}
 */
export async function tabTo(page, selector) {
  for (let presses = 0; presses < 30; presses++) {
    await page.keyboard.press("Tab");
    if (await page.evaluate((selector) => document.activeElement?.matches(selector), selector)) return;
  }
  assert.fail(`Tab does not reach ${selector}`);
}
