import fs from 'node:fs';
import { Hono } from 'hono';
import { packageFile } from '../state/user-folders.ts';

const SHELL = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>nightq</title>
<link rel="icon" href="/icon.svg">
<link rel="stylesheet" href="/page.css">
<script type="module" src="/page.js"></script>
<body><noscript>The console needs JavaScript. In a terminal, use: agents status --watch</noscript></body>
</html>
`;

const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32"><rect width="32" height="32" rx="8" fill="#5b5bd6"/><path d="M24 18.5A8.5 8.5 0 0 1 13.5 8 8.5 8.5 0 1 0 24 18.5Z" fill="#fff"/></svg>`;

/** The page. No path is ever taken from a request. */
export function assets(): Hono {
  const built = (name: string): string => fs.readFileSync(packageFile('dist', name), 'utf8');
  const files = [
    ['/', 'text/html', SHELL],
    ['/icon.svg', 'image/svg+xml', ICON],
    ['/page.js', 'text/javascript', built('page.js')],
    ['/page.css', 'text/css', built('page.css')],
  ] as const;
  const app = new Hono();
  for (const [route, type, text] of files)
    app.get(route, (c) => c.body(text, 200, { 'Content-Type': `${type}; charset=utf-8` }));
  return app;
}
