const root = document.documentElement;

export function restoreTheme(): void {
  root.style.colorScheme = localStorage.getItem('theme') ?? '';
}

/** Switching back to the system's theme follows the system again. */
export function switchTheme(): void {
  const isSystemDark = matchMedia('(prefers-color-scheme: dark)').matches;
  const isDark = root.style.colorScheme ? root.style.colorScheme === 'dark' : isSystemDark;
  if (isDark === isSystemDark) localStorage.setItem('theme', isDark ? 'light' : 'dark');
  else localStorage.removeItem('theme');
  restoreTheme();
}
