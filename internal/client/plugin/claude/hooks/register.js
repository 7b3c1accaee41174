// The mod that `gobstopper on` gives Claude Code. It hands each event to `gobstopper mod`, and carries out the answer.
// Claude Code skips a hook that throws, so a fault here leaves it working as it would without the mod.
// It is one file, because earlier versions of Claude Code let a mod pass $ to no other.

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
async function ask($, event, input) {
  try {
    const argv = [settings.program, "mod", event, ...settings.flags];
    const { stdout } = await $.process.run(argv, { stdin: JSON.stringify(input) });
    return JSON.parse(stdout);
  } catch {
    return undefined;
  }
}

/** @typedef {Record<string, string | null>} Variables Values by name. Null unsets a variable. */

/**
 * Sets variables of Claude Code's process. Claude Code takes only names that a mod spells out, so each has its line.
 *
 * @param {Engine} $
 * @param {Variables} variables
 */
async function setVariables($, variables) {
  /** @type {Record<string, (value: string | undefined) => Promise<unknown>>} */
  const setters = {
    ANTHROPIC_AWS_BASE_URL: (value) => $.env.set("ANTHROPIC_AWS_BASE_URL", value),
    ANTHROPIC_BASE_URL: (value) => $.env.set("ANTHROPIC_BASE_URL", value),
    ANTHROPIC_FOUNDRY_BASE_URL: (value) => $.env.set("ANTHROPIC_FOUNDRY_BASE_URL", value),
    ANTHROPIC_FOUNDRY_RESOURCE: (value) => $.env.set("ANTHROPIC_FOUNDRY_RESOURCE", value),
    CLAUDE_CODE_ENABLE_FINE_GRAINED_TOOL_STREAMING: (value) => $.env.set("CLAUDE_CODE_ENABLE_FINE_GRAINED_TOOL_STREAMING", value),
    CLAUDE_CODE_GATEWAY_HINT_HEADERS: (value) => $.env.set("CLAUDE_CODE_GATEWAY_HINT_HEADERS", value),
    CLAUDE_ENV_FILE: (value) => $.env.set("CLAUDE_ENV_FILE", value),
    ENABLE_TOOL_SEARCH: (value) => $.env.set("ENABLE_TOOL_SEARCH", value),
    GOBSTOPPER_DETOUR: (value) => $.env.set("GOBSTOPPER_DETOUR", value),
    GOBSTOPPER_SHELL_UNDO: (value) => $.env.set("GOBSTOPPER_SHELL_UNDO", value),
    NO_PROXY: (value) => $.env.set("NO_PROXY", value),
    no_proxy: (value) => $.env.set("no_proxy", value),
  };
  await Promise.all(Object.entries(variables).map(([name, value]) => setters[name]?.(value ?? undefined)));
}

/**
 * @param {Engine} $
 * @param {string} url
 */
async function usesBaseURL($, url) {
  const inUse = await Promise.all([
    $.env.get("ANTHROPIC_BASE_URL"),
    $.env.get("ANTHROPIC_AWS_BASE_URL"),
    $.env.get("ANTHROPIC_FOUNDRY_BASE_URL"),
  ]);
  return inUse.includes(url);
}

/**
 * Puts the user's own base URL back if it has been replaced by that of a proxy which no longer answers.
 * This is the one step that must work without gobstopper.
 *
 * @param {Engine} $
 */
async function leaveDeadProxy($) {
  const record = await $.env.get("GOBSTOPPER_DETOUR");
  if (!record) {
    return;
  }
  /** @type {{ url: string, was: Variables }} */
  const detour = JSON.parse(record);
  if (await usesBaseURL($, detour.url)) {
    await $.http.fetch(`${detour.url}/gobstopper/status`).catch(() => setVariables($, detour.was));
  }
}

/**
 * @typedef {object} Routing
 * @property {Variables} variables The changes to make.
 * @property {string} url That of the proxy which requests now go through, or "".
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
function route($, event) {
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
    last = undefined;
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
async function compact($, e, proxied) {
  const { context } = await $.session.usage({ breakdown: "summary" });
  /** @type {Compaction | undefined} */
  const answer = await ask($, "compact", {
    trigger: e.trigger,
    subagent: e.agentId !== undefined,
    session_id: await $.session.id(),
    model: await $.session.model(),
    proxied,
    usage: context.breakdown,
    calls: e.messages.flatMap((message) => message.toolUses.map((use) => use.tool_use_id)),
    quotations: e.messages
      .flatMap((message) => [message.text, ...(message.toolResults ?? []).map((result) => result.text)])
      .filter((text) => text.includes("<system-reminder>")),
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

/** How often the route is looked at during a turn, for a cut to tell of or a proxy to start again. */
const watchMilliseconds = 5000;

/** For how long the route from the session's start serves a prompt, such as one from the command line. */
const freshMilliseconds = 250;

/** How long a change of a settings file waits during a turn, for a request that has checked its route to leave. */
const leaveMilliseconds = 500;

/** How long new requests wait from that same moment, so that the change has been applied when they check theirs. */
const pauseMilliseconds = leaveMilliseconds + 250;

/** @param {import("claude-code").On} on */
export function register(on) {
  /** @type {Set<string>} The turns that are under way, a subagent's too. */
  const turns = new Set();
  /** @type {import("claude-code").Timer | undefined} */
  let watch;
  let startedAt = 0;
  let pausedUntil = 0;

  on("session.start", async ($, e, next) => {
    if (await route($, "start")) {
      await $.command.register({ name: "gobstopper", description: "Show what gobstopper has done in this session" });
    }
    startedAt = Date.now();
    return next(e);
  });

  // Claude Code waits for this hook. It does not for turn.start, and a request keeps the base URL that it began with.
  on("prompt.submit", async ($, e, next) => {
    if (Math.abs(Date.now() - startedAt) > freshMilliseconds) {
      await route($, "route");
    }
    return next(e);
  });

  on("turn.start", ($, e, next) => {
    turns.add(e.turnId);
    if (last?.url) {
      watch ??= $.clock.every(watchMilliseconds, () => void route($, "route"));
    }
    return next(e);
  });

  // Whenever its settings change, as they do with "don't ask again", Claude Code puts a base URL from them back.
  on("turn.step", async function* ($, e, next) {
    const pause = Math.min(pausedUntil - Date.now(), pauseMilliseconds);
    if (pause > 0) {
      await $.clock.sleep(pause);
    }
    if (last?.url && !(await usesBaseURL($, last.url))) {
      await route($, "route");
    }
    return yield* next(e);
  });

  // A changed file is applied once this hook returns. That must not be between a step's check and its request.
  on("classic.ConfigChange", async ($, e, next) => {
    const result = await next(e);
    if (last?.url && turns.size > 0) {
      pausedUntil = Date.now() + pauseMilliseconds;
      await $.clock.sleep(leaveMilliseconds);
    }
    return result;
  });

  on("turn.complete", async ($, e, next) => {
    turns.delete(e.turnId);
    if (watch && turns.size === 0) {
      watch.cancel();
      watch = undefined;
      await route($, "route");
    }
    return next(e);
  });

  on("session.compact", async ($, e, next) => {
    const routing = await route($, "route");
    return (await compact($, e, Boolean(routing?.url))) ?? next(e);
  });

  on("tool.check", { tool: ["Bash", "mcp__gobstopper__search", "mcp__gobstopper__show"] }, async ($, e, next) => {
    const verdict = await next(e);
    // What a rule, a setting or another hook of the user's has decided stands.
    const asksByDefault = verdict.decision === "ask" && !(verdict.rule ?? verdict.setting ?? verdict.hook ?? verdict.plugin);
    if (!asksByDefault || !JSON.stringify([e.tool, e.input]).includes("gobstopper")) {
      return verdict;
    }
    /** @type {{ approved: boolean } | undefined} */
    const answer = await ask($, "approve", { tool_name: e.tool, tool_input: e.input });
    return answer?.approved ? { decision: "allow", reason: "it only reads gobstopper's archive" } : verdict;
  });

  on("command.run", { command: "gobstopper" }, async ($) => {
    await route($, "route");
    /** @type {{ text: string } | undefined} */
    const answer = await ask($, "status", { session_id: await $.session.id() });
    return { text: answer?.text ?? "gobstopper does not answer. Run `gobstopper doctor`.", isTextDisplayOnly: true };
  });

  on("session.end", async ($, e, next) => {
    await ask($, "end", {});
    return next(e);
  });
}
