// The user's knowledge base: a knowledge-base-server, searched over HTTP.
import type { IncomingMessage } from 'node:http';
import type { Settings } from '../config/settings.ts';
import { errorCode, messageOf, Refusal } from '../state/errors.ts';
import { oneLine } from '../text/plain.ts';
import { SECOND } from '../text/time.ts';
import { Json } from './json.ts';

const TIME_LIMIT = 2 * SECOND;
const MAX_REPLY = 1_000_000;

export interface Hit {
  title: string;
  text: string;
}

export const addressOf = ({ url, port }: NonNullable<Settings['kb']>): string | undefined =>
  url ?? (port ? `http://127.0.0.1:${port}` : undefined);

/** The best few hits, each cut to a bounded size. Refuses with the real cause. */
export async function searchKnowledge(
  kb: NonNullable<Settings['kb']>,
  key: string | undefined,
  query: string,
): Promise<Hit[]> {
  const base = addressOf(kb)?.replace(/(\/api\/v1)?\/*$/, '');
  const search = new URLSearchParams({ q: oneLine(query, 500), limit: String(kb.limit) });
  const fail = (why: string): never => {
    throw new Refusal(`The knowledge base at ${base} ${why}`);
  };
  const { status, body } = await get(`${base}/api/v1/search/smart?${search}`, key).catch((error: unknown) =>
    fail(messageOf(error)),
  );
  const reply = Json.parse(body.trim());
  const said = `HTTP ${status}${reply?.text('error') ? `: ${oneLine(reply.text('error') ?? '')}` : ''}`;
  if (status === 401 || status === 403) fail(`refused the key (${said}). Set ${kb.api_key_env}.`);
  if (status !== 200) fail(`failed (${said}).`);
  // An unknown path gets its web page, with status 200.
  if (!Array.isArray(reply?.get('results').value)) fail('did not answer with search results. Check [kb] url.');
  return (reply?.list('results') ?? []).slice(0, kb.limit).map((hit) => ({
    title: oneLine(hit.text('title') ?? 'untitled', 150),
    text: oneLine((hit.text('snippet') ?? hit.text('chunk_preview') ?? '').replace(/<\/?mark>/g, ''), 800),
  }));
}

/** Not `fetch`, which follows redirects with the key, and whose time limit Node 20 can lose while a body is read. */
async function get(url: string, key: string | undefined): Promise<{ status?: number; body: string }> {
  const { get: send } = await (url.startsWith('https:') ? import('node:https') : import('node:http'));
  const request = send(url, { headers: key ? { 'X-API-Key': key } : {}, agent: false });
  let isLate = false;
  const timer = setTimeout(() => {
    isLate = true;
    request.destroy();
  }, TIME_LIMIT);
  try {
    const response = await new Promise<IncomingMessage>((resolve, reject) =>
      request.on('response', resolve).on('error', reject),
    );
    let body = '';
    for await (const text of response.setEncoding('utf8')) {
      body += text;
      if (body.length > MAX_REPLY) break;
    }
    return { status: response.statusCode, body };
  } catch (error) {
    throw new Error(
      isLate
        ? 'did not answer within 2 s.'
        : `cannot be reached (${errorCode(error) ?? messageOf(error)}). Start it, or correct [kb].`,
    );
  } finally {
    clearTimeout(timer);
  }
}
