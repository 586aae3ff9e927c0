import { InputError } from '#shared/errors';
import type { SandboxOptions } from '#shared/log/events';
import { parsePort, type Reach, type ReachChoice, readReach } from '#shared/network/reach';

/** The network fields, as they are typed. */
export interface NetworkDraft {
  mode: 'off' | 'hosts' | 'on';
  hosts: string;
  ports: string;
}

export function networkDraftOf({ network, forward = [], allow = [] }: Reach): NetworkDraft {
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

/** Where the fields of a replay or a fork begin. An export's ports and hosts are not the user's choice. */
export function draftAfter(original: SandboxOptions): NetworkDraft {
  return networkDraftOf(original.seal ? original : { network: original.network });
}

/** Fields that were left alone choose nothing, so that a stranger's log cannot speak for the user. */
export function changesIn(draft: NetworkDraft, original: SandboxOptions): ReachChoice {
  return JSON.stringify(draft) === JSON.stringify(draftAfter(original)) ? {} : readDraft(draft);
}

export function draftReachesOut({ mode, ports }: NetworkDraft): boolean {
  return mode !== 'off' || entriesIn(ports).length > 0;
}
