/** @typedef {import("claude-code").EngineInterface} Engine */

/** @typedef {Record<string, string | null>} Variables Values by name. Null unsets a variable. */

/**
 * Sets variables of Claude Code's process. Claude Code takes only names that a mod spells out, so each has its line.
 *
 * @param {Engine} $
 * @param {Variables} variables
 */
export async function setVariables($, variables) {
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
 * Puts the user's own base URL back if it has been replaced by that of a proxy which no longer answers.
 * This is the one step that must work without gobstopper.
 *
 * @param {Engine} $
 */
export async function leaveDeadProxy($) {
  const record = await $.env.get("GOBSTOPPER_DETOUR");
  if (!record) {
    return;
  }
  /** @type {{ url: string, was: Variables }} */
  const detour = JSON.parse(record);
  const inUse = await Promise.all([
    $.env.get("ANTHROPIC_BASE_URL"),
    $.env.get("ANTHROPIC_AWS_BASE_URL"),
    $.env.get("ANTHROPIC_FOUNDRY_BASE_URL"),
  ]);
  if (inUse.includes(detour.url)) {
    await $.http.fetch(`${detour.url}/gobstopper/status`).catch(() => setVariables($, detour.was));
  }
}
