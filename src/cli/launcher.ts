#!/usr/bin/env node
// Compiling the program takes longer than running most commands, so V8's compiled code is kept beside it, for each
// command. V8 refuses a cache from another version, but crashes on a damaged one. So the file holds it twice, and is used
// only if the halves match: that is quicker than loading a module to hash it.
import fs from 'node:fs';
import { Script } from 'node:vm';

// Scripts queue tasks in a loop, so that has a smaller copy of the program. A flag may be inside a quoted word.
const onlyQueues = process.argv[2] === 'start' && !process.argv.some((word) => /--(wait|from|issue|label)/.test(word));
const filename = `${__dirname}/${onlyQueues ? 'start' : 'main'}.js`;
const { mtimeMs, size } = fs.statSync(filename);
const command = process.argv[2]?.match(/^(start|status|run|wait|logs|cancel|merge|complete)$/)?.[0] ?? 'other';
const cache = `${__dirname}/.${command}-${size}-${Math.round(mtimeMs)}.cache`;
const twice = fs.existsSync(cache) ? fs.readFileSync(cache) : Buffer.alloc(0);
const half = twice.subarray(0, twice.length / 2);
const cachedData = half.length > 0 && half.equals(twice.subarray(half.length)) ? half : undefined;
const script = new Script(fs.readFileSync(filename).toString('latin1'), { filename, cachedData });

if (!cachedData || script.cachedDataRejected) {
  process.on('exit', (code) => {
    try {
      if (code !== 0) return;
      const compiled = script.createCachedData();
      fs.writeFileSync(`${cache}.${process.pid}`, Buffer.concat([compiled, compiled]));
      fs.renameSync(`${cache}.${process.pid}`, cache);
    } catch {
      // It is installed where this user cannot write, and only starts more slowly.
    }
  });
}

script.runInThisContext()(require, filename, __dirname);
