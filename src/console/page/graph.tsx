import type { GraphNode } from '../../views/live/goal-graph.ts';
import { taskLink } from './format.ts';
import { Card, Icon } from './parts.tsx';
import { Activity } from './task-list.tsx';

const [WIDTH, HEIGHT, GAP_X, GAP_Y] = [216, 66, 52, 20];
const MERGES = {
  pending: 'to merge',
  running: 'merging',
  complete: 'merged',
  failed: 'merge failed',
  cancelled: 'not merged',
};

export function Graph({ nodes }: { nodes: GraphNode[] }) {
  const rowsIn = (column: number): number => nodes.filter((node) => node.column === column).length;
  const rows = Math.max(...nodes.map(({ row }) => row + 1));
  const placed = nodes.map((node) => ({
    node,
    x: node.column * (WIDTH + GAP_X),
    y: (node.row + (rows - rowsIn(node.column)) / 2) * (HEIGHT + GAP_Y),
  }));
  const size = {
    width: `${Math.max(...placed.map(({ x }) => x)) + WIDTH}px`,
    height: `${rows * (HEIGHT + GAP_Y) - GAP_Y}px`,
  };
  const edges = placed.flatMap((to) =>
    placed.filter(({ node }) => to.node.after.includes(node.taskId)).map((from) => edgeOf(from, to, placed)),
  );
  return (
    <Card title="Steps" count={nodes.length}>
      <div class="graph">
        <div style={size}>
          <svg aria-hidden="true">
            {edges.map((edge) => (
              <path key={edge} d={edge} />
            ))}
          </svg>
          {placed.map(({ node, x, y }) => (
            <div
              key={node.taskId}
              class={`node ${node.status}`}
              style={{ left: `${x}px`, top: `${y}px`, width: `${WIDTH}px`, height: `${HEIGHT}px` }}
            >
              <Icon name={node.status} label={node.status} />
              <a href={taskLink(node.taskId)} title={node.title}>
                {node.title}
              </a>
              <p class="meta" title={node.why}>
                <Activity task={node} />
                {node.merge && (
                  <a
                    class={`tag ${node.merge.status === 'failed' ? 'bad' : 'accent'}`}
                    href={taskLink(node.merge.taskId)}
                  >
                    {MERGES[node.merge.status]}
                  </a>
                )}
              </p>
            </div>
          ))}
        </div>
      </div>
    </Card>
  );
}

interface Placed {
  node: GraphNode;
  x: number;
  y: number;
}

/** It passes between the nodes of the columns that it skips, or it would seem to join them. */
function edgeOf(from: Placed, to: Placed, all: readonly Placed[]): string {
  let y = from.y + HEIGHT / 2;
  const curve = (next: number): string => {
    const rise = next - y;
    y = next;
    return `c${GAP_X / 2} 0 ${GAP_X / 2} ${rise} ${GAP_X} ${rise}`;
  };
  let path = `M${from.x + WIDTH} ${y}`;
  for (let column = from.node.column + 1; column < to.node.column; column++) {
    const blocker = all.find((each) => each.node.column === column && y >= each.y && y <= each.y + HEIGHT);
    path += `${curve(blocker ? blocker.y + HEIGHT + GAP_Y / 2 : y)}h${WIDTH}`;
  }
  return path + curve(to.y + HEIGHT / 2);
}
