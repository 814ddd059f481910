import { createProject } from './project.ts';

/**
 * A script that plans from the file `plan`, does a task by running the `RUN:` line of its prompt, and mends a merge by
 * running the file `mend`.
 */
export const TEAM_MEMBER = `
briefing=$(cat)
case $AGENTS_TASK_ID$briefing in
  *'Answer with JSON in this form'*) cat "$TEST_ROOT/plan" ;;
  *.merge*'# Your role'* | *.verify[0-9]*'# Your role'*) mark mended; sh "$TEST_ROOT/mend"; echo mended ;;
  *) mark ran; eval "$(echo "$briefing" | sed -n '/^# Your task/,/^# [A-XZ]/s/^RUN: //p')"; echo "did \${AGENTS_TASK_ID#*.}" ;;
esac`;

/** `tasks` maps each id to its command, or to `{ run, after, skill }`. */
export function goalProject(tasks, { providers = { a: TEAM_MEMBER }, ...options } = {}) {
  const p = createProject({ git: true, providers, ...options });
  const list = Object.entries(tasks).map(([id, value]) => {
    const { run, ...rest } = typeof value === 'string' ? { run: value } : value;
    return { id, title: `make ${id}`, prompt: `RUN: ${run}`, skill: 'code', after: [], ...rest };
  });
  p.write('../plan', `The plan:\n\`\`\`json\n${JSON.stringify({ tasks: list })}\n\`\`\``);
  p.write('../mend', '');
  return p;
}

export const filesOn = (p, branch) => p.git('ls-tree', '--name-only', branch).split('\n');
