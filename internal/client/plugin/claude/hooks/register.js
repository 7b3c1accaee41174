// The mod that `gobstopper on` gives Claude Code. It hands each event to `gobstopper mod`, and carries out the answer.
// Claude Code skips a hook that throws, so a fault here leaves it working as it would without the mod.

import { ask } from "./ask.js";
import { compact } from "./compact.js";
import { route } from "./route.js";

/** How often the route is looked at during a turn, for a cut to tell of or a proxy to start again. */
const watchMilliseconds = 5000;

/** @type {import("claude-code").Register} */
export const register = (on) => {
  /** @type {Map<string, import("claude-code").Timer>} The timer of each turn that is under way through a proxy. */
  const watches = new Map();

  on("session.start", async ($, e, next) => {
    if (await route($, "start")) {
      await $.command.register({ name: "gobstopper", description: "Show what gobstopper has done in this session" });
    }
    return next(e);
  });

  on("turn.start", async ($, e, next) => {
    const routing = await route($, "route");
    if (routing?.proxied && e.agentId === undefined) {
      watches.set(e.turnId, $.clock.every(watchMilliseconds, () => void route($, "route")));
    }
    return next(e);
  });

  on("turn.complete", async ($, e, next) => {
    const watch = watches.get(e.turnId);
    if (watch) {
      watch.cancel();
      watches.delete(e.turnId);
      await route($, "route");
    }
    return next(e);
  });

  on("session.compact", async ($, e, next) => {
    const routing = await route($, "route");
    return (await compact($, e, routing?.proxied ?? false)) ?? next(e);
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
};
