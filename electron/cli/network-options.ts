import { type Command, Option } from 'commander';
import { parsePort, type ReachChoice } from '#shared/network/reach';

export interface NetworkFlags extends Omit<ReachChoice, 'network'> {
  network?: 'on' | 'off';
}

function repeatable<Value>(flags: string, description: string, read: (input: string) => Value): Option {
  const option = new Option(flags, `${description}; can be repeated`);
  return option.argParser((input, earlier: Value[] = []) => [...earlier, read(input)]);
}

/** For a command that otherwise repeats what another session could reach. */
export function addReachOptions(command: Command): Command {
  return command
    .addOption(repeatable('--forward <port>', "forward this port, in place of the original's", parsePort))
    .addOption(repeatable('--allow <host>', "allow this host, in place of the original's", String));
}

export function reachFrom({ network, forward, allow }: NetworkFlags): ReachChoice {
  return { network: network && network === 'on', forward, allow };
}
