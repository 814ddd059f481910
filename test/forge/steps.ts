import { rewrite } from '../support/branches.ts';

export const did = async (p, ...args) => (await p.json('pr', ...args)).map((each) => `${each.taskId} ${each.did}`);

export const revise = (p, id, script) => {
  rewrite(p, id, script);
  return p.ok('revise', id, 'more', '--wait');
};

/** The files that the host shows a pull request to change. */
export function shown({ host }, number) {
  const { base, head } = host.pullRequest(number);
  return host.git('diff', '--name-only', `${base}...${head}`).split('\n');
}

/** As the host's own button does. */
export const updateBranch = ({ host }, branch, base) =>
  host.target.change(branch, branch, (git) => git('merge', '--quiet', '--no-edit', base));
