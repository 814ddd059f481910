import net from 'node:net';
import type { MiddlewareHandler } from 'hono';
import { getCookie, setCookie } from 'hono/cookie';
import { type ConsoleAccess, passOf } from '../features/console-access.ts';

const HEADERS = {
  'Content-Security-Policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
  'Cache-Control': 'no-store',
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Resource-Policy': 'same-origin',
  'Referrer-Policy': 'no-referrer',
  'X-Content-Type-Options': 'nosniff',
};

const LOCKED = `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="color-scheme" content="light dark">
<meta name="viewport" content="width=device-width"><title>nightq</title><h1>This console needs its token</h1>
<p>In this browser, open the address that <code>agents console</code> printed. After that, this link will work.</p>`;

export const isLoopback = (host: string): boolean => /^(localhost|127(\.\d+){3}|::1)$/.test(host);

const parse = (url: string): URL | undefined => (URL.canParse(url) ? new URL(url) : undefined);

/** Refuses what does not come from the console's own page, or from a program that has the token. */
export function guard(access: ConsoleAccess, hosts: { names: string[]; anyAddress: boolean }): MiddlewareHandler {
  return async (c, next) => {
    for (const [name, value] of Object.entries(HEADERS)) c.header(name, value);
    const host = parse(`http://${c.req.header('host')}`);
    const name = host?.hostname.replace(/^\[|\]$/g, '') ?? '';
    // A hostile site can point a name of its own at this machine. It cannot do that with an address.
    if (!host || !(isLoopback(name) || hosts.names.includes(name) || (hosts.anyAddress && net.isIP(name))))
      return c.json(
        { error: 'The console does not answer to that name. If it is yours, add it with --allow-host.' },
        403,
      );
    const origin = c.req.header('origin');
    if (origin !== undefined && parse(origin)?.host !== host.host)
      return c.json({ error: 'Requests from other origins are refused.' }, 403);

    if (access.accepts('token', c.req.header('authorization')?.match(/^Bearer +(\S+)$/i)?.[1])) return next();
    if (c.req.path.startsWith('/api')) {
      c.header('WWW-Authenticate', 'Bearer');
      return c.json(
        { error: 'Send the token that `agents console` printed, as "Authorization: Bearer <token>".' },
        401,
      );
    }
    const cookie = `nightq-${host.port}`;
    const token = c.req.query('token');
    if (token && access.accepts('token', token))
      setCookie(c, cookie, passOf(token), { httpOnly: true, sameSite: 'Lax', maxAge: 365 * 24 * 3600 });
    else if (token !== undefined || !access.accepts('pass', getCookie(c, cookie))) return c.html(LOCKED, 401);
    return next();
  };
}
