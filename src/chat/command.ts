import type { ChatSession } from './session.ts';

export interface SlashCall {
  session: ChatSession;
  /** What follows the command's words. */
  rest: string;
  args: string[];
  /** Ctrl-C. */
  signal: AbortSignal;
}

/** One form of a slash command. */
export interface Command {
  /** Its words, then its `<operands>`. One that ends in `...` takes the rest of the line. */
  usage: string;
  does: string;
  /** Gives false if the work failed. */
  run(call: SlashCall): unknown;
}
