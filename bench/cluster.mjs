// `npm run bench:cluster`: 60 two-second tasks on one single-slot worker, then on four. Needs redis-server.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import net from 'node:net';
import path from 'node:path';
import { nightq, settingsFor } from './queues.mjs';
import { atExit, CLI, describeMachine, machine, until, write } from './tools.mjs';

const probe = net.createServer().listen(0, '127.0.0.1');
await once(probe, 'listening');
const { port } = probe.address();
await new Promise((resolve) => probe.close(resolve));

async function started(child, stream, words) {
  let output = '';
  atExit(() => child.kill());
  child[stream].on('data', (data) => {
    output += data;
  });
  await until(() => output.includes(words));
  return child;
}

await started(
  spawn('redis-server', ['--port', port, '--bind', '127.0.0.1', '--save', ''], { cwd: machine().cwd }),
  'stdout',
  'Ready to accept',
);
const cluster = { url: `redis://127.0.0.1:${port}`, remote: 'origin' };
const configure = ({ home }, providers) =>
  write(path.join(home, '.config/nightq/config.toml'), settingsFor(providers, { cluster }));

async function secondsOn(count) {
  const coordinator = nightq();
  configure(coordinator, {});
  for (const args of [
    'init -q',
    `-c user.name=Bench -c user.email=bench@example.com commit -q --allow-empty -m Begin${count}`,
    'clone -q --bare . ../remote.git',
    'remote add origin ../remote.git',
  ])
    coordinator.run('git', ...args.split(' '));
  const workers = [];
  for (let n = 0; n < count; n++) {
    const m = machine();
    configure(m, { slow: 'sleep 2; echo x > x; echo done' });
    m.run('git', 'clone', '-q', path.join(coordinator.home, 'remote.git'), '.');
    workers.push(
      await started(
        spawn(process.execPath, [CLI, 'worker', '--name', `w${n}`, '--slots', '1'], m),
        'stderr',
        'is ready',
      ),
    );
  }
  coordinator.hold(Array.from({ length: 60 }, (_, n) => `t${n}`));
  const began = performance.now();
  const [code] = await once(
    spawn(process.execPath, [CLI, 'run', '--wait'], { ...coordinator, stdio: 'ignore' }),
    'exit',
  );
  const seconds = (performance.now() - began) / 1000;
  if (code !== 0) throw new Error('Not every task was completed.');
  await Promise.all(workers.map((worker) => worker.kill() && once(worker, 'exit')));
  return seconds;
}

const [one, four] = [await secondsOn(1), await secondsOn(4)];
console.log(
  `${describeMachine()}.\nOne worker: ${one.toFixed(1)} s. Four: ${four.toFixed(1)} s. That is ${(one / four).toFixed(2)} times as fast.`,
);
process.exit();
