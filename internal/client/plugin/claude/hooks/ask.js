import { settings } from "./settings.js";

/** @typedef {import("claude-code").EngineInterface} Engine */

/**
 * Hands an event to gobstopper, which makes every decision.
 * The answer is undefined if gobstopper is gone or fails, and the mod then does nothing.
 *
 * @template Answer
 * @param {Engine} $
 * @param {string} event
 * @param {object} input
 * @returns {Promise<Answer | undefined>}
 */
export async function ask($, event, input) {
  try {
    const argv = [settings.program, "mod", event, ...settings.flags];
    const { stdout } = await $.process.run(argv, { stdin: JSON.stringify(input) });
    return JSON.parse(stdout);
  } catch {
    return undefined;
  }
}
