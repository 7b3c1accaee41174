import { ask } from "./ask.js";
import { leaveDeadProxy, setVariables } from "./variables.js";

/** @typedef {import("claude-code").EngineInterface} Engine */

/**
 * @typedef {object} Routing
 * @property {import("./variables.js").Variables} variables The changes to make.
 * @property {boolean} proxied Whether requests now go through a proxy.
 * @property {string} warning What is wrong, or "".
 * @property {string[]} cuts A notice for each new cut.
 * @property {string} seen What to send next time, so that no cut is told twice.
 */

/** @type {Routing | undefined} */
let last;

/** @type {Promise<Routing | undefined> | undefined} */
let underWay;

/**
 * Makes sure that Claude Code's requests have a working route, and shows what is new.
 * Calls that overlap share one answer, so that they do not start a proxy each.
 *
 * @param {Engine} $
 * @param {"start" | "route"} event
 */
export function route($, event) {
  underWay ??= routeNow($, event).finally(() => {
    underWay = undefined;
  });
  return underWay;
}

/**
 * @param {Engine} $
 * @param {"start" | "route"} event
 */
async function routeNow($, event) {
  /** @type {Routing | undefined} */
  const routing = await ask($, event, { seen: last?.seen, plugin_dir: $.plugin.root });
  if (!routing) {
    await leaveDeadProxy($);
    return undefined;
  }
  await setVariables($, routing.variables);
  if (routing.warning && routing.warning !== last?.warning) {
    $.ui.log(routing.warning);
  }
  for (const notice of routing.cuts) {
    $.ui.log(notice);
  }
  last = routing;
  return routing;
}
