import { InputError } from '../errors';

/** Every runtime has it, though no library that `shared/` may use declares it. */
declare const URL: { new (address: string): { hostname: string }; canParse(address: string): boolean };

const NAME = /^(?=.{1,253}$)[\w-]{1,63}(?:\.[\w-]{1,63})*$/;
const AUTHORITY = /^(\[[\da-f:.]+\]|[^\s:/\\?#@[\]%]+)(?::(\d{1,5}))?$/i;
const MAX_PORT = 65_535;

/** A host in its one spelling: lower case, Punycode, no final dot, and an IPv6 address in brackets. */
export interface Target {
  host: string;
  port: number;
}

/** One entry of a list of allowed hosts. */
export interface HostRule {
  host: string;
  /** Whether it stands for the names under `host`, and not for `host` itself. */
  isWildcard: boolean;
  /** Absent for every port. */
  port?: number;
}

export function isAddress(host: string): boolean {
  return /^\[|^[\d.]+$/.test(host);
}

export function isLocalhost(host: string): boolean {
  return ['localhost', '127.0.0.1', '[::1]'].includes(host);
}

/** Reads `host` or `host:port` as a browser would, so that `0x7f.1` is 127.0.0.1. */
export function readAuthority(authority: string): { host: string; port?: number } | undefined {
  const [, name, digits] = AUTHORITY.exec(authority) ?? [];
  if (!name || !URL.canParse(`http://${name}`)) return undefined;
  const host = new URL(`http://${name}`).hostname.replace(/\.$/, '');
  const port = digits === undefined ? undefined : Number(digits);
  if (port !== undefined && (port < 1 || port > MAX_PORT)) return undefined;
  return host.startsWith('[') || NAME.test(host) ? { host, port } : undefined;
}

/** Takes a name, `*.name` or an address, each with or without a port, or the address of a site. */
export function readHostRule(input: string): HostRule | { advice: string } {
  const [, authority = '', path = ''] = /^(?:(?:http|ws)s?:\/\/)?([^/?#]*)(.*)$/is.exec(input.trim()) ?? [];
  if (authority === '*') return { advice: 'To reach everything, turn the network on' };
  // A browser would read it as an address.
  if (/^\d{1,5}$/.test(authority)) return { advice: `That is a port: forward ${authority} instead` };
  const isWildcard = authority.startsWith('*.');
  const bare = isWildcard ? authority.slice(2) : authority;
  const found = readAuthority(bare) ?? readAuthority(`[${bare}]`);
  if (!found || (isWildcard && isAddress(found.host)))
    return { advice: 'Give one host, such as example.com, *.example.com, example.com:8443 or 10.0.0.5' };
  const rule = { ...found, isWildcard };
  if (path.length <= 1) return rule;
  if (isAddress(found.host) && /^\/\d{1,3}$/.test(path))
    return { advice: 'Give each address by itself, since a range is not taken' };
  return { advice: `Give a whole host, with no path: ${formatHostRule(rule)}` };
}

export function parseHostRule(input: string): HostRule {
  const rule = readHostRule(input);
  if ('advice' in rule) throw new InputError(`${JSON.stringify(input)} cannot be allowed. ${rule.advice}.`);
  return rule;
}

export function formatHostRule({ host, isWildcard, port }: HostRule): string {
  return `${isWildcard ? '*.' : ''}${host}${port ? `:${port}` : ''}`;
}

export function covers(rule: HostRule, { host, port }: { host: string; port?: number }): boolean {
  if (rule.port !== undefined && rule.port !== port) return false;
  return rule.isWildcard ? host.endsWith(`.${rule.host}`) : host === rule.host;
}

/** The entry that would let a request through. The web's two ports go unsaid, since sites redirect between them. */
export function entryFor({ host, port }: Target): string {
  return port === 80 || port === 443 ? host : `${host}:${port}`;
}
