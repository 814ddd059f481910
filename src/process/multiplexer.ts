// A tmux or screen server serves all of a user's sessions, whoever started it, and hands each its own environment.
// So when an agent has started one, an attempt's marker is on the user's own shells too.
import { isInside } from '../state/files.ts';
import type { ProcessDetails } from './table.ts';

const WINDOW_VARIABLES = ['TMUX', 'TMUX_PANE', 'STY'];

/** These are set in every window. Whatever is to be found by a marker starts without them, so that they show what runs in one. */
export const outsideWindow = (env: NodeJS.ProcessEnv): NodeJS.ProcessEnv =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !WINDOW_VARIABLES.includes(name)));

/** It is never signalled. It exits by itself when its last window has closed. */
export const isMultiplexer = ({ name }: ProcessDetails): boolean => /^(tmux(: server)?|screen)$/i.test(name);

/** What runs in a window is the attempt's only if it works in the task's own folder. */
export const isUsersWindow = ({ variables, folder }: ProcessDetails, workspace?: string): boolean =>
  variables.some((name) => WINDOW_VARIABLES.includes(name)) && !(workspace && folder && isInside(workspace, folder));
