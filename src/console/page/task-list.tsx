import { clock } from '../../text/time.ts';
import type { TaskRow } from '../../views/live/task-row.ts';
import { Action } from './actions.tsx';
import { taskRoute } from './client.ts';
import { taskLink } from './format.ts';
import { DiffSize, Icon, Message, Since } from './parts.tsx';

export const Gates = ({ task: { verify, verdict, merged } }: { task: TaskRow }) => (
  <>
    {verify && <span class={`tag ${verify === 'passed' ? 'good' : 'bad'}`}>verify {verify}</span>}
    {verdict && <span class={`tag ${verdict === 'approved' ? 'good' : 'bad'}`}>{verdict}</span>}
    {merged && <span class="tag accent">merged</span>}
  </>
);

export function Activity({ task: { running, why, providers, kind } }: { task: TaskRow }) {
  if (!running) return <span>{why ? <Message text={why} /> : providers.join(kind ? ', ' : ' → ')}</span>;
  const doing = running.step === 'work' ? 'is working' : running.step === 'review' ? 'is reviewing' : 'is running';
  return (
    <span>
      {running.by} {doing}
      {' · '}
      <Since time={running.since} />
    </span>
  );
}

export function TaskList({ tasks, mergeable }: { tasks: TaskRow[]; mergeable?: boolean }) {
  return (
    <ul class="tasks">
      {tasks.map((task) => (
        <li key={task.taskId}>
          <Icon name={task.status} label={task.status} />
          <div>
            <a href={taskLink(task.taskId)}>{task.title}</a>
            <p class="meta">
              {task.kind && <span class="tag accent">{task.kind}</span>}
              <Activity task={task} />
              {task.diff && <DiffSize {...task.diff} />}
              {task.status === 'complete' && <Gates task={task} />}
              {task.status === 'complete' &&
                !task.merged &&
                task.warnings.map(({ code, message }) => (
                  <span key={message} class="tag warn" title={message}>
                    {code.replaceAll('-', ' ')}
                  </span>
                ))}
            </p>
          </div>
          {task.status !== 'running' && (
            <time>{task.completedAt ? clock(task.completedAt) : `queued ${clock(task.createdAt)}`}</time>
          )}
          {mergeable && (
            <Action path={taskRoute(task.taskId, '/merge')} done="Merged." label={`Merge ${task.title}`}>
              Merge
            </Action>
          )}
          {task.status === 'failed' && (
            <Action path={taskRoute(task.taskId, '/retry')} done="Queued again." label={`Retry ${task.title}`}>
              Retry
            </Action>
          )}
        </li>
      ))}
    </ul>
  );
}
