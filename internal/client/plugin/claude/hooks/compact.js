import { ask } from "./ask.js";

/** @typedef {import("claude-code").EngineInterface} Engine */

/**
 * @typedef {object} Compaction
 * @property {import("claude-code").SessionMessage[]} [messages] The history with markers, to use in the place of a summary.
 * @property {string} [skip] Why no summary need be written ahead of time.
 * @property {string} [notice]
 */

/**
 * Tells gobstopper that Claude Code is about to compact. The result is undefined if Claude Code is to write its summary.
 *
 * @param {Engine} $
 * @param {import("claude-code").SessionCompactInput} e
 * @param {boolean} proxied Whether the session goes through a proxy.
 * @returns {Promise<import("claude-code").SessionCompactResult | undefined>}
 */
export async function compact($, e, proxied) {
  const { context } = await $.session.usage({ breakdown: "summary" });
  /** @type {Compaction | undefined} */
  const answer = await ask($, "compact", {
    trigger: e.trigger,
    subagent: e.agentId !== undefined,
    session_id: await $.session.id(),
    transcript_path: (await $.session.info()).transcriptPath,
    model: await $.session.model(),
    proxied,
    usage: context.breakdown,
    calls: e.messages.flatMap((message) => message.toolUses.map((use) => use.tool_use_id)),
    // Unlike e.messages, these have a loaded skill's text and the other text that Claude Code added.
    messages: await $.session.messages({ as: "api", agentId: e.agentId }),
  });
  if (answer?.notice) {
    $.ui.log(answer.notice);
  }
  if (answer?.skip) {
    return { skip: answer.skip };
  }
  return answer?.messages && { messages: answer.messages };
}
