import { useState } from 'preact/hooks';
import { tokensText } from '../../text/amounts.ts';
import { clock, span } from '../../text/time.ts';
import type { TaskDetail } from '../../views/live/task-detail.ts';
import { words } from './format.ts';
import { Log } from './log.tsx';
import { Card, Since } from './parts.tsx';

const TONES = { ok: 'good', running: 'live', fault: 'warn', failed: 'bad', cancelled: '' };

/** Each attempt, and the log of one: the chosen one, or else the latest work or whatever is running. */
export function Attempts({ task: { taskId, attempts, status }, first }: { task: TaskDetail; first?: number }) {
  const [chosen, setChosen] = useState(first);
  const [stream, setStream] = useState('stdout');
  const usual = status === 'complete' ? attempts.findLastIndex(({ step }) => step === 'work') + 1 : 0;
  const number = chosen && attempts[chosen - 1] ? chosen : usual || attempts.length;
  const streams = ['stdout', 'stderr'].map((name) => (
    <button key={name} type="button" class="quiet" aria-pressed={name === stream} onClick={() => setStream(name)}>
      {name}
    </button>
  ));
  return (
    <>
      <Card title="Attempts" count={attempts.length}>
        <ol class="attempts">
          {attempts.map((attempt, index) => (
            <li key={index}>
              <button type="button" aria-pressed={index + 1 === number} onClick={() => setChosen(index + 1)}>
                <span class="number">{index + 1}</span>
                <span class="who">
                  <strong>{attempt.by}</strong>
                  {attempt.step === 'review' && ' reviews'} {attempt.command && <code>{attempt.command}</code>}
                  <span class={`tag ${TONES[attempt.state]}`}>
                    {words(attempt.verdict ?? attempt.outcome ?? 'running')}
                  </span>
                </span>
                <span class="meta when">
                  {clock(attempt.startedAt)} ·{' '}
                  {attempt.endedAt ? (
                    span(Date.parse(attempt.endedAt) - Date.parse(attempt.startedAt))
                  ) : (
                    <Since time={attempt.startedAt} />
                  )}
                </span>
                <span class="meta detail">
                  {[
                    attempt.reason,
                    attempt.warning,
                    attempt.chosen && `Chosen as ${attempt.chosen}`,
                    attempt.tokens && tokensText(attempt.tokens),
                  ]
                    .filter(Boolean)
                    .join(' · ')}
                </span>
              </button>
            </li>
          ))}
        </ol>
      </Card>
      <Card title={`Log of attempt ${number}`} tools={streams}>
        <Log key={`${number} ${stream}`} taskId={taskId} attempt={number} stream={stream} />
      </Card>
    </>
  );
}
