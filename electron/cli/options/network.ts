import { type Command, Option } from 'commander';
import { parsePort, type ReachChoice } from '#shared/network/reach';
import { repeatableOption } from './common';

export interface NetworkFlags extends Omit<ReachChoice, 'network'> {
  network?: 'on' | 'off';
}

export function networkOption(description = '"on" reaches the internet and your LAN'): Option {
  return new Option('--network <state>', description).choices(['on', 'off']);
}

/** For a command that otherwise repeats what another session could reach. */
export function addReachOptions(command: Command): Command {
  return command
    .addOption(
      repeatableOption('--forward <port>', "forward this port, in place of the original's", parsePort),
    )
    .addOption(repeatableOption('--allow <host>', "allow this host, in place of the original's", String));
}

export function reachFrom({ network, forward, allow }: NetworkFlags): ReachChoice {
  return { network: network && network === 'on', forward, allow };
}
