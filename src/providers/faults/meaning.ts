// What an error message means. Vendors reword their messages often, so these rules look for what ran out and for how
// long, not for sentences. They see only a CLI's own errors: applied to a model's answer they would match freely.
import { MINUTE } from '../../text/time.ts';
import type { Kind } from '../events.ts';

/** Any of the alternatives, as whole words. In them, `~` stands for a few more words of the same sentence. */
function any(...alternatives: string[]): RegExp {
  const source = alternatives.join('|').replaceAll('~', String.raw`\b(?:[^.!?]|\.\S){0,90}?\b`);
  return new RegExp(String.raw`\b(?:${source})\b`);
}

/** Both in one sentence, in either order. */
const near = (a: string, b: string): string => `(?:${a})~(?:${b})|(?:${b})~(?:${a})`;

const status = (codes: string): string =>
  `(?:status|http(?:/[\\d.]+)?|code|error|err|returned|responded with|failed with|response|rejected|fehler|erreur|erro|errore)\\W{0,4}(?:${codes})|^(?:${codes})(?= [a-z{(<]|$)|(?<=\\()(?:${codes})(?=\\))`;

/** Trouble on this machine, in the project or with another service, however much it sounds like a vendor's. */
const ELSEWHERE = any(
  'edquot|enospc|emfile|enomem|e2big|eaddrinuse|disk quota|no space left|heap|out of memory|file watchers|open files|ulimit|rlimit\\w*',
  'mcp|hooks?|npm|pip|docker|registry|crates\\.io|graph ?ql|api\\.github|git (?:push|fetch|pull|clone)|publickey|postgres\\w*|mysql|redis|database',
  'dom ?exception|(?:local ?)?storage|inodes?|assertion ?error|assert|tests? failed|^fail|expected(?! either)~to (?:be|equal)',
  'invalid (?:json )?schema|max tokens~must be|unknown option|unexpected argument|unrecognized arguments?|invalid (?:value|type)(?!~model)|approaching',
  'tool (?:use|result|call)s?~(?:concurrency|mismatch|ids?|without)|tool execution',
  '(?:load|pars|read)ing (?:the )?(?:config|settings)\\w*|(?:config\\w*|settings)(?: file)?~not valid (?:json|toml|yaml)',
);

/** A bound on one run or one request. With a period or a time of return, the same words mean an allowance. */
const OWN_BOUND = any(
  'max(?:imum)? (?:number of |session )?(?:turns|budget|steps|iterations)|(?:turn|step|iteration|recursion|tool call) limit|token budget|call stack|output tokens? maximum',
  '(?:at most|maximum of|more than|up to) \\d+ (?:tools|images|files|items|blocks|characters|pages)',
  '(?:dimension|size|page|pixel|depth|line|attachment|upload|buffer|memory|length|character|time|output) limit|\\d ?[kmg]i?b~limit|limit~\\d+ ?[kmg]i?b|(?:image|pdf|file|attachment)~(?:exceeds?|too (?:large|big))',
);

/** A crash in the program itself, which says nothing about the account. */
const CRASH = any(
  '(?:syntax|reference|range|key|value|attribute|import) error|cannot read propert\\w+|is not a function|panicked|segmentation fault|enoent|eacces|eperm',
);

const CONTEXT = any(
  'context (?:window|length|size|limit|overflow)|(?:exceed\\w*|maximum|max)~context|context~(?:exceeded|full|too (?:long|large))',
  '(?:prompt|input|conversation|request|messages?|payload|history|entity|thread)~(?:too (?:long|large|big)|(?:longer|larger|bigger) than|(?:does not|no longer|cannot) fits?)',
  '(?:input|prompt) (?:token count|tokens?|length)~(?:exceeds?|should be)|maximum (?:prompt|input) length|too many (?:input |total )?tokens(?!, please wait)',
  "token limit exceeded|exceed\\w* (?:the |this )?(?:model(?:'s)? )?(?:max\\w* )?(?:input|token) limit|(?:reduce|shorten) (?:the|your) (?:length|input|prompt|messages?)|out of (?:room|context)",
  '\\d+ (?:input )?tokens~(?:only (?:supports|accepts|allows)|at most|input limit|(?:model|window)~(?:limit|maximum|holds?|accepts?|supports?))',
  '(?:input|prompt)(?: token)? limit|(?:no|not enough) (?:room|space)~(?:conversation|thread|context)|outgr[oe]wn?|conversation~(?:is full|length|no longer fits)',
  status('413'),
);

const BUSY = any(
  'overload\\w*|(?:at|no|over|insufficient|not enough|out of|(?:short|low) o[fn]|model|server|serving)(?: (?!your)\\w+)? capacity|capacity (?:constraints?|exceeded|issues?|problems?|is|shortage)',
  '(?:more|lots? of|a flood of|unprecedented|exceptional\\w*|record) (?:demand|traffic|load)|(?:demand|traffic|load)~(?:high|heavy|exceeds?|spike)',
  '(?:high|heavy|peak|unusual|elevated|too much|keep\\w* up with|surge in|spike in|under) (?:demand|traffic|load|volume)|shedding load|(?:servers?|service|model|system|engine)s?~(?:busy|saturated|swamped)',
  "(?:unusually|very|too|extremely|really|currently|we're|we are) (?:busy|hot|popular)|busy (?:right now|at the moment)|congest\\w+|overwhelmed",
);

const SERVER = any(
  '(?:service|server|model|backend|api|upstream|temporarily|currently)~unavailable|^unavailable|internal server|server (?:had an )?error|bad gateway|gateway time ?out',
  'no healthy upstream|maintenance|outage|incident|degraded|(?:backend|server|service|api|we)s?~(?:trouble|problems?|down|difficulties)|on our (?:end|side)|internal error (?:encountered|has occurred|occurred)|error occurred while processing',
);

const SERVER_STATUS = any(status('50[0-4]|52\\d'));

const PER_MINUTE = any(
  'per (?:min|minute|second|sec)|[rt]pm|[io]tpm|rps|(?:requests|tokens) ?/ ?(?:min|minute|sec|s)|concurren\\w+|simultaneous|acceleration',
);

const THROTTLED = any(
  'rate ?limit\\w*|too many (?:requests|tokens|calls|parallel|active)|throttl\\w+|slow down|too (?:fast|quickly|frequent\\w*)|request rate|limiting requests',
);

const ALLOWANCE =
  '(?:limits?|quotas?|allowance|allocation|allotment|cap|usage|budget|requests|messages|prompts|tokens)';
const SPENT =
  '(?:reached|hit|exceed\\w*|exhaust\\w*|used|out of|depleted|spent|consumed|maxed|over|no more|none left|no~(?:left|remaining))';
const PERIOD =
  "(?:daily|weekly|monthly|hourly|session|per (?:day|week|month|hour)|[rt]pd|\\w+ (?:hours?|days?|weeks?)|\\d+[hd]|today(?:'s)?|this (?:week|month|period|cycle|window|billing \\w+))";

const PERIODIC = any(
  `${PERIOD}~${ALLOWANCE}|${ALLOWANCE}~(?:per (?:day|week|month|hour)|[rt]pd|for (?:today|the (?:day|week|month))|this (?:week|month|period|cycle|window|billing \\w+))`,
);

const USED_UP = any(
  'kontingent\\w*|\\w+kontingent|nutzungslimit|cuota|cota|limite? (?:de uso|diario|di[aá]rio|quotidienne|d.utilisation)',
  `(?:you're|you are) at~(?:limit|cap)|usage~(?:full|empty)|${SPENT}~(?:limits?|quotas?|allowance|allocation|allotment|cap|usage|your capacity)|(?:quotas?|allowance|allocation|allotment|usage|cap)~(?:${SPENT}|is gone|run out)`,
  `(?:usage|plan|message|free|premium|opus|sonnet|model|tier) (?:limit|cap)|^(?:error:? )?limit (?:reached|exceeded|exhausted)|no (?:more )?quota|(?:out of|used (?:up )?all|no more|no)~(?:free|premium|included) \\w+|out of (?:messages|requests|prompts)`,
);

const MONEY = any(
  '(?:insufficient|no|not enough|have any|out of|low|negative|zero|more|depleted|used (?:up )?all)~(?:credits?|balance|funds)|(?:credits?|balance|funds|wallet)~(?:too low|exhausted|depleted|insufficient|used up|run out|empty|expired|zero|negative|not enough)',
  'payment|past due|overdue|unpaid|invoice|arrear\\w*|top up|recharge|insufficient quota|billing~(?:not|disabled|required|inactive|issue|problem|error|closed)|(?:enable|requires?) billing',
  '(?:credits?|extra usage) (?:are |is )?(?:required|needed)|requires?~credits|good standing|(?:card|charge)~(?:declined|expired|failed)|(?:add|buy|purchase)~(?:funds|seats?|licen[cs]es?)|delinquent|outstanding (?:balance|bill)',
  '(?:subscription|trial|plan)~(?:expired|ended|lapsed|inactive|cancell?ed|required|not active|no longer active)|(?:no|requires? an?) (?:active|paid) (?:subscription|plan)',
  status('402'),
);

const SPEND_LIMIT = any(
  'spend(?:ing)? (?:limit|cap)|hard limit|(?:budget|credit|cost|billing) (?:limit|cap)|budget (?:has been )?exceeded',
);
const CHECK_BILLING = any(
  'plan and billing|usage not included|not included in your|upgrade to (?:plus|pro|a paid)|add (?:funds|credits)|purchase credits',
);

const MODEL = any(
  "end of life|(?:gpt|gemini|claude|grok)~(?:been|was|is) (?:sunset|retired|deprecated|discontinued|withdrawn|no longer (?:served|supported|offered))|(?:not|doesn't) (?:allow|permit)\\w*~model|(?:no route|cannot find|could not find|can't find|cannot use|can't use|not entitled|retired|deprecated|discontinued|sunset)~model",
  "(?:model|deployment)~(?:not found|is unknown|end of life|sunset|shut down|withdrawn|not offered|not exist|doesn't exist|not supported|unsupported|not available|no longer|deprecated|retired|decommissioned|discontinued|removed|not enabled|is invalid|not recogni[sz]ed|not valid|not allowed|requires? (?:a newer|an? (?:upgrade|update)))",
  '(?:not|no longer)~(?:list of|among the|available) models|(?:choose|pick|select) (?:another|an? (?:different|current|supported|newer|available)) model|(?:unknown|invalid|unsupported|unrecogni[sz]ed|no such|not a valid) model|(?:selected|access to(?: the| this)?) model|no endpoints|not found error~model',
);

const AUTH = any(
  'unauthori[sz]ed|unauthenticated|forbidden|(?:not|no longer) (?:logged|signed|authenticated|authorized)|(?:logged|signed) out|re ?authenticat\\w+|(?:log|sign) ?in (?:again|required|first|to continue)',
  '(?:please|must|need to|run)~(?:log ?in|sign ?in|authenticate)|(?:authentication|authorization|auth|login|oauth)~(?:fail\\w*|required|error|expired|timed out|method|invalid|not found)',
  '(?:fail\\w*|error|unable)~(?:authenticat\\w+|log ?in|sign ?in|refresh~token)|no auth\\w*',
  '(?:invalid|incorrect|missing|no|bad|expired|revoked|wrong|without|specify|set)~(?:api key|credentials?|(?:access|auth|bearer|refresh|oauth) token|bearer|grant)',
  '(?:api key|credentials?|token|login|session)~(?:invalid|not valid|expir\\w+|stale|revoked|missing|not set|leaked|disabled|no longer valid|could not be refreshed|already (?:been )?used|invalidated|rejected)|(?:api key|credentials?)~(?:not found|required)',
  near(
    'account|organi[sz]ation|workspace|org|access|seat',
    'disabled|suspended|deactivated|banned|terminated|revoked|locked',
  ),
  near('seat|membership|your access', 'removed|unassigned'),
  '(?:resolve|determine|find|load)~(?:authentication|credentials)',
  "access denied|entitlement|not licen[cs]ed|(?:contact|ask) your admin\\w*|ineligible|not eligible|(?:does not|doesn't|do not) have (?:permission|access)|verify your account|(?:country|region|location)~not supported|unsupported country|permission '\\S+(?: \\w+)*' denied|permission denied on",
  status('40[13]'),
);

const NETWORK = any(
  'e(?:conn\\w+|notfound|timedout|hostunreach|netunreach|netdown|ai again)|getaddrinfo|dns|socket|fetch failed|failed to fetch|network|offline|internet|proxy~(?:error|fail\\w*)|tls|ssl|certificate|handshake',
  "(?:could ?n[o']t|can ?not|can't|unable to|failed to)~(?:connect|reach|resolve host|lookup)|connect\\w*~(?:error|refused|reset|closed|failed|lost|timed? ?out|aborted|dropped|interrupted)|(?:lost|closed|reset|dropped)~connection|protocol error|broken pipe",
  'unreachable|no route to host|no such host|name resolution|disconnected|transport error|error sending request|(?:request|read|stream|api)~(?:timed out|timeout)|deadline exceeded|premature close|eof$|unexpected eof|api error: terminated|stream~(?:closed|ended|interrupted)',
);

const GONE = any(status('404|410'));

const COMES_BACK = any(
  '(?:resets?|renews?|refresh|quota|allowance|refills?|replenish|resumes?|reopens?|restore|unlock|limit)\\w*|available again|(?:come|be) back|paused|cool ?down|usage|too many|(?:try again|retry) (?:in|at|after|on)',
);

const PASSING = any(
  '(?:try|retry|check back)(?: again)? (?:later|shortly|soon|in a (?:bit|moment|few|little|while))|temporar\\w+|transient',
);

const TOO_MANY = any('resource (?:has been )?exhausted', status('429'));

/** Makes codes and prose alike: `RESOURCE_EXHAUSTED`, `ModelNotFoundError` and `rate-limit` all become plain words. */
function normalize(message: string): string {
  return message
    .replace(/https?:\/\/[^\s"')]+|(?<![\w)])\/[\w.-]+\/[^\s"')]+/g, ' ')
    .replace(/(?:[\w.-]+\/)*models\//g, 'model ')
    .replace(/(?<=\d),(?=\d{3})/g, '')
    .replace(/\\+n|[_\u2010\u2011-]/g, ' ')
    .replace(/(?<=[a-z])(?=[A-Z][a-z])|(?<=API)(?=[A-Z][a-z])/g, ' ')
    .replace(/[‘’]/g, "'")
    .replace(/^[^\p{L}\d]+/u, '')
    .replace(/\b(is|are|was|has|have)n't\b/gi, '$1 not')
    .replace(/\s+/g, ' ')
    .toLowerCase()
    .replace(DISCLAIMER, ' ');
}

/** "This does not count against your usage limit" names what has not run out. */
const DISCLAIMER =
  /\b(?:not|n't|unrelated to)(?: count\w*| related| due| caused| affect\w*)?(?: against| towards?| to| by)? (?:your|a|an)(?: \w+)? (?:limits?|quota|allowance)/g;

/** Some vendors answer in Chinese, which has no word boundaries to match on. */
const IN_CHINESE: [RegExp, Kind][] = [
  [/余额不足|欠费|请充值/, 'billing'],
  [/(使用|额度|用量).{0,6}(上限|用完|耗尽)/, 'quota'],
  [/并发|频率|过于频繁/, 'rate_limit'],
  [/繁忙|访问量过大/, 'overloaded'],
];

/**
 * `wait` is how far off the reset time in the message is, if it has one.
 * Returns `error` for a failure that is known not to be the provider's, and nothing for a message that is not known.
 */
export function meaning(message: string, wait?: number): Kind | undefined {
  const text = normalize(message);
  const says = (pattern: RegExp): boolean => pattern.test(text);
  const returns = wait !== undefined;
  const byWait = returns && wait > 15 * MINUTE ? 'quota' : 'rate_limit';

  if (says(ELSEWHERE) || (says(OWN_BOUND) && !returns && !says(PERIODIC) && !says(CONTEXT))) return 'error';
  const inChinese = IN_CHINESE.find(([pattern]) => says(pattern))?.[1];
  if (inChinese) return inChinese;
  if (says(PER_MINUTE) && !says(/per day/)) return byWait;
  if (says(CONTEXT) && !says(PERIODIC)) return 'context';
  if (says(BUSY) && !says(PERIODIC)) return says(/\b(?:in|on|for) your (?:plan|account|tier)/) ? 'quota' : 'overloaded';
  if (says(SPEND_LIMIT)) return returns ? 'quota' : 'billing';
  if (says(PERIODIC) && (returns || says(any(SPENT)) || says(THROTTLED))) return 'quota';
  if (says(THROTTLED)) return byWait;
  if (says(MONEY) && !says(/usage limit/)) return returns ? byWait : 'billing';
  if (says(CHECK_BILLING) && !says(/usage limit|metric/)) return returns ? byWait : 'billing';
  if (says(USED_UP)) return says(/usage|allowance/) || !returns ? 'quota' : byWait;
  if (says(TOO_MANY)) return byWait;
  if (says(CRASH)) return 'error';
  // Taking a provider down needs a person to undo it, so a server's own failure is never read as a bad login.
  if (says(SERVER_STATUS)) return 'overloaded';
  if (says(MODEL) && !says(/temporar|currently|right now/)) return 'model';
  if (says(AUTH) && !says(/\be(conn|notfound|timedout|ai again)|error sending request/)) return 'auth';
  if (says(GONE) && says(/\bmodel/)) return 'model';
  if (says(SERVER)) return 'overloaded';
  if (says(NETWORK)) return 'network';
  // Whatever it is called, something that comes back at a stated time is a limit.
  if (returns && says(COMES_BACK)) return byWait;
  return says(PASSING) && !says(/\bempty\b/) ? 'overloaded' : undefined;
}

/** The one model that a limit applies to: its name, or `true` when the message says only "this model". */
export function cappedModel(message: string): string | true | undefined {
  const family = message.match(/\b(opus|sonnet|haiku|fable)\b[\w .-]{0,16}\b(?:limit|cap|quota|allowance)/i)?.[1];
  const named = message.match(
    /\b(?:limit|quota|cap|allowance)(?: reached| exceeded| exhausted)? (?:for|on) (?:model )?['"`]?((?:gpt|gemini|claude|grok|opus|sonnet|o\d)(?:[\w.-]*\w)?)/i,
  )?.[1];
  return (family ?? named)?.toLowerCase() ?? (/\b(?:on|for) this model\b/i.test(message) || undefined);
}
