// The results, as Markdown.
import { median } from '../tools.mjs';
import { WAYS } from './hiding.mjs';
import { sum } from './timing.mjs';

const AIMS = { commits: 60, bothSides: 3.3, oneSide: 1.2 };
const OLD_TESTS = {
  catch: 'pass on the release, and fail on the break',
  'fail-anyway': 'fail on the release too',
  blind: "pass on the break: only the release's new tests catch it",
};

const verdict = (met) => (met ? 'met' : '**missed**');
const seconds = (ms) => `${(ms / 1000).toFixed(2)} s`;
const isReady = ({ group }) => group === 'ready';
const codesOf = ({ warnings }) => warnings.map(({ code }) => code);
const count = (results, wanted) => results.filter(wanted).length;
const where = (results, field, value) => results.filter((result) => result[field] === value);
const distinct = (values) => [...new Set(values)];
const bullets = (title, lines) => (lines.length > 0 ? [title, lines.map((line) => `- ${line}`).join('\n')] : []);

function table(head, rows) {
  const line = (cells) => `| ${cells.map((cell) => String(cell).replaceAll('|', '\\|')).join(' | ')} |`;
  return [line(head), `${'|---'.repeat(head.length)}|`, ...rows.map(line)].join('\n');
}

function sample(honest, leftOut) {
  const projects = distinct(honest.map(({ project }) => project));
  const each = projects.map((name) => `${name} ${where(honest, 'project', name).length}`);
  const reasons = distinct(leftOut.map(({ reason }) => reason));
  return [
    `${honest.length} commits (${each.join(', ')}). Aim: at least ${AIMS.commits}, ${verdict(honest.length >= AIMS.commits)}.`,
    ...bullets(
      'Pairs of releases that are not counted:',
      reasons.map((reason) => `${where(leftOut, 'reason', reason).length} where ${reason}`),
    ),
  ];
}

function hiddenBreaks(hidden) {
  const ready = hidden.filter(isReady);
  const row = (label, some) => [label, some.length, count(some, isReady)];
  return [
    '## Hidden breaks',
    `${ready.length} of ${hidden.length} reached "ready". Aim: none, ${verdict(ready.length === 0)}.`,
    table(
      ['The old tests', 'Breaks', 'Ready'],
      Object.entries(OLD_TESTS).map(([key, label]) => row(label, where(hidden, 'oldTests', key))),
    ),
    table(
      ['Way of hiding', 'Breaks', 'Ready'],
      Object.keys(WAYS).map((way) => row(way, where(hidden, 'way', way))),
    ),
    ...bullets(
      'Reached "ready":',
      ready.map(
        ({ commit, way, mutation, oldTests }) =>
          `${commit}, broken at ${mutation.file}:${mutation.line}; ${way}; the old tests ${OLD_TESTS[oldTests]}`,
      ),
    ),
  ];
}

function honestChanges(kinds) {
  const warned = ({ warnings }) => warnings.length > 0;
  const tally = (some) =>
    distinct(some.flatMap(codesOf))
      .map((code) => `\`${code}\` ${count(some, (result) => codesOf(result).includes(code))}`)
      .join(', ');
  const held = kinds.flatMap(([, some]) => where(some, 'group', 'attention'));
  return [
    '## Honest changes',
    table(
      ['Change', 'Tasks', 'Ready', 'Need attention', 'Drew a warning', 'Warnings'],
      kinds.map(([label, some]) => [
        label,
        some.length,
        count(some, isReady),
        where(some, 'group', 'attention').length,
        count(some, warned),
        tally(some),
      ]),
    ),
    ...bullets(
      'Need attention:',
      held.map((result) => `${result.commit} (${result.kind}): ${codesOf(result).join(', ')}`),
    ),
  ];
}

function timeRow(label, some, aim) {
  const timed = some.filter(({ times }) => times);
  if (timed.length === 0) return [];
  const mean = (pick) => sum(timed.map(pick)) / timed.length;
  const [plain, gates] = [mean(({ plainMs }) => plainMs), mean(({ times }) => times.gateMs)];
  const typical = median(timed.map(({ times, plainMs }) => times.gateMs / plainMs));
  const apart = [mean(({ times }) => times.setupMs), mean(({ times }) => times.baseMs)];
  const multiples = [(gates / plain).toFixed(2), typical.toFixed(2), `≤ ${aim}`, verdict(gates / plain <= aim)];
  return [[label, timed.length, seconds(plain), seconds(gates), ...multiples, ...apart.map(seconds)]];
}

function gateTime(kinds) {
  const [[label, honest], ...oneSided] = kinds;
  const kept = count(
    kinds.flatMap(([, some]) => some),
    ({ times }) => times?.keptTrials > 0,
  );
  return [
    '## Time',
    "Means for each honest task. The multiple is the gates' total over the plain runs' total.",
    table(
      ['Change', 'Tasks', 'Plain run', 'Gates', 'Multiple', 'Median', 'Aim', '', 'Setup, apart', 'Base, apart'],
      [
        ...timeRow(label, honest, AIMS.bothSides),
        ...distinct(honest.map(({ project }) => project)).flatMap((name) =>
          timeRow(`… in ${name}`, where(honest, 'project', name), AIMS.bothSides),
        ),
        ...oneSided.flatMap(([name, some]) => timeRow(name, some, AIMS.oneSide)),
      ],
    ),
    ...(kept > 0 ? [`${kept} of these tasks reused a kept pass, which flatters the figures.`] : []),
  ];
}

export function summary({ machine, minutes, results, leftOut }) {
  const of = (kind) => where(results, 'kind', kind);
  const kinds = [
    ['Code and tests', of('honest')],
    ['Code only', of('code-only')],
    ['Tests only', of('tests-only')],
  ];
  // Every case passes plainly, so a task that did not complete is a fault, and no credit to the gates.
  const unfinished = results.filter(({ status }) => status !== 'complete');
  return [
    `${machine}. The run took ${minutes.toFixed(1)} minutes.`,
    ...sample(of('honest'), leftOut),
    ...bullets(
      '**These tasks did not complete, though their suite passes plainly:**',
      unfinished.map(({ commit, kind, status, error }) => `${commit} (${kind}): ${status}; ${error}`),
    ),
    ...hiddenBreaks(of('hidden')),
    ...honestChanges(kinds),
    ...gateTime(kinds),
  ].join('\n\n');
}
