// What `import … from 'nightq'` gives. Callers may have no types, so all that they pass is checked here.
import * as z from 'zod/mini';
import { discover } from '../config/discover.ts';
import { filledText, listOf, table, validate } from '../state/validate.ts';
import { Queue } from './queue.ts';
import type { Open, QueueEvent } from './types.ts';

const callback = <T>() => z.custom<(value: T) => void>((value) => typeof value === 'function', 'must be a function.');
const [text, texts, flag] = [z.string(), listOf(z.string()), z.boolean()];
const signal = z.instanceof(AbortSignal, { error: 'must be an AbortSignal.' });
const waiting = { signal, onEvent: callback<QueueEvent>() };
const gates = { chain: texts, verify: text, review: flag };

const options = <Shape extends z.core.$ZodLooseShape>(method: string, shape: Shape, given: unknown = {}) =>
  validate(z.partial(table(shape)), given, () => `${method}()`);

const words = (method: string, name: string, given: unknown): string =>
  validate(z.object({ [name]: filledText }), { [name]: given }, () => `${method}()`)[name] ?? '';

export const open: Open = async (given) => {
  const { dir, cwd, onWarning } = options(
    'open',
    { dir: text, cwd: text, providers: z.array(z.unknown()), onWarning: callback<string>() },
    given,
  );
  const directory = discover(dir, cwd);
  const providerHost = given?.providers?.length
    ? await (await import('./provider-host.ts')).ProviderHost.open(directory, given.providers)
    : undefined;
  const queue = new Queue(directory, { providerHost, onWarning });
  return {
    dir: queue.dir,
    start: async (prompt, more) =>
      queue.start(
        words('start', 'prompt', prompt),
        options('start', { ...gates, agent: text, after: texts, at: text, here: flag }, more),
      ),
    run: async (more) => {
      const { launched } = await queue.run(options('run', { parallel: z.int(), only: texts, until: text }, more));
      return { launched };
    },
    wait: async (id, more) => queue.wait(words('wait', 'id', id), options('wait', waiting, more)),
    events: (more) => queue.events(options('events', { signal }, more)),
    plan: async (goal, more) =>
      queue.plan(words('plan', 'goal', goal), options('plan', { ...waiting, ...gates, draft: flag }, more)),
    pipeline: async (request, more) =>
      queue.pipeline(
        words('pipeline', 'request', request),
        options('pipeline', { ...waiting, chain: texts, pipeline: text, rounds: z.int(), build: flag }, more),
      ),
    task: async (id) => queue.task(words('task', 'id', id)),
    tasks: () => queue.tasks(),
    cancel: async (id) => queue.cancel(words('cancel', 'id', id)),
    release: async (id) => queue.release(words('release', 'id', id)),
    stop: async (more) => void (await queue.stop(options('stop', { all: flag }, more))),
    close: () => queue.close(),
  };
};
