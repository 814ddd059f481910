// `npm start`: builds, then runs the given command, or the demo, in the folder where it was typed.
await import('./build.mjs');
process.chdir(process.env.INIT_CWD ?? '.');
if (process.argv.length === 2) process.argv.push('demo');
await import('../dist/cli.js');
