import { SKILLS, type Skill } from '../state/settings.ts';
import type { ProviderRecord } from './rests.ts';

export type Scores = Partial<Record<Skill, { passed: number; cases: number }>>;

export function scoresBySkill({ evals = {} }: ProviderRecord): Scores {
  const scores: Scores = {};
  for (const skill of SKILLS) {
    const results = Object.values(evals).filter((result) => result.skill === skill);
    if (results.length > 0)
      scores[skill] = { passed: results.filter(({ passed }) => passed).length, cases: results.length };
  }
  return scores;
}
