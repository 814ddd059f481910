// Serves a mock host over HTTPS: its API, and its repositories through git's own http-backend.
import { execFileSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import https from 'node:https';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { execa } from 'execa';
import { expect, onTestFinished } from 'vitest';
import { Host } from './host.ts';

/** Neither CLI takes a port with a host's name, so each mock has port 443 of a loopback address of its own. */
export async function startHost(api, root) {
  fs.mkdirSync(root, { recursive: true });
  const address = `127.${randomInt(1, 255)}.${randomInt(1, 255)}.${randomInt(1, 255)}`;
  const [key, certificate] = ['key.pem', 'certificate.pem'].map((name) => path.join(root, name));
  const subject = `-subj /CN=mock -addext subjectAltName=IP:${address}`;
  const words = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 ${subject}`.split(' ');
  execFileSync('openssl', [...words, '-keyout', key, '-out', certificate], { stdio: 'pipe' });

  const host = Object.assign(new Host(api, address, root), { certificate });
  const errors = [];
  const server = https.createServer({ key: fs.readFileSync(key), cert: fs.readFileSync(certificate) }, (from, to) =>
    serve(host, root, from, to).catch((error) => {
      if (error.code !== 'ECONNRESET') errors.push(error);
      to.destroy();
    }),
  );
  await once(server.listen(443, address), 'listening');
  onTestFinished(() => {
    server.close().closeAllConnections();
    expect(errors, 'what the mock could not serve').toEqual([]);
  });
  return host;
}

async function serve(host, root, from, to) {
  const url = new URL(from.url, host.url);
  const bytes = await buffer(from);
  const { method, headers } = from;
  const body = bytes.length > 0 && /json/.test(headers['content-type']) ? JSON.parse(bytes) : undefined;
  const request = { method, headers, url, path: url.pathname, query: Object.fromEntries(url.searchParams), body };
  host.requests.push(request);

  const hold = host.holds.find((each) => !each.isUsed && each.matches(request));
  if (hold) hold.isUsed = true;
  const isDropped = async (after) => {
    if (hold?.after !== after) return false;
    hold.reach(request);
    return (await hold.outcome) === 'drop';
  };
  if (await isDropped(false)) return to.destroy();
  const reply = await answer(host, root, request, bytes);
  if (!reply || (await isDropped(true))) return to.destroy();
  const isJson = reply.text === undefined;
  const type = isJson ? 'application/json; charset=utf-8' : 'text/plain';
  to.writeHead(reply.status ?? 200, { 'content-type': type, ...reply.headers });
  to.end(isJson ? JSON.stringify(reply.json) : reply.text);
}

function answer(host, root, request, bytes) {
  const { fault, api } = host;
  if (fault?.kind === 'down')
    return fault.status && { status: fault.status, headers: { 'content-type': 'text/html' }, text: '<h1>Sorry</h1>' };
  if (/\.git\/(?:info\/refs|git-[\w-]+)$/.test(request.path)) return git(host, root, request, bytes);
  if (fault?.kind === 'rate-limit') return api.rateLimited(fault, request);
  if (fault?.kind === 'login' || api.tokenOf(request) !== host.token) return api.unauthorized;
  host.refresh();
  for (const [route, handle] of Object.entries(api.routes(host, request))) {
    const found = new RegExp(`^${route}$`).exec(`${request.method} ${request.path.replace(api.prefix, '')}`);
    if (found) return handle(...found.slice(1).map(decodeURIComponent));
  }
  throw new Error(`No route for ${request.method} ${request.path}`);
}

/** Anyone may fetch. A push needs the token, which git gets from the CLI. */
async function git(host, root, { method, headers, url, path: pathname }, input) {
  const password = atob(headers.authorization?.replace('Basic ', '') ?? '').split(':')[1];
  const isKnown = password === host.token && host.fault?.kind !== 'login';
  if (url.href.endsWith('git-receive-pack')) {
    if (!isKnown)
      return { status: 401, headers: { 'www-authenticate': 'Basic realm="mock"' }, text: 'Access denied\n' };
    if (!pathname.startsWith('/me/') && !host.canWrite('me')) return { status: 403, text: 'Permission denied\n' };
  }
  const env = {
    ...host.target.env,
    GIT_PROJECT_ROOT: root,
    GIT_HTTP_EXPORT_ALL: '1',
    GIT_PROTOCOL: headers['git-protocol'],
    REMOTE_USER: isKnown ? 'me' : undefined,
    REQUEST_METHOD: method,
    PATH_INFO: pathname,
    QUERY_STRING: url.search.slice(1),
    CONTENT_TYPE: headers['content-type'],
    HTTP_CONTENT_ENCODING: headers['content-encoding'],
  };
  const options = { env, extendEnv: false, input, encoding: 'buffer', stripFinalNewline: false, reject: false };
  const output = Buffer.from((await execa('git', ['http-backend'], options)).stdout);
  const gap = output.indexOf('\r\n\r\n');
  const head = output.subarray(0, gap).toString();
  return {
    status: Number(/^Status: (\d+)/m.exec(head)?.[1] ?? 200),
    headers: { 'content-type': /^Content-Type: (.*)/m.exec(head)?.[1] ?? 'text/plain' },
    text: output.subarray(gap + 4),
  };
}

/** One page of a list, with the Link header that both hosts send. */
export function paged(host, { url, query }, items, usual, wrap = (page) => page) {
  const size = Math.min(Number(query.per_page ?? usual), host.pageSize);
  const number = Number(query.page ?? 1);
  const last = Math.max(1, Math.ceil(items.length / size));
  const links = Object.entries({ ...(number < last && { next: number + 1 }), first: 1, last }).map(([name, page]) => {
    const link = new URL(url);
    link.searchParams.set('page', page);
    return `<${link}>; rel="${name}"`;
  });
  return { headers: { link: links.join(', ') }, json: wrap(items.slice((number - 1) * size, number * size)) };
}
