import { createHash } from 'node:crypto';

export const sha256 = (data: string | Buffer) => createHash('sha256').update(data).digest('hex');

/** Equal for values that differ only in key order, cache marks, or null against absent. */
export function fingerprint(value: unknown): string {
  // Hashing a long string at once saves copying megabytes of base64 at each level of nesting.
  if (typeof value === 'string')
    return value.length > 1024 ? `#${sha256(value)}` : `${value.length}:${value}`;
  if (typeof value !== 'object' || value === null) return String(value);
  if (Array.isArray(value)) return `[${value.map(fingerprint)}]`;
  const fields = Object.entries(value)
    .filter(([key, field]) => key !== 'cache_control' && field != null)
    .sort(([a], [b]) => (a < b ? -1 : 1));
  return `{${fields.map(([key, field]) => `${key}=${fingerprint(field)}`)}}`;
}

/** A running hash, so that naming every prefix of a prompt takes one pass over it. */
export class Prefix {
  readonly #hash = createHash('sha256');

  add(...values: unknown[]) {
    this.#hash.update(fingerprint(values));
    return this;
  }

  digest() {
    return this.#hash.copy().digest('hex');
  }
}
