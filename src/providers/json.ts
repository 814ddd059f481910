/** A vendor's JSON, read field by field. Formats change between releases, so a field of the wrong type is just absent. */
export class Json {
  readonly #value: unknown;

  constructor(value: unknown) {
    this.#value = value;
  }

  static parse(line: string): Json | undefined {
    if (!line.startsWith('{')) return undefined;
    try {
      return new Json(JSON.parse(line));
    } catch {
      return undefined;
    }
  }

  #at(path: string): unknown {
    let value = this.#value;
    for (const key of path ? path.split('.') : []) {
      value = typeof value === 'object' && value !== null ? Reflect.get(value, key) : undefined;
    }
    return value;
  }

  get value(): unknown {
    return this.#value;
  }

  get(path: string): Json {
    return new Json(this.#at(path));
  }

  text(path = ''): string | undefined {
    const value = this.#at(path);
    return typeof value === 'string' ? value : undefined;
  }

  number(path: string): number | undefined {
    const value = this.#at(path);
    return typeof value === 'number' ? value : undefined;
  }

  /** A time given in seconds since 1970, in milliseconds. */
  epoch(path: string): number | undefined {
    const seconds = this.number(path);
    return seconds && seconds > 0 && seconds < 1e10 ? seconds * 1000 : undefined;
  }

  is(path: string): boolean {
    return this.#at(path) === true;
  }

  list(path: string): Json[] {
    const value = this.#at(path);
    return Array.isArray(value) ? value.map((item) => new Json(item)) : [];
  }

  entries(path: string): [string, Json][] {
    const value = this.#at(path);
    return typeof value === 'object' && value ? Object.entries(value).map(([key, item]) => [key, new Json(item)]) : [];
  }

  /** The most telling argument of a tool call. */
  summary(): string {
    const keys = ['command', 'file_path', 'path', 'dir_path', 'pattern', 'query', 'url', 'description'];
    return keys.map((key) => this.text(key)).find(Boolean) ?? JSON.stringify(this.#value ?? '');
  }
}
