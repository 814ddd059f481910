/** Inherited by every process of an attempt, which is how they are all found again. */
export const MARKER = 'AGENTS_ATTEMPT';

/** What each vendor's CLI sets for the commands that it runs, and what git sets for its hooks. */
const SET_BY_A_PARENT = [
  /^AGENTS_(ATTEMPT|TASK_ID|DIR|ACCESS|MODEL)$/,
  /^(AI_AGENT|CLAUDECODE|CLAUDE_(PID|EFFORT|PROJECT_DIR|ENV_FILE))$/,
  /^CLAUDE_CODE_(ENTRYPOINT|EXECPATH|SSE_PORT|(CHILD|MESSAGING|PERSONS|STARTER)_\w+|SESSION_(ID|ATTENDED))$/,
  /^CODEX_(CI|VERSION|(THREAD|SESSION|TOOL_CALL)_ID|(SANDBOX|MANAGED|APPLY_PATCH)\w*)$/,
  /^GEMINI_CLI(_IN_SHELL|_NO_RELAUNCH|_TRUST_WORKSPACE|_IDE_\w+)?$/,
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX|COMMON_DIR|OBJECT_DIRECTORY)$/,
];

/** Gemini's shell blanks these, to turn off credentials and hooks. From anyone else they are the user's own. */
const SET_BY_GEMINI =
  /^(GIT_(CONFIG_(COUNT|KEY_\d+|VALUE_\d+|NOSYSTEM|SYSTEM)|ASKPASS|TERMINAL_PROMPT)|SSH_ASKPASS|GCM_INTERACTIVE|GH_PROMPT_DISABLED|DISPLAY|DBUS_SESSION_BUS_ADDRESS)$/;

/** An environment less what a parent agent left in it. */
export function ownEnvironment(env = process.env): NodeJS.ProcessEnv {
  const patterns = env.GEMINI_CLI ? [...SET_BY_A_PARENT, SET_BY_GEMINI] : SET_BY_A_PARENT;
  return Object.fromEntries(Object.entries(env).filter(([name]) => !patterns.some((pattern) => pattern.test(name))));
}
