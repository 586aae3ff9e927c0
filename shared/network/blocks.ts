import type { Draft } from '../log/events';
import { covers, readAuthority, readHostRule } from './hosts';

export type HostBlock = Omit<Draft<'host_blocked'>, 'type'>;

export function describeBlock({ host, privateAddress }: HostBlock): string {
  if (!privateAddress) return `${host} is not among the hosts that this session may reach.`;
  const what = host.includes(privateAddress) ? 'is' : `leads to ${privateAddress}, which is`;
  return `${host} ${what} a private address. A session reaches one only if that address itself is allowed.`;
}

/** Whether a list has come to hold a host that was blocked. A log may be a stranger's, and hold any text. */
export function isAllowed(host: string, allow: string[] = []): boolean {
  const target = readAuthority(host);
  const rules = allow.map(readHostRule);
  return rules.some((rule) => target && 'host' in rule && covers(rule, target));
}
