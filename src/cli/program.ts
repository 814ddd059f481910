// Every command's words and flags. A command's code is loaded only when it is run.
import { Command, Option } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import type { Call } from './call.ts';
import { warn } from './terminal.ts';

type Action<Flags> = (call: Call<Flags>) => unknown;

export function createProgram(): Command {
  const program = new Command('agents')
    .description(
      "Queue work for coding agents. When one vendor's usage limit is hit, the next continues the same work.",
    )
    .version(manifest.version)
    .option('--dir <path>', 'the state directory (default: $AGENTS_DIR, else the nearest agents/)')
    .configureHelp({
      showGlobalOptions: true,
      subcommandTerm: (command) => `${command.name()} ${command.usage().replace(/^\[options\] ?/, '')}`,
    })
    .showHelpAfterError('(add --help for usage and an example)')
    .helpCommand(false)
    .exitOverride()
    .addHelpText(
      'after',
      '\nTo begin:\n  agents demo\n  agents start coder-agent "add CSV export, with tests"\n  agents run --wait',
    );

  function add<Flags>(
    parent: Command,
    usage: string,
    description: string,
    example: string,
    load: () => Promise<Action<Flags>>,
    { json = true } = {},
  ): Command {
    const command = parent
      .command(usage)
      .description(description)
      .addHelpText('after', `\nExample:\n  agents ${example}`);
    if (json) command.option('--json', 'print the result as JSON');
    return command.action(async () => {
      const [action, { discover }, { Queue }] = await Promise.all([
        load(),
        import('../state/discover.ts'),
        import('../library/queue.ts'),
      ]);
      const flags = command.optsWithGlobals<Call<Flags>['flags'] & { dir?: string }>();
      const dir = discover(flags.dir);
      await action({
        dir,
        queue: new Queue(dir, { onWarning: warn }),
        args: command.args,
        flags,
        known: command.options.flatMap(({ long }) => long ?? []),
      });
    });
  }
  const changes = () => import('./commands/changes.ts');
  const work = () => import('./commands/work.ts');
  const daemon = () => import('./commands/daemon.ts');
  const providerCommands = () => import('./commands/providers.ts');
  const setupCommands = () => import('./commands/setup.ts');

  program.commandsGroup('Queue work:');
  add(
    program,
    'start [agent] [prompt...]',
    'queue a task',
    'start coder-agent "add CSV export" --verify "npm test" --review',
    async () => (await import('./commands/start.ts')).start,
  )
    .usage('[options] <agent> <prompt...>')
    .addHelpText(
      'after',
      '\nA provider\'s name in place of the agent means that provider alone. A prompt of "-" is read from stdin.',
    )
    .option('--chain <providers>', 'the providers to try, in order, as in codex,claude:opus')
    .option(
      '--after <id>',
      'wait for this task, and start from its work (repeatable)',
      (id: string, ids: string[] = []) => [...ids, id],
    )
    .option('--at <time>', 'hold the task until then, as in 23:00')
    .option('--from <file>', 'queue one task for each top-level list item of a Markdown file')
    .option('--here', 'work in the project itself, and commit nothing')
    .option('--verify <command>', 'a shell command that must pass')
    .option('--review', 'have another provider review the diff')
    .option('--no-review', 'skip the review that the settings ask for')
    .option('--wait', 'run it now, and follow it')
    // So that a prompt may begin with a dash. The command itself refuses what looks like a flag.
    .allowUnknownOption();
  add(
    program,
    'run',
    'start the daemon, and work through the queue',
    'run --until 07:00',
    async () => (await import('./commands/run.ts')).run,
  )
    .option('--wait', 'print events until nothing more can happen (Ctrl-C only detaches)')
    .addOption(new Option('--once', 'launch the oldest pending task, and leave no daemon').conflicts('wait'))
    .option('--parallel <n>', 'how many tasks at once')
    .option('--only <providers>', 'use only these providers')
    .option('--until <time>', 'start nothing after this time')
    .option('--ollama <model>', 'add this local model as the last resort of the default chains');
  add(
    program,
    'plan <goal...>',
    'queue a goal, to be split into tasks that end in one branch',
    'plan "add CSV export to every report" --wait',
    async () => (await import('./commands/plan.ts')).plan,
  )
    .option('--wait', 'run it now, and follow it')
    .option('--draft', 'plan it now, and hold its tasks until `agents release`')
    .option('--chain <providers>', 'choose only among these providers')
    .option('--at <time>', 'hold the goal until then')
    .option('--verify <command>', 'a shell command that the whole branch must pass')
    .option('--review', "have another provider review each task's diff")
    .option('--no-review', 'skip the reviews that the settings ask for');
  add(
    program,
    'pipeline <request...>',
    'have five roles design and judge something, changing no file',
    'pipeline "a rate limiter for the API" --rounds 2',
    async () => (await import('./commands/plan.ts')).pipeline,
  )
    .option('--rounds <n>', "feed a rejection's fixes back in, for at most this many rounds")
    .option('--build', 'hand an approved design to `plan`')
    .option('--pipeline <name>', 'a pipeline of your own, from agents/pipelines/')
    .option('--chain <providers>', 'the providers for every role');
  add(program, 'type', 'list the agents', 'type', async () => (await import('./commands/type.ts')).type);

  program.commandsGroup('Watch and steer:');
  add(
    program,
    'status [id-or-status]',
    'show the queue, or one task in full',
    'status failed',
    async () => (await import('./commands/status.ts')).status,
  ).option('--all', 'list every finished task, not only the latest 20');
  add(
    program,
    'logs <id>',
    "print a task's logs",
    'logs k3f9 -f',
    async () => (await import('./commands/logs.ts')).logs,
  )
    .option('-f, --follow', 'go on until the task is finished')
    .addOption(new Option('--raw', "the provider's output, byte for byte").conflicts('json'));
  add(
    program,
    'wait <id...>',
    'run these tasks, and follow them to their end',
    'wait k3f9',
    async () => (await import('./commands/run.ts')).wait,
  );
  add(
    program,
    'note <id> <text...>',
    "leave a note for a task's next holder",
    'note k3f9 "keep the header row"',
    async () => (await changes()).note,
  );
  add(program, 'cancel <id...>', 'stop a task, and keep its work', 'cancel k3f9', async () => (await changes()).cancel);
  add(
    program,
    'retry <id...>',
    'queue a failed or cancelled task again',
    'retry k3f9',
    async () => (await changes()).retry,
  );
  add(
    program,
    'release <id...>',
    "end the hold on a task, or on a drafted goal's tasks",
    'release k3f9',
    async () => (await changes()).release,
  );
  add(
    program,
    'stop',
    'end the daemon, and leave attempts running',
    'stop --all',
    async () => (await daemon()).stop,
  ).option('--all', 'cancel the running tasks too');

  program.commandsGroup('The morning after:');
  add(
    program,
    'report',
    'what is ready to merge, and what needs you',
    'report --since 12h',
    async () => (await import('./commands/report.ts')).report,
  )
    .option('--since <duration>', 'how far back (default: a day, and older branches that are not merged)')
    .addOption(new Option('--markdown', 'print it as Markdown').conflicts('json'));
  add(program, 'diff <id>', "show a task's changes", 'diff k3f9 --stat', async () => (await work()).diff).option(
    '--stat',
    'only the files and their sizes',
  );
  add(
    program,
    'merge <id...>',
    'add each task to the current branch, as one commit',
    'merge k3f9 p2xa',
    async () => (await work()).merge,
  );
  add(
    program,
    'revise <id> [feedback...]',
    'continue a finished task on its branch',
    'revise k3f9 "quote fields that hold commas"',
    async () => (await changes()).revise,
  )
    .option('--no-update', 'do not merge in a base that has moved')
    .option('--wait', 'run it now, and follow it');
  add(program, 'open <id>', "restore a task's worktree, to take over", 'open k3f9', async () => (await work()).open);
  add(
    program,
    'discard <id...>',
    "delete a task's branch and workspace",
    'discard k3f9',
    async () => (await changes()).discard,
  );
  add(
    program,
    'prune',
    'remove old finished tasks, but never unmerged work',
    'prune --older-than 7d',
    async () => (await changes()).prune,
  ).option('--older-than <duration>', 'how long ago they finished', '30d');

  program.commandsGroup('Providers and set-up:');
  const providers = add(
    program,
    'providers',
    "show each provider's state",
    'providers down codex 2h',
    async () => (await providerCommands()).list,
  ).usage('[options] [down|up|recover|smoke]');
  add(
    providers,
    'smoke [name...]',
    'send each provider a tiny prompt',
    'providers smoke',
    async () => (await providerCommands()).smoke,
  );
  add(
    providers,
    'down <name> [duration]',
    'give a provider no work',
    'providers down codex 2h',
    async () => (await providerCommands()).down,
  );
  add(providers, 'up <name>', "end a provider's rest", 'providers up codex', async () => (await providerCommands()).up);
  add(
    providers,
    'recover',
    "end every provider's rest",
    'providers recover',
    async () => (await providerCommands()).up,
  );
  add(
    program,
    'classify <provider>',
    "say how the daemon would judge a provider's output",
    'classify codex --stdout run.log --stderr run.err --exit-code 1',
    async () => (await import('./commands/classify.ts')).classify,
  )
    .option('--stdout <file>', 'what it printed on stdout')
    .option('--stderr <file>', 'what it printed on stderr')
    .requiredOption('--exit-code <n>', 'its exit code')
    .option('--now <time>', 'when it was printed, as an ISO time');
  add(
    program,
    'eval [provider...]',
    'score providers on small cases, to steer who gets which work',
    'eval claude codex --skill code',
    async () => (await import('./commands/eval.ts')).evaluate,
  ).option('--skill <skills>', 'only the cases of these skills, as in code,review');
  const setup = program
    .command('setup')
    .description("connect a vendor's CLI to the queue, or install a service")
    .usage('<claude|codex|gemini|service>');
  add(
    setup,
    'claude',
    'register the MCP server with Claude Code',
    'setup claude',
    async () => (await setupCommands()).claude,
  );
  add(setup, 'codex', 'register the MCP server with Codex', 'setup codex', async () => (await setupCommands()).codex);
  add(
    setup,
    'gemini',
    'install the /agents: commands for Gemini CLI',
    'setup gemini',
    async () => (await setupCommands()).gemini,
  );
  add(
    setup,
    'service',
    "write a systemd or launchd user unit for this project's daemon",
    'setup service',
    async () => (await setupCommands()).service,
  );
  add(
    program,
    'mcp',
    'serve the queue to an MCP client, on stdin and stdout',
    'mcp --as claude',
    async () => (await import('./commands/mcp.ts')).mcp,
    { json: false },
  ).option('--as <name>', "the name that the client's claims and notes go by", 'mcp');
  add(program, 'daemon', 'run the daemon in the foreground', 'daemon', async () => (await daemon()).daemon, {
    json: false,
  });
  add(
    program,
    'demo',
    'show a hand-off, with scripted providers and no account',
    'demo',
    async () => (await import('./commands/demo.ts')).demo,
    { json: false },
  );
  return program;
}
