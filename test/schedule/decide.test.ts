// Drives the real scheduler, transitions and rest policy through random histories.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ended, nextStep } from '../../src/gates/flow.ts';
import { afterFault, afterSuccess } from '../../src/providers/rest-policy.ts';
import { decide } from '../../src/schedule/decide.ts';
import { moving } from '../../src/schedule/outlook.ts';
import { FAULTS } from '../../src/state/attempt.ts';
import { isFinished, openAttempt } from '../../src/state/task.ts';
import { blocked, cancelled, neverBegan, transition, waiting, withAttempt } from '../../src/state/transitions.ts';

const NAMES = ['a', 'b', 'c'];
const MINUTE = 60_000;
const iso = (time) => new Date(time).toISOString();
const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined });

const setup = fc.record({
  parallel: fc.integer({ min: 1, max: 4 }),
  // A worker's slots. It has the last provider alone, on the same account.
  worker: fc.nat(2),
  caps: fc.tuple(...NAMES.map(() => maybe(fc.integer({ min: 1, max: 2 })))),
  tasks: fc.array(
    fc.record({
      chain: fc.shuffledSubarray(NAMES, { minLength: 1 }),
      parents: fc.array(fc.nat(), { maxLength: 2 }),
      minutes: fc.oneof(fc.constant(0), fc.nat(120)),
      here: fc.boolean(),
      setup: fc.boolean(),
      verify: fc.boolean(),
      review: fc.boolean(),
    }),
    { minLength: 1, maxLength: 8 },
  ),
});

const event = fc.oneof(
  {
    weight: 6,
    arbitrary: fc.record({
      type: fc.constant('exit'),
      pick: fc.nat(),
      outcome: fc.constantFrom('ok', 'ok', 'ok', 'ok', 'error', 'context', 'timeout', 'lost', ...FAULTS),
      resetIn: maybe(fc.integer({ min: -10, max: 300 })),
      approves: fc.boolean(),
    }),
  },
  { weight: 2, arbitrary: fc.record({ type: fc.constantFrom('cancel', 'retry', 'crash'), pick: fc.nat() }) },
  // Clocks are also put back.
  { weight: 2, arbitrary: fc.record({ type: fc.constant('clock'), minutes: fc.integer({ min: -30, max: 200 }) }) },
);

class Night {
  now = Date.parse('2026-12-25T22:00:00Z');
  tasks = new Map();
  rules = new Map();
  /** The test's own account of what runs, and of when each provider said that it would be back. */
  running = new Map();
  promised = new Map();

  constructor({ parallel, worker, caps, tasks }) {
    this.parallel = parallel;
    this.worker = worker;
    this.providers = new Map(NAMES.map((name, index) => [name, { record: { rests: [] }, maxParallel: caps[index] }]));
    for (const [index, { chain, parents, minutes, here, ...gates }] of tasks.entries()) {
      const taskId = `t${index}`;
      const after = index > 0 ? parents.map((parent) => `t${parent % index}`) : [];
      this.save({
        taskId,
        prompt: 'x',
        status: 'pending',
        attempts: [],
        after,
        here,
        at: iso(this.now + minutes * MINUTE),
        branch: here ? undefined : taskId,
      });
      this.rules.set(taskId, {
        chain: chain.map((provider) => ({ provider })),
        reviewChain: gates.review ? NAMES.map((provider) => ({ provider })) : undefined,
        gates: { setup: gates.setup ? 'setup' : undefined, verify: gates.verify ? 'verify' : undefined },
        readOnly: false,
        repairs: 2,
        reviewWait: 60 * MINUTE,
      });
    }
  }

  save(task) {
    this.tasks.set(task.taskId, task);
  }

  get input() {
    const { now, providers, parallel } = this;
    const [find, rules] = [(id) => this.tasks.get(id), (task) => this.rules.get(task.taskId)];
    return {
      now,
      providers,
      parallel,
      find,
      rules,
      nextStep,
      cluster:
        this.worker > 0
          ? { hosts: [{ name: 'w', slots: this.worker, providers: new Map([['c', providers.get('c')]]) }] }
          : undefined,
      tasks: [...this.tasks.values()],
      launching: new Map(),
      brokenGates: [],
      brokenGateOf: () => undefined,
      awaited: new Set(),
    };
  }

  /** Carries out decisions until there are none, checking each. Returns the last. */
  pass() {
    for (;;) {
      const decision = decide(this.input);
      expect(decide(this.input, { hurried: true }).launches).toEqual(decision.launches);
      for (const { task, parent } of decision.blocked) this.save(blocked(task, parent));
      for (const task of decision.revived) this.save(waiting(task));
      for (const launch of decision.launches) this.launch(launch);
      if (decision.blocked.length + decision.revived.length + decision.launches.length === 0) return decision;
    }
  }

  launch({ task, step, entry, onBase, host }) {
    const id = task.taskId;
    const provider = entry?.provider;
    expect(this.running.has(id), 'run twice at once').toBe(false);
    expect(task.status).toBe('pending');
    expect(Date.parse(task.at)).toBeLessThanOrEqual(this.now);
    for (const parent of task.after) expect(this.tasks.get(parent).status).toBe('complete');
    this.running.set(id, { provider, host });
    const beside = [...this.running.values()].filter((other) => other.host === host);
    expect(beside.length).toBeLessThanOrEqual(host ? this.worker : this.parallel);
    if (host) expect([task.here, provider ?? 'c', step === 'setup']).toEqual([false, 'c', false]);
    expect([...this.running.keys()].filter((other) => this.tasks.get(other).here).length).toBeLessThanOrEqual(1);
    if (provider) {
      expect(this.promised.get(provider) ?? 0, 'work for a resting provider').toBeLessThanOrEqual(this.now);
      this.promised.delete(provider);
      const load = beside.filter((other) => other.provider === provider).length;
      expect(load).toBeLessThanOrEqual(this.providers.get(provider).maxParallel ?? Infinity);
      if (step === 'work') expect(this.rules.get(id).chain).toContainEqual(entry);
    }
    const attempt = { step, provider, host, onBase, pid: 1, startedAt: iso(this.now) };
    this.save(transition(task, { status: 'running', attempt }));
  }

  exit(id, { outcome, resetIn, approves }) {
    const task = this.tasks.get(id);
    const { step, provider, startedAt } = openAttempt(task);
    const isFault = FAULTS.includes(outcome);
    const state = this.providers.get(provider);
    if (state && isFault) {
      const printed = (outcome === 'quota' || outcome === 'rate_limit') && resetIn !== undefined;
      const resetAt = printed ? this.now + resetIn * MINUTE : undefined;
      const report = { cause: outcome, reason: '', startedAt: Date.parse(startedAt), endedAt: this.now, resetAt };
      state.record = afterFault(state.record, report, MINUTE);
      // A provider that is down has its hourly try, whatever it printed.
      const down = state.record.rests.some(({ cause }) => ['auth', 'billing', 'model'].includes(cause));
      this.promised.set(provider, down ? 0 : Math.max(resetAt ?? 0, this.now + 1));
    }
    if (state && outcome === 'ok') state.record = afterSuccess(state.record, Date.parse(startedAt), this.now);
    const verdict = step === 'review' && outcome === 'ok' ? (approves ? 'approved' : 'rejected') : undefined;
    const fields = { outcome: isFault && !state ? 'error' : outcome, verdict, changed: true, endedAt: iso(this.now) };
    const rules = this.rules.get(id);
    const next = ended(withAttempt(task, fields), rules, rules.chain.length);
    if (state && isFault) expect([next.status, next.tries], 'a fault uses no try').toEqual(['pending', task.tries]);
    this.running.delete(id);
    this.save(next);
  }

  apply(happening) {
    const pick = (list) => list[happening.pick % list.length];
    const id = pick([...this.running.keys()]);
    const task = pick([...this.tasks.values()]);
    if (happening.type === 'clock') this.now += happening.minutes * MINUTE;
    else if (happening.type === 'exit' && id) this.exit(id, happening);
    else if (happening.type === 'crash' && this.running.delete(id)) this.save(neverBegan(this.tasks.get(id)));
    else if (happening.type === 'retry' && ['failed', 'cancelled'].includes(task.status)) this.save(waiting(task));
    else if (happening.type === 'cancel' && task.status === 'running') this.exit(task.taskId, { outcome: 'cancelled' });
    else if (happening.type === 'cancel' && task.status === 'pending') this.save(cancelled(task));
  }

  /** From here every attempt succeeds, and the clock moves only to times that the scheduler asks for. */
  finish() {
    for (let round = 0; round < 500; round++) {
      const decision = this.pass();
      const [id] = this.running.keys();
      if (id) this.exit(id, { outcome: 'ok', approves: true });
      else if (decision.wakeAt) this.now = decision.wakeAt;
      else return moving(this.input, decision);
    }
    throw new Error('it never came to rest');
  }
}

test('no history runs a task twice at once, uses a resting provider, exceeds a cap or strands a task', () => {
  const property = fc.property(setup, fc.array(event, { maxLength: 60, size: 'max' }), (given, events) => {
    const night = new Night(given);
    for (const happening of events) {
      night.pass();
      night.apply(happening);
    }
    expect(night.finish()).toEqual(new Set());
    expect(
      [...night.tasks.values()].filter((task) => !isFinished(task)),
      'stranded',
    ).toEqual([]);
  });
  fc.assert(property, { seed: 20_261_225, numRuns: 1000 });
});
