import { InputError } from '#shared/errors';
import { parsePort, type Reach, type ReachChoice, readReach } from '#shared/network/reach';

/** The network fields, as they are typed. */
export interface NetworkDraft {
  mode: 'off' | 'hosts' | 'on';
  hosts: string;
  ports: string;
}

export function draftOf({ network, forward = [], allow = [] }: Reach): NetworkDraft {
  const mode = network ? 'on' : allow.length > 0 ? 'hosts' : 'off';
  return { mode, hosts: allow.join(', '), ports: forward.join(', ') };
}

function entriesIn(list: string): string[] {
  return list.match(/[^\s,;]+/g) ?? [];
}

/** Throws what is wrong with it. */
export function readDraft({ mode, hosts, ports }: NetworkDraft): Required<ReachChoice> {
  const listed = mode === 'hosts' ? entriesIn(hosts) : [];
  if (mode === 'hosts' && listed.length === 0)
    throw new InputError('Name a host that the desktop may reach, or turn the network off.');
  const choice = { network: mode === 'on', forward: entriesIn(ports).map(parsePort), allow: listed };
  const { network, forward = [], allow = [] } = readReach(choice);
  return { network, forward, allow };
}

/** Fields that were left alone choose nothing, so that a stranger's log cannot speak for the user. */
export function changesIn(draft: NetworkDraft, original: Reach): ReachChoice {
  return JSON.stringify(draft) === JSON.stringify(draftOf(original)) ? {} : readDraft(draft);
}

export function draftReachesOut({ mode, ports }: NetworkDraft): boolean {
  return mode !== 'off' || entriesIn(ports).length > 0;
}
