# Claude Code runs this before each of the agent's commands. It gives them the user's own base URL back,
# so that a program which the agent starts does not depend on this session's proxy.
eval "${GOBSTOPPER_SHELL_UNDO:-}"
