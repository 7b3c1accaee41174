// The plugin that `gobstopper on` gives opencode, and `gobstopper off` removes. gobstopper makes every decision.
// If it is gone or fails, the plugin does nothing.

import { execFile } from "node:child_process";
import { settings } from "./settings.js";

/**
 * @typedef {object} Routing
 * @property {{ provider: string, url: string }[]} routes The base URL to give each provider.
 * @property {string} [path] The PATH for the agent's commands, if theirs lacks gobstopper.
 */

/** @type {Routing["routes"]} The routes so far. One process may open many projects, which share them. */
let known = [];

/**
 * Has gobstopper start the proxies that a configuration needs, and any known one that has ended.
 *
 * @param {object | undefined} config
 * @returns {Promise<Routing | undefined>}
 */
function route(config) {
  return new Promise((resolve) => {
    const child = execFile(settings.program, ["mod", "opencode", ...settings.flags], { timeout: 30_000 }, (error, stdout) => {
      /** @type {(Routing & { known: Routing["routes"] }) | undefined} */
      const routing = error ? undefined : JSON.parse(stdout);
      known = routing?.known ?? known;
      resolve(routing);
    });
    child.stdin?.on("error", () => resolve(undefined));
    child.stdin?.end(JSON.stringify({ config, known }));
  });
}

/** @type {import("@opencode-ai/plugin").Plugin} */
export const Gobstopper = async () => {
  /** @type {Routing | undefined} */
  let routing;
  return {
    config: async (config) => {
      routing = await route({ provider: config.provider });
      for (const { provider, url } of routing?.routes ?? []) {
        const own = config.provider?.[provider];
        config.provider = { ...config.provider, [provider]: { ...own, options: { ...own?.options, baseURL: url } } };
      }
    },
    "chat.message": async () => {
      if (routing?.routes.length) {
        await route(undefined);
      }
    },
    "shell.env": async (_input, output) => {
      if (routing?.path) {
        output.env.PATH ??= routing.path;
      }
    },
  };
};
