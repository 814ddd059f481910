import type { Tokens } from '../../state/task.ts';

export const taskLink = (id: string, attempt?: number): string =>
  `#/tasks/${encodeURIComponent(id)}${attempt ? `?attempt=${attempt}` : ''}`;

export const counted = (n: number, one: string, many = `${one}s`): string =>
  `${n.toLocaleString('en')} ${n === 1 ? one : many}`;

export const hours = (time: number): string => new Date(time).toTimeString().slice(0, 5);

export const day = (time: number): string =>
  new Date(time).toLocaleDateString('en', { weekday: 'short', month: 'short', day: 'numeric' });

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });

export const tokensText = ({ input, cached, output }: Tokens): string | undefined =>
  input + cached + output > 0
    ? `${compact.format(input)} in · ${cached > 0 ? `${compact.format(cached)} cached · ` : ''}${compact.format(output)} out`
    : undefined;

export const words = (name: string): string => name.replace('_', ' ');
