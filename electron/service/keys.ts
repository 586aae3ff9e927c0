import { readFile, rm } from 'node:fs/promises';
import { DEFAULT_SETTINGS, type Settings } from '#shared/app/settings';
import { InputError } from '#shared/errors';
import { chosenModel } from '#shared/models/models';
import { type KeyStatus, NO_KEY, type Provider } from '#shared/models/providers';
import { anthropicClient, Claude, type Client } from '../claude/claude';
import { CLOUDS } from '../claude/clouds';
import type { TransportOptions } from '../claude/transport';
import { patiently } from '../patience';
import { KEY_VARIABLES } from '../secrets';
import { writeAtomically } from '../store/files';
import type { Home } from '../store/home';
import { loadSettings } from '../store/settings';
import type { KeyVault } from './api';
import { recordServer, refuseOtherServer, type Server, serverOf } from './model-server';

/** Long enough to type the password that unlocks it. */
const KEYRING_MS = 60_000;

/** Given to the SDK in place of a key, or it would look for one of its own to send. */
const STAND_IN_KEY = 'afterimage-sends-no-key';

/** What a setup or a model says of where its requests go. A log never holds an address. */
interface Route {
  provider?: Provider;
  plainTools?: boolean;
}

function askKeyring<Result>(question: () => Promise<Result>): Promise<Result> {
  return patiently(
    { deadlineMs: KEYRING_MS, timedOut: () => new Error('The keyring did not answer.') },
    question,
  );
}

/** The way to each provider. The API key goes to Anthropic or to the base URL, and nowhere else. */
export class Keys {
  /** The key that was typed in. One from an earlier launch is only `sealed`, until it is needed. */
  private typed: { key?: string; sealed?: Buffer } = {};
  private hasKeyringFailed = false;
  /** As last read, for `claude`, which refuses without waiting. */
  private settings = DEFAULT_SETTINGS;

  private constructor(
    private readonly home: Home,
    private readonly vault?: KeyVault,
  ) {}

  static async load(home: Home, vault?: KeyVault): Promise<Keys> {
    const keys = new Keys(home, vault);
    if (vault) keys.typed.sealed = await readFile(home.key).catch(() => undefined);
    // Settings that cannot be read are reported by whatever needs them.
    await keys.readSettings().catch(() => {});
    return keys;
  }

  /** A variable wins over a key that was typed in, as the environment does over every saved setting. */
  get status(): KeyStatus {
    const variable = KEY_VARIABLES.find((name) => process.env[name]);
    const typed = this.typed.sealed ? 'keyring' : this.typed.key ? 'memory' : undefined;
    const canStore = this.vault !== undefined && !this.hasKeyringFailed;
    return { source: variable ? 'environment' : (typed ?? null), canStore, variable, typed };
  }

  /** What a new session would sign in with, and what the other providers would. */
  async readiness(): Promise<KeyStatus> {
    const settings = await this.readSettings();
    const { source, ...rest } = this.status;
    const clouds = { bedrock: CLOUDS.bedrock.access(), vertex: CLOUDS.vertex.access() };
    const { needsKey } = serverOf(settings, chosenModel(settings, settings.models));
    const own = source ?? (needsKey ? null : 'server');
    return {
      ...rest,
      source: settings.provider === 'anthropic' ? own : 'provider',
      anthropic: source,
      serverFromEnvironment: URL.parse(process.env.ANTHROPIC_BASE_URL ?? '')?.origin,
      clouds,
    };
  }

  /** A key that cannot be encrypted is held in memory. It still replaces the one that was stored. */
  async set(key: string | null): Promise<void> {
    const sealed = key ? await this.seal(key) : undefined;
    if (sealed) await writeAtomically(this.home.key, sealed);
    else if (this.vault) await rm(this.home.key, { force: true });
    this.typed = { key: key ?? undefined, sealed };
  }

  /**
   * Throws if a request is sure to fail for want of a key or a setting, or would take the session or sweep in
   * `folder` to another server than its own. It sends nothing.
   */
  async check({ provider = 'anthropic', plainTools }: Route, folder?: string): Promise<void> {
    const settings = await this.readSettings();
    if (provider !== 'anthropic') return void CLOUDS[provider].locate(settings);
    const server = serverOf(settings, { plainTools });
    if (folder) await refuseOtherServer(folder, server);
    await this.keyFor(server);
  }

  /** Keeps the session or sweep in `folder` on the server that is named now. Throws if it has another. */
  async bind({ provider = 'anthropic', plainTools }: Route, folder: string): Promise<void> {
    if (provider !== 'anthropic') return;
    const server = serverOf(await this.readSettings(), { plainTools });
    await refuseOtherServer(folder, server);
    await recordServer(folder, server);
  }

  /** `folder` is that of the session whose words it will send. */
  claude({ provider = 'anthropic', plainTools }: Route, folder?: string): Claude {
    if (provider === 'anthropic' && serverOf(this.settings, { plainTools }).needsKey) this.requireKey();
    const connect = async (options: TransportOptions): Promise<Client> => {
      const settings = await this.readSettings();
      if (provider !== 'anthropic')
        return CLOUDS[provider].connect(CLOUDS[provider].locate(settings), options);
      const server = serverOf(settings, { plainTools });
      if (folder) await refuseOtherServer(folder, server);
      const workspaceId = server.getsKey ? settings.workspaceId : undefined;
      return anthropicClient(options, {
        apiKey: await this.keyFor(server),
        workspaceId,
        baseUrl: server.baseUrl,
      });
    };
    return new Claude(connect, provider, plainTools);
  }

  private async readSettings(): Promise<Settings> {
    this.settings = await loadSettings(this.home);
    return this.settings;
  }

  private requireKey(): void {
    if (this.status.source) return;
    throw new Error(
      this.vault ? NO_KEY : `${NO_KEY} A key saved in the desktop app cannot be read from here.`,
    );
  }

  /** Undefined when the SDK will find it in the environment. */
  private async keyFor({ getsKey, needsKey }: Server): Promise<string | undefined> {
    if (!getsKey || (!needsKey && !this.status.source)) return STAND_IN_KEY;
    this.requireKey();
    if (this.status.variable) return undefined;
    const { typed } = this;
    typed.key ??= typed.sealed && (await this.unseal(typed.sealed));
    return typed.key;
  }

  private async seal(key: string): Promise<Buffer | undefined> {
    const sealed = await askKeyring(async () => this.vault?.encrypt(key)).catch(() => undefined);
    this.hasKeyringFailed = !sealed;
    return sealed;
  }

  private unseal(sealed: Buffer): Promise<string | undefined> {
    return askKeyring(async () => this.vault?.decrypt(sealed)).catch(() => {
      throw new InputError(
        "The system's keyring did not give the saved API key back. Unlock it, or enter the key again in Settings.",
      );
    });
  }
}
