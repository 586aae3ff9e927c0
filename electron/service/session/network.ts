import { InputError } from '#shared/errors';
import { text } from '#shared/log/content';
import type { Draft, SandboxOptions } from '#shared/log/events';
import { type HostBlock, isAllowed } from '#shared/network/blocks';
import { isAddress, parseHostRule, readAuthority } from '#shared/network/hosts';
import { flagsFor, hasOpenings, type Reach, type ReachChoice, readReach } from '#shared/network/reach';
import { isPublic, withoutBrackets } from '../../sandbox/network/addresses';
import type { Gateway } from '../../sandbox/network/gateway';
import type { Sandbox } from '../../sandbox/sandbox';
import type { Caller } from '../../sandbox/waiting';
import type { Home } from '../../store/home';
import type { Journal } from '../../store/journal';
import { sealOf } from '../../store/seal';

/** The sandbox chooses the names, and must not fill the log with them. */
const MAX_BLOCKS = 50;
const NO_MORE_BLOCKS = `${MAX_BLOCKS} hosts have been blocked. Further ones are blocked too, but not listed.`;
const WITHHELD_NOTE = 'The forwarded ports and allowed hosts that you were told of are closed here.';

export type SealedReach = Reach & Pick<SandboxOptions, 'seal'>;

function sealFor(home: Home, reach: Reach): string | undefined {
  return hasOpenings(reach) ? sealOf(home, [reach.forward ?? [], reach.allow ?? []]) : undefined;
}

/** Marks ports and hosts as this user's own choice. No others are ever opened. */
export function sealReach<Options extends Reach>(home: Home, options: Options): Options & SealedReach {
  return { ...options, seal: sealFor(home, options) };
}

function isSealed(home: Home, reach: SealedReach): boolean {
  return !hasOpenings(reach) || reach.seal === sealFor(home, reach);
}

/** What a replay or a fork reaches. A list that is given replaces the original's, and "off" closes everything else. */
export function changeReach(
  home: Home,
  original: SealedReach,
  { network, forward, allow }: ReachChoice,
): SealedReach {
  if (network === undefined && !forward && !allow)
    return {
      network: original.network,
      forward: original.forward,
      allow: original.allow,
      seal: original.seal,
    };
  const kept: ReachChoice = network !== false && isSealed(home, original) ? original : {};
  const choice = { network, forward: forward ?? kept.forward, allow: allow ?? (network ? [] : kept.allow) };
  return sealReach(home, readReach(choice, original.network));
}

/** A click takes the sandbox's word for the host, so it cannot open the user's own machine or network. */
export function refusePrivate(input: string): void {
  const { host } = parseHostRule(input);
  if (host === 'localhost' || (isAddress(host) && !isPublic(withoutBrackets(host))))
    throw new InputError(
      `${host} is a private address. If you mean it, run: afterimage allow SESSION ${input}`,
    );
}

/** One session's forwarded ports and allowed hosts: opens them for each desktop, and keeps the log told. */
export class SessionNetwork {
  private latest?: { sandbox: Sandbox; gateway: Gateway };
  private blocks?: HostBlock[];

  constructor(
    private readonly journal: Journal,
    private readonly home: Home,
  ) {}

  private get options(): SandboxOptions {
    return this.journal.conversation.run.sandbox ?? this.journal.header.sandbox;
  }

  private get blocked(): HostBlock[] {
    this.blocks ??= this.journal.conversation.events.filter((event) => event.type === 'host_blocked');
    return this.blocks;
  }

  /** Closes what somebody else chose. The proxy stays, so that each host that it blocks can be allowed. */
  withholdUnsealed(): void {
    const { options } = this;
    if (isSealed(this.home, options)) return;
    const notice = `This session came from elsewhere, so the ports and hosts that it names stay closed. To open them, replay or fork it with: ${flagsFor(options)}`;
    this.change({ forward: undefined, allow: options.allow && [] }, WITHHELD_NOTE);
    this.journal.append({ type: 'notice', level: 'warning', text: notice });
  }

  async open(sandbox: Sandbox, caller: Caller): Promise<void> {
    const { forward, allow } = this.options;
    const isOpen = this.latest?.sandbox === sandbox && this.latest.gateway.isOpen;
    if (isOpen || (!forward?.length && !allow)) return;
    const { Gateway } = await import('../../sandbox/network/gateway');
    const gateway = await Gateway.open(
      sandbox,
      {
        reach: () => this.options,
        onBlocked: (block) => this.noteBlock(block),
        onProblem: (problem) => this.log({ type: 'notice', level: 'warning', text: problem }),
      },
      caller,
    );
    this.latest = { sandbox, gateway };
  }

  /** It counts from the next connection. A session with no list of hosts has no proxy to tell. */
  allow(host: string): void {
    this.withholdUnsealed();
    const { allow } = this.options;
    if (!allow || allow.includes(host)) return;
    this.change({ allow: [...allow, host] }, `The user has allowed ${host}, so you can reach it now.`);
    this.journal.append({ type: 'notice', level: 'info', text: `${host} is allowed from now on.` });
    this.latest?.gateway.refresh();
  }

  private change(lists: Omit<Reach, 'network'>, note: string): void {
    const { journal } = this;
    const sandbox = sealReach(this.home, { ...this.options, ...lists });
    journal.append({ type: 'sandbox', sandbox, savedImage: journal.conversation.run.savedImage });
    if (!journal.header.replay) journal.append({ type: 'message', from: 'app', parts: [text(note)] });
  }

  /** Once for each host, whatever its port, unless it is blocked anew after it was allowed. */
  private noteBlock(block: HostBlock): void {
    const { blocked } = this;
    if (blocked.length >= MAX_BLOCKS) return;
    const name = readAuthority(block.host)?.host;
    const isKnown = blocked.some(
      ({ host, privateAddress }) =>
        readAuthority(host)?.host === name && (privateAddress || !isAllowed(host, this.options.allow)),
    );
    if (isKnown) return;
    blocked.push(block);
    this.log({ type: 'host_blocked', ...block });
    if (blocked.length === MAX_BLOCKS) this.log({ type: 'notice', level: 'warning', text: NO_MORE_BLOCKS });
  }

  /** A connection can outlast the log by a moment, and a log that fails is the run's to report. */
  private log(event: Draft): void {
    try {
      this.journal.append(event);
    } catch (error) {
      console.error(error);
    }
  }
}
