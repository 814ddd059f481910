// A pipeline's steps are its stages, once for each round. The last stage gives the verdict.
import { readVerdict, withoutVerdict } from '../briefing/verdict.ts';
import type { Pipeline } from '../state/task.ts';
import { DEFAULT_AGENT, isFinished, MAX_PROMPT, PLANNER, type Task, title } from '../state/task.ts';
import { cutMiddle, oneLine } from '../text/plain.ts';
import { type Move, newStep, whatFailed } from './move.ts';

export interface Ruling {
  verdict: 'approved' | 'rejected';
  reasoning: string;
  /** What the stages before the last one made. */
  deliverable: string;
  fixes: string[];
}

const stageId = (pipeline: Pipeline, round: number, name: string): string => `${pipeline.taskId}.${round}-${name}`;

export const buildIdOf = (pipeline: Pipeline): string => `${pipeline.taskId}-build`;

export function advancePipeline(pipeline: Pipeline, steps: readonly Task[]): Move | undefined {
  if (!pipeline.stages?.length)
    return { end: { status: 'failed', error: 'it has no stages. Start one with: agents pipeline' } };
  let ruling: Ruling | undefined;
  for (let round = 1; round <= (pipeline.rounds ?? 1) && ruling?.verdict !== 'approved'; round++) {
    const stages = stagesOf(pipeline, steps, round);
    if (stages.length < pipeline.stages.length) return { create: stageSteps(pipeline, round, ruling) };
    if (!stages.every(isFinished)) return undefined;
    const error = whatFailed(stages);
    if (error) return { end: { status: 'failed', error } };
    ruling = rulingIn(stages);
  }
  if (!ruling) return undefined;
  const document = markdown(pipeline, ruling);
  return {
    create: pipeline.build && ruling.verdict === 'approved' ? [goalFor(pipeline, ruling)] : undefined,
    document,
    end: { status: 'complete' },
    fields: {
      verdict: ruling.verdict,
      summary: `"${title(pipeline)}" is ${ruling.verdict}`,
      result: cutMiddle(document, 64_000, '\n[… cut; the whole text is in plans/ …]\n'),
    },
  };
}

const stagesOf = (pipeline: Pipeline, steps: readonly Task[], round: number): Task[] =>
  (pipeline.stages ?? []).flatMap(({ name }) =>
    steps.filter(({ taskId }) => taskId === stageId(pipeline, round, name)),
  );

/** Of the last round that was run. */
export function rulingOf(pipeline: Pipeline, steps: readonly Task[]): Ruling {
  let round = 1;
  while (stagesOf(pipeline, steps, round + 1).length > 0) round++;
  return rulingIn(stagesOf(pipeline, steps, round));
}

function stageSteps(pipeline: Pipeline, round: number, rejection?: Ruling): Task[] {
  const stages = pipeline.stages ?? [];
  const again =
    rejection &&
    `\n\nThe last round was rejected. Your own answer from it is below. Write it again in full, with these required fixes:\n\n${numbered(rejection.fixes)}`;
  return stages.map(({ name, title: heading, instructions, needs, chain }, index) => {
    const earlier = round > 1 ? [stageId(pipeline, round - 1, name)] : [];
    // The one before it is always among these, so that the stages run in their order.
    const order = stages.slice(Math.max(0, index - 1), index).map((stage) => stage.name);
    return newStep(pipeline, `${round}-${name}`, {
      role: index === stages.length - 1 ? 'verdict' : 'stage',
      agent: PLANNER,
      title: heading,
      summary: `${heading} is done (stage ${index + 1} of ${stages.length}${round > 1 ? `, round ${round}` : ''})`,
      instructions,
      prompt: pipeline.prompt + (again ?? ''),
      chain: pipeline.chain ?? chain,
      after: [...new Set([...needs, ...order])].map((each) => stageId(pipeline, round, each)),
      reads: [...needs.map((each) => stageId(pipeline, round, each)), ...earlier],
    });
  });
}

function rulingIn(stages: readonly Task[]): Ruling {
  const answer = stages.at(-1)?.result ?? '';
  const verdict = readVerdict(answer) ?? 'rejected';
  const deliverable = stages
    .slice(0, -1)
    .map((stage) => `## ${stage.title}\n\n${stage.result ?? ''}`)
    .join('\n\n');
  const text = withoutVerdict(answer);
  if (verdict === 'approved') return { verdict, reasoning: unheaded(text), deliverable, fixes: [] };
  const heading = text.match(/^[#*_\s]*(?:required |the )?fixes(?: required)?[*_:\s]*$/im);
  const list = heading ? text.slice((heading.index ?? 0) + heading[0].length) : text;
  const numberedItems = itemsIn(list, /^ ?\d+[.)]\s+/m);
  const fixes = numberedItems.length > 0 ? numberedItems : itemsIn(list, /^ ?[-*+]\s+/m);
  const reasoning = unheaded(heading ? text.slice(0, heading.index) : text);
  return {
    verdict,
    reasoning,
    deliverable,
    fixes: fixes.length > 0 ? fixes : [unheaded(list) || reasoning].filter(Boolean),
  };
}

const unheaded = (text: string): string =>
  text
    .trim()
    .replace(/^[#*_ ]*reasoning[*_: ]*\n/i, '')
    .trim();

/** An item runs to the next, or to a paragraph that is not indented. */
const itemsIn = (text: string, marker: RegExp): string[] =>
  text
    .split(marker)
    .slice(1)
    .map((item) => (item.split(/\n\s*\n(?=\S)/)[0] ?? '').trim());

const numbered = (items: readonly string[]): string => items.map((item, index) => `${index + 1}. ${item}`).join('\n');

export function rulingText({ verdict, reasoning, deliverable, fixes }: Ruling): string {
  const rest = verdict === 'approved' ? `# Deliverable\n\n${deliverable}` : `# Required fixes\n\n${numbered(fixes)}`;
  return `${verdict.toUpperCase()}\n\n${reasoning}\n\n${rest}\n`;
}

const markdown = (pipeline: Pipeline, ruling: Ruling): string =>
  `# ${oneLine(pipeline.prompt, 120)}\n\n${rulingText(ruling)}`;

function goalFor(pipeline: Pipeline, { deliverable, reasoning }: Ruling): Task {
  const prompt = `${pipeline.prompt}\n\nBuild it to this design, which has been approved.\n\n${deliverable}\n\n## The approval\n\n${reasoning}`;
  return newStep(pipeline, '', {
    taskId: buildIdOf(pipeline),
    partOf: undefined,
    kind: 'goal',
    agent: DEFAULT_AGENT,
    title: title(pipeline, 72),
    // A character may take several bytes.
    prompt: Buffer.byteLength(prompt) > MAX_PROMPT ? cutMiddle(prompt, MAX_PROMPT / 4) : prompt,
    base: pipeline.base,
    caller: pipeline.caller,
  });
}
