/** With commas between its thousands. `toLocaleString` would load Intl, which takes longer than a quick command. */
export const grouped = (n: number): string => String(n).replace(/\B(?=(\d{3})+$)/g, ',');

export const count = (n: number, one: string, many = `${one}s`): string => `${grouped(n)} ${n === 1 ? one : many}`;

export function tokensText({
  input,
  cached,
  output,
}: Record<'input' | 'cached' | 'output', number>): string | undefined {
  if (input + cached + output === 0) return undefined;
  const short = (n: number): string =>
    n < 1000 ? String(n) : n < 1e6 ? `${(n / 1e3).toFixed(1)}k` : `${(n / 1e6).toFixed(1)}M`;
  return `${short(input)} tokens in${cached > 0 ? ` (+${short(cached)} cached)` : ''}, ${short(output)} out`;
}
