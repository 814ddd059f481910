// Installs what is missing, then bundles src/ into dist/. Bundling is what makes a command start quickly.
// It is also why every package is a development dependency: an installed nightq needs none.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const manifest = JSON.parse(fs.readFileSync('package.json', 'utf8'));
const needed = Object.keys(manifest.devDependencies);
if (needed.some((name) => !fs.existsSync(`node_modules/${name}`))) {
  // These flags undo what an outer `npm install -g` or `npm pack` passes down.
  const flags = ['--global=false', '--dry-run=false', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'];
  execFileSync('npm', ['ci', ...flags], { stdio: ['ignore', 2, 2] });
}

const { build } = await import('esbuild');
const bundle = (entryPoints, splitting) =>
  build({
    entryPoints,
    splitting,
    outdir: 'dist',
    bundle: true,
    format: 'esm',
    platform: 'node',
    target: 'node20.19',
    mainFields: ['module', 'main'],
    metafile: true,
    write: false,
    // Bundled CommonJS packages still call require() for Node's own modules.
    banner: { js: "import{createRequire as _r}from'node:module';const require=_r(import.meta.url);" },
  });

// The large packages are bundled apart, so that what they share with a command does not slow it.
const bundles = await Promise.all([
  bundle({ cli: 'src/cli/main.ts', daemon: 'src/daemon/main.ts', index: 'src/library/index.ts' }, true),
  bundle({ api: 'src/providers/api/main.ts' }, false),
]);

const files = new Map(
  bundles.flatMap(({ outputFiles }) => outputFiles.map((file) => [path.basename(file.path), file.text])),
);
files.set('index.d.ts', `${fs.readFileSync('src/library/types.ts', 'utf8')}\nexport declare const open: Open;\n`);
files.set('THIRD-PARTY-LICENSES.txt', licences(bundles.flatMap(({ metafile }) => Object.keys(metafile.inputs))));

// Unchanged files are left alone, since a daemon may be running from them.
fs.mkdirSync('dist', { recursive: true });
for (const [name, text] of files) {
  const file = path.join('dist', name);
  if (fs.existsSync(file) && fs.readFileSync(file, 'utf8') === text) continue;
  fs.writeFileSync(file, text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
}
for (const name of fs.readdirSync('dist')) {
  if (!files.has(name)) fs.rmSync(path.join('dist', name), { recursive: true });
}

function licences(inputs) {
  const folders = new Set(inputs.flatMap((input) => input.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []));
  return [...folders]
    .sort()
    .map((folder) => {
      const { name, license } = JSON.parse(fs.readFileSync(`${folder}/package.json`, 'utf8'));
      const file = fs.readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
      return `${name} (${license})\n\n${file ? fs.readFileSync(`${folder}/${file}`, 'utf8') : ''}`;
    })
    .join('\n----------\n\n');
}
