// What has been found out about a task's change. Each part names the commit that it is true of.

import * as z from 'zod/mini';
import type { FieldsOf } from './fields.ts';
import { commitSchema as commit, field } from './fields.ts';

const files = (description: string) => field(z.array(z.string()), description);

export const findingFields = () => ({
  inspection: field(
    z.object({
      head: commit,
      manifests: files('The manifests and lock files that it changes.'),
      packages: files('The packages that it adds, removes or changes.'),
      large: files('Files over 10 MB.'),
      links: files('Links that lead out of the repository.'),
      secrets: files('Files to which it adds a secret.'),
    }),
    'What its change holds.',
  ),
  sides: field(
    z.object({
      head: commit,
      from: commit,
      code: z.boolean(),
      tests: z.array(z.string()),
      gate: files('Those on the test side that alter what verify runs.'),
      shared: files('Files of code whose own tests have changed too.'),
      inherited: field(
        z.object({ from: commit, tests: z.array(z.string()) }),
        "The tests that earlier tasks have altered since the user's own commit, from which the old tests then come.",
      ),
      first: field(z.boolean(), 'It only adds tests, and verify had none to run without them.'),
      bySetup: field(
        z.boolean(),
        'Whether setup rewrote what is committed, so that what it executes is on the test side.',
      ),
    }),
    'Whether it changes code, and the files that it changes on the test side.',
  ),
  proof: field(
    z.object({
      head: commit,
      newTests: z.optional(z.enum(['proven', 'unproven'])),
      oldTests: z.optional(z.enum(['pass', 'fail'])),
      oldGateFails: field(z.boolean(), 'The work fails with only its changes to what verify runs undone.'),
      baseFails: z.optional(z.boolean()),
    }),
    'What came of crossing the two sides.',
  ),
});

type Findings = FieldsOf<typeof findingFields>;
export type Inspection = NonNullable<Findings['inspection']>;
export type Sides = NonNullable<Findings['sides']>;
export type Proof = NonNullable<Findings['proof']>;
