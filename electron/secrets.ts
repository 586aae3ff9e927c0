/** In the SDK's order. */
export const KEY_VARIABLES = ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN'];

const CREDENTIAL = /auth|key|token|secret|password|cookie|signature/i;
const MASK = '[redacted]';
/** A stand-in key such as "test" or "placeholder" is also a word that a conversation may use. */
const SHORTEST = { error: 6, conversation: 16 } as const;

/** The credentials that came with one request. An error may echo them, and a tool may print them. */
export class Secrets {
  private readonly values: string[];

  /** `fields` are its headers and query. */
  constructor(fields: Iterable<[name: string, values?: string | string[]]>, others: string[] = []) {
    const given = [...fields]
      .flatMap(([name, values = []]) => (CREDENTIAL.test(name) ? values : []))
      .map((value) => value.replace(/^\w+ +/, ''));
    this.values = [...given, ...others].sort((a, b) => b.length - a.length);
  }

  hide(text: string, kind: keyof typeof SHORTEST): string {
    return this.values
      .filter((secret) => secret.length >= SHORTEST[kind])
      .reduce((rest, secret) => rest.replaceAll(secret, MASK), text);
  }
}
