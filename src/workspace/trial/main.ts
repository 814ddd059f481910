// dist/trial.js. The supervisor runs it with the name of a job's file, so a trial outlives the daemon as any attempt does.

import fs from 'node:fs';
import { findRepository } from '../../git/repository.ts';
import { Directory } from '../../state/directory.ts';
import { messageOf } from '../../state/errors.ts';
import { writeAtomic } from '../../state/files.ts';
import { readRecord } from '../../state/validate.ts';
import { say } from './command.ts';
import type { Job, JobResult } from './job.ts';
import { jobSchema } from './job.ts';
import { runJob } from './run.ts';

async function resultOf(job: Job): Promise<JobResult> {
  try {
    const repository = await findRepository(new Directory(job.stateDirectory).project);
    if (!repository) throw new Error('the project is no longer in git');
    return await runJob(job, repository);
  } catch (error) {
    say(messageOf(error));
    return { exitCode: 1, failedIn: 'checkout', reason: messageOf(error) };
  }
}

async function main(file = ''): Promise<void> {
  const job = readRecord(file, jobSchema);
  if (!job) throw new Error(`${file} is not a job that this version of nightq can run`);
  // A suite that takes all of the memory should be what Linux ends, and not the daemon or the user's editor.
  await fs.promises.writeFile('/proc/self/oom_score_adj', '500').catch(() => undefined);
  const result = await resultOf(job);
  writeAtomic(job.files.result, JSON.stringify(result));
  process.exitCode = result.exitCode;
}

void main(process.argv[2]);
