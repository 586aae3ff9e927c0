import { z } from 'zod';
import { InputError } from '../errors';
import { plural } from '../format';
import { formatHostRule, parseHostRule, readHostRule } from './hosts';

/** Where a desktop finds the app's proxy. It lies above the ports that Linux hands out. */
export const PROXY_PORT = 61_080;
const MAX_PORTS = 64;
const MAX_HOSTS = 500;
/** A longer list is counted, where it has to fit in a line. */
const MAX_NAMED = 2;

/** What a desktop can reach. With `allow`, even an empty one, it has the proxy. */
export interface Reach {
  network: boolean;
  forward?: number[];
  allow?: string[];
}

/** What someone asks for. What is left out has not been chosen. */
export const ReachChoice = z
  .object({ network: z.boolean(), forward: z.array(z.number()), allow: z.array(z.string()) })
  .partial();
export type ReachChoice = z.infer<typeof ReachChoice>;

export function parsePort(input: string): number {
  const port = /^\s*\d+\s*$/.test(input) ? Number(input) : 0;
  const refusal = `${JSON.stringify(input)} cannot be forwarded.`;
  if (port < 1 || port > 65_535)
    throw new InputError(`${refusal} Give a port from 1 to 65535, such as 3000.`);
  if (port === PROXY_PORT)
    throw new InputError(`${refusal} The desktop's proxy has that port, so move your server to another.`);
  return port;
}

function distinct<Item>(items: Item[], most: number, noun: string): Item[] | undefined {
  const list = [...new Set(items)];
  if (list.length > most) throw new InputError(`That is ${list.length} ${noun}, and the limit is ${most}.`);
  return list.length > 0 ? list : undefined;
}

/** Checks a choice, and gives each host its one spelling. Allowing any host turns the rest of the network off. */
export function readReach(
  { network, forward = [], allow = [] }: ReachChoice,
  networkByDefault = false,
): Reach {
  if (network && allow.length > 0)
    throw new InputError(
      "--network on reaches every host, and --allow or a task's allow only the ones that it names. Leave out one of the two.",
    );
  const ports = forward.map((port) => parsePort(String(port)));
  const hosts = allow.map((host) => formatHostRule(parseHostRule(host)));
  return {
    network: allow.length === 0 && (network ?? networkByDefault),
    forward: distinct(ports, MAX_PORTS, 'forwarded ports'),
    allow: distinct(hosts, MAX_HOSTS, 'allowed hosts'),
  };
}

/** Whether any of it goes through the app. */
export function hasOpenings({ forward = [], allow = [] }: ReachChoice): boolean {
  return forward.length + allow.length > 0;
}

/** Whether an action can have an effect outside the desktop. */
export function reachesOut(reach: ReachChoice | undefined): boolean {
  return reach !== undefined && (reach.network === true || hasOpenings(reach));
}

/** Such as "only example.com, localhost:3000 forwarded". */
export function describeReach({ network, forward = [], allow = [] }: Reach, { brief = false } = {}): string {
  const list = (names: string[], noun: string): string =>
    brief && names.length > MAX_NAMED ? plural(names.length, noun) : names.join(', ');
  const hosts = network ? 'network on' : allow.length > 0 ? `only ${list(allow, 'host')}` : 'network off';
  const ports = forward.map((port) => `localhost:${port}`);
  return ports.length > 0 ? `${hosts}, ${list(ports, 'port')} forwarded` : hosts;
}

/** The flags that would open the same ports and hosts. It is for pasting, so what is no host is left out. */
export function flagsFor({ forward = [], allow = [] }: Reach): string {
  const hosts = allow
    .map(readHostRule)
    .flatMap((rule) => ('host' in rule ? `--allow '${formatHostRule(rule)}'` : []));
  return [...forward.map((port) => `--forward ${port}`), ...hosts].join(' ');
}
