import fs from 'node:fs';
import { expect, test } from 'vitest';
import { relocate, relocated } from '../../src/workspace/relocate.ts';
import { temporaryFolder } from '../support/project.ts';

test('only the whole name of the checkout is moved', () => {
  const move = { from: '/srv/app', to: '/t/$&' };
  expect(relocated('/srv/app:/srv/app/bin "/srv/app" sqlite:////srv/app/db', move)).toBe(
    '/t/$&:/t/$&/bin "/t/$&" sqlite:////t/$&/db',
  );
  const others = '/srv/apps /srv/app-old /srv/app.bak /mnt/srv/app https://host/srv/app';
  expect(relocated(others, move)).toBe(others);
});

test('text and links are pointed at the new checkout, and other bytes are kept or named as stuck', () => {
  const move = { from: '/home/é/app', to: temporaryFolder() };
  const file = (name) => `${move.to}/${name}`;
  fs.writeFileSync(file('script'), Buffer.concat([Buffer.from(`#!${move.from}/python\n`), Buffer.of(0xe9)]), {
    mode: 0o555,
  });
  fs.writeFileSync(file('data'), `\0${move.from}/src`);
  fs.writeFileSync(file('native.so'), `\0${move.from}/src`);
  const links = { absolute: `${move.from}/src`, inner: 'script', sibling: '../lib', system: '/usr/bin/env' };
  for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, file(name));

  expect(['script', 'data', 'native.so'].map((name) => relocate(name, move))).toEqual(['changed', 'stuck', undefined]);
  expect(fs.readFileSync(file('script'), 'latin1')).toBe(`#!${move.to}/python\né`);
  expect(fs.statSync(file('script')).mode & 0o111).not.toBe(0);
  for (const name of Object.keys(links)) relocate(name, move);
  expect(Object.keys(links).map((name) => fs.readlinkSync(file(name)))).toEqual([
    file('src'),
    'script',
    '/home/é/lib',
    '/usr/bin/env',
  ]);
});
