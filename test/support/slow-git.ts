// A checkout that can be held half way, by a filter of the kind that Git LFS has.
import fs from 'node:fs';

/** Returns a switch. While it is on, the next git to write a `*.slow` file marks 'filter' and waits for `release('filter')`. */
export function withSlowFiles(p) {
  const armed = `${p.root}/signals/armed`;
  p.program('slow-filter', `if rm ${armed} 2>/dev/null; then mark filter $$; pause filter; fi; cat`);
  p.git('config', 'filter.slow.smudge', 'slow-filter');
  p.git('config', 'filter.slow.clean', 'cat');
  p.commit({ '.gitattributes': '*.slow filter=slow\n' });
  return () => fs.writeFileSync(armed, '');
}
