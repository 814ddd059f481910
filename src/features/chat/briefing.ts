import { quote } from '../../briefing/briefing.ts';
import { latestExchanges } from '../../state/conversation.ts';
import { cutMiddle } from '../../text/plain.ts';
import { type ChatContext, filesOf } from './contexts.ts';

const MAX_CONVERSATION = 32_000;
const MAX_PART = 12_000;

const cut = (text: string): string => quote(cutMiddle(text, MAX_PART, '\n[… cut …]\n'));

/** All that a provider needs to take up a conversation that others have held so far. */
export function chatInstructions(role: string, name: string | undefined, context: ChatContext): string {
  return [
    `You are ${name ? `${name}, ` : ''}the user's assistant, in a conversation about their project.`,
    role.trim(),
    ...filesOf(context).flatMap((file) => [`## The user's ${file.name} for "${context.name}"`, cut(file.text)]),
    ...conversation(context),
  ].join('\n\n');
}

function conversation({ conversation: folder, turns }: ChatContext): string[] {
  const told: string[] = [];
  let room = MAX_CONVERSATION;
  for (const { message, provider, answer } of latestExchanges(folder)) {
    const reply = answer === undefined ? `${provider} did not finish.` : `${provider} answered:\n\n${cut(answer)}`;
    const text = `The user said:\n\n${cut(message)}\n\n${reply}`;
    room -= text.length;
    if (room < 0 && told.length > 0) break;
    told.unshift(text);
  }
  if (told.length === 0) return [];
  return [
    '## The conversation so far',
    `Several providers take turns in it. This is a record, oldest first${turns > told.length ? ', with the earliest turns left out' : ''}. The new message is under "Your task".`,
    ...told,
  ];
}
