// Plays a seeded series of moves on a real repository, and holds it to the model after each.
import fc from 'fast-check';
import { expect } from 'vitest';
import { Model } from './merging-model.ts';

const ids = (tasks) => tasks.map(({ id }) => id).join(' ');

/** Each has a weight, and returns what it did, or nothing if it cannot be made now. */
const MOVES = {
  start: [
    7,
    (model, { one, some }) => {
      const parents = one([true, false]) ? some(model.inState('complete', 'running'), 1, 2) : [];
      model.start(parents);
      return `${model.tasks.at(-1).id} after [${ids(parents)}]`;
    },
  ],
  finish: [9, (model, { on }) => on(model.inState('running'), (task) => model.finish(task))],
  revise: [2, (model, { on }) => on(model.inState('complete'), (task) => model.revise(task))],
  'revise --no-update': [
    1,
    (model, { on }) =>
      on(
        model.inState('complete').filter((task) => model.parentsOf(task).every(({ state }) => state !== 'discarded')),
        (task) => model.revise(task, ['--no-update']),
      ),
  ],
  discard: [
    1,
    (model, { on }) => {
      // That would only fail the task that waits for it.
      const isAwaited = ({ id }) => model.inState('waiting', 'running').some(({ after }) => after.includes(id));
      return on(
        model.inState('complete').filter((task) => !isAwaited(task)),
        (task) => model.discard(task),
      );
    },
  ],
  merge: [
    4,
    async (model, { some }) => {
      const named = some(model.inState('complete'), 1, 3);
      return named.length > 0 && `${ids(named)}: ${(await model.merge(named)) ? 'landed' : 'refused'}`;
    },
  ],
  'merge --ready': [
    3,
    async (model, { one, some }) => {
      if (model.inState('complete').length === 0) return undefined;
      const [except, kill] = [some(model.inState('complete'), 0, 1), one([false, false, true])];
      return `except [${ids(except)}]${kill ? ', with a kill' : ''}: landed [${await model.mergeReady(except, { kill })}]`;
    },
  ],
  'merge --undo': [2, async (model) => ((await model.undo()) ? 'done' : undefined)],
  'end the night': [
    2,
    async (model, { one }) => `with a batch of [${await model.endNight({ kill: one([false, true]) })}]`,
  ],
  'kill the daemon': [1, (model) => model.restartDaemon().then(() => true)],
  prune: [1, (model) => model.prune().then(() => true)],
  commit: [3, (model) => model.commit() ?? true],
  rename: [1, (model, { one }) => model.rename(one) ?? true],
  rebase: [1, (model, { back }) => back(1, (commits) => model.rebase(commits))],
  'squash a branch': [1, (model, { on }) => on(model.inState('complete'), (task) => model.squashBranch(task))],
  'squash commits': [1, (model, { back }) => back(2, (commits) => model.squashCommits(commits))],
  reset: [1, (model, { back }) => back(1, (commits) => model.reset(commits))],
  gc: [1, (model) => model.gc() ?? true],
};

const move = fc.record({
  name: fc.oneof(...Object.entries(MOVES).map(([name, [weight]]) => ({ weight, arbitrary: fc.constant(name) }))),
  dice: fc.infiniteStream(fc.nat(9999)),
});

/** The ways in which a move chooses what to act on. */
function chooser(model, dice) {
  const roll = (sides) => dice.next().value % sides;
  const one = (items) => items[roll(items.length)];
  return {
    one,
    /** Between `least` and `most` of them, in any order. */
    some(items, least, most) {
      const left = [...items];
      const count = Math.min(left.length, least + roll(most - least + 1));
      return Array.from({ length: count }, () => left.splice(roll(left.length), 1)[0]);
    },
    async on(tasks, act) {
      const task = one(tasks);
      if (task) await act(task);
      return task?.id;
    },
    back(least, act) {
      const commits = least + roll(2);
      if (commits > model.depth()) return undefined;
      act(commits);
      return `${commits}`;
    },
  };
}

/** Returns the moves that were made. At the end, all work that is left must be able to land. */
export async function mergingRound({ moves, seed }) {
  const model = new Model();
  const story = [];
  try {
    await model.open();
    for (const { name, dice } of fc.sample(fc.noBias(move), { seed, numRuns: 4 * moves })) {
      if (story.length === moves) break;
      story.push(name);
      const done = await MOVES[name][1](model, chooser(model, dice));
      story.pop();
      if (done) story.push(done === true ? name : `${name} ${done}`);
      if (done) await model.check();
    }
    await landTheRest(model, story);
  } catch (error) {
    error.message += `\n\nAfter these moves, with seed ${seed}:\n${story.join('\n')}`;
    throw error;
  }
  return story;
}

async function landTheRest(model, story) {
  const finishAll = async () => {
    for (let task = model.inState('running')[0]; task; task = model.inState('running')[0]) {
      story.push(`at the end, finish ${task.id}`);
      await model.finish(task);
      await model.check();
    }
  };
  await finishAll();
  for (const task of model.inState('complete')) {
    story.push(`at the end, merge ${task.id}`);
    if (!(await model.merge([task]))) {
      await model.revise(task);
      await model.check();
      await finishAll();
      expect(await model.merge([task]), `${task.id} lands once it is up to date`).toBe(true);
    }
    await model.check();
    story.push(`merge ${task.id}: landed`);
  }
}
