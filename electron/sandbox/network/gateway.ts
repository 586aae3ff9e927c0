import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '#shared/errors';
import type { HostBlock } from '#shared/network/blocks';
import { parseHostRule } from '#shared/network/hosts';
import { PROXY_PORT, type Reach } from '#shared/network/reach';
import { SandboxError } from '../errors';
import type { Sandbox } from '../sandbox';
import { type Caller, waitFor } from '../waiting';
import { forwardedPorts, isFirefoxService } from './environment';
import { LOOPBACK_ADDRESSES, type Lookup, systemLookup } from './policy';
import { HostProxy } from './proxy';
import { type Failures, serveRelay, startRelay } from './relay';
import { dial, splice } from './sockets';

const MAX_RESTARTS = 10;
const RESTART_MS = 250;
const GIVEN_UP =
  "The desktop's forwarded ports and allowed hosts are cut off, because the program that carries them keeps being ended. They come back when the session is next continued.";

export interface GatewayOptions {
  /** Its hosts count at once, and its ports after `refresh`. */
  reach(): Reach;
  lookup?: Lookup;
  onBlocked(block: HostBlock): void;
  /** Each text comes once. */
  onProblem(text: string): void;
}

type Desktop = Pick<Sandbox, 'connect' | 'isDisconnected'>;

function explainFailure(port: number, code: string): string {
  return code === 'EACCES'
    ? `Port ${port} cannot be forwarded: this engine keeps the ports under 1024 for root, and the desktop has no root. Serve on a higher port, and forward that.`
    : `Port ${port} cannot be opened in the desktop (${code}), most likely because a program there has it. That program answers in place of yours.`;
}

/** A desktop's way to the user's forwarded ports and allowed hosts. It ends with the desktop's connections. */
export class Gateway {
  /** False once it has been given up. */
  isOpen = true;
  readonly #desktop: Desktop;
  readonly #options: GatewayOptions;
  readonly #proxy?: HostProxy;
  readonly #told = new Set<string>();
  #forwarded: number[] = [];
  #relay?: Duplex;

  private constructor(desktop: Desktop, options: GatewayOptions) {
    const { reach, lookup = systemLookup, onBlocked } = options;
    this.#desktop = desktop;
    this.#options = options;
    if (!reach().allow) return;
    this.#proxy = new HostProxy({
      rules: () => (reach().allow ?? []).map(parseHostRule),
      lookup,
      onBlocked: (block) => isFirefoxService(block.host) || onBlocked(block),
    });
  }

  /** Resolves once the desktop's ports listen. */
  static async open(desktop: Desktop, options: GatewayOptions, caller: Caller = {}): Promise<Gateway> {
    const gateway = new Gateway(desktop, options);
    const { ended } = await gateway.#start(caller);
    void gateway.#keepUp(ended);
    return gateway;
  }

  /** A relay's ports are fixed, so another port takes a new one, and ends the open connections. */
  refresh(): void {
    if (forwardedPorts(this.#options.reach()).length !== this.#forwarded.length) this.#relay?.destroy();
  }

  async #start(caller: Caller): Promise<{ ended: Promise<void> }> {
    this.#forwarded = forwardedPorts(this.#options.reach());
    const ports = this.#proxy ? [...this.#forwarded, PROXY_PORT] : this.#forwarded;
    const stream = await startRelay((command) => this.#desktop.connect(command), ports);
    this.#relay = stream;
    let onReady: (failures: Failures) => void;
    const ready = new Promise<Failures>((resolve) => (onReady = resolve));
    const ended = serveRelay(stream, {
      onReady: (failures) => onReady(failures),
      onConnection: (port, connection) => this.#route(port, connection),
    });
    const failed = ended
      .then(() => 'its relay ended', messageOf)
      .then((reason): never => {
        throw new SandboxError(
          `The desktop's network could not be set up: ${reason}. If the image is your own, compare it with docs/sandbox.md.`,
        );
      });
    try {
      const failures = await waitFor("the desktop's network", () => Promise.race([ready, failed]), caller);
      for (const port of ports) {
        const code = failures[port];
        if (code === 'EACCES') throw new Error(explainFailure(port, code));
        if (code) this.#tell(explainFailure(port, code));
      }
      return { ended };
    } catch (error) {
      failed.catch(() => {});
      stream.destroy();
      throw error;
    }
  }

  /** The model can end the relay like any other program, and a link can drop one stream alone. */
  async #keepUp(first: Promise<void>): Promise<void> {
    let ended = first;
    for (let restarts = 0; restarts <= MAX_RESTARTS; restarts++) {
      await ended.catch(() => {});
      await sleep(RESTART_MS, undefined, { ref: false });
      if (this.#desktop.isDisconnected) return;
      if (restarts < MAX_RESTARTS) ended = this.#start({}).then((relay) => relay.ended);
    }
    this.isOpen = false;
    this.#tell(GIVEN_UP);
  }

  #route(port: number, connection: Duplex): void {
    if (port === PROXY_PORT && this.#proxy) this.#proxy.accept(connection);
    else if (this.#forwarded.includes(port)) void this.#forward(port, connection);
    else connection.destroy();
  }

  async #forward(port: number, connection: Duplex): Promise<void> {
    try {
      splice(connection, await dial(LOOPBACK_ADDRESSES, port));
    } catch {
      connection.destroy();
      this.#tell(
        `The desktop asked for localhost:${port}, but nothing listens there on your machine. Start your server: the port stays forwarded.`,
      );
    }
  }

  #tell(text: string): void {
    if (!this.#told.has(text)) this.#options.onProblem(text);
    this.#told.add(text);
  }
}
