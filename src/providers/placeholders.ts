// While Claude Code runs a command on Linux, its sandbox keeps an empty file at each of these names, so that the command
// cannot create one. They stay behind when it is killed outright.
const IN_CLAUDE_FOLDER = [
  'agents',
  'commands',
  'hooks',
  'launch.json',
  'loop.md',
  'output-styles',
  'routines',
  'scheduled_tasks.json',
  'settings.json',
  'settings.local.json',
  'skills',
  'workflows',
];

export const PLACEHOLDERS = [
  '.bash_profile',
  '.bashrc',
  '.gitconfig',
  '.gitmodules',
  '.idea',
  '.mcp.json',
  '.profile',
  '.ripgreprc',
  '.vscode',
  '.zprofile',
  '.zshrc',
  ...IN_CLAUDE_FOLDER.map((name) => `.claude/${name}`),
];
