import { readFile, rm } from 'node:fs/promises';
import type { Readiness } from '#shared/contract';
import type { Provider } from '#shared/providers';
import { Claude } from '../agent/claude';
import { writeAtomically } from '../store/files';
import type { KeyVault } from './api';

/** The API key. It goes to the SDK and nowhere else. */
export class Keys {
  private typed?: string;

  private constructor(
    private readonly path: string,
    private readonly vault?: KeyVault,
  ) {}

  static async load(path: string, vault?: KeyVault): Promise<Keys> {
    const keys = new Keys(path, vault);
    // A key that the keyring will not give back counts as no key, and the user is asked for one.
    keys.typed = await readFile(path)
      .then((sealed) => vault?.decrypt(sealed))
      .catch(() => undefined);
    return keys;
  }

  get status(): Readiness['key'] {
    const canStore = this.vault !== undefined;
    if (process.env.ANTHROPIC_API_KEY || process.env.ANTHROPIC_AUTH_TOKEN)
      return { source: 'environment', canStore };
    if (this.typed) return { source: canStore ? 'keyring' : 'memory', canStore };
    return { source: null, canStore };
  }

  async set(key: string | null): Promise<void> {
    this.typed = key ?? undefined;
    if (!this.vault) return;
    if (key) await writeAtomically(this.path, await this.vault.encrypt(key));
    else await rm(this.path, { force: true });
  }

  claude(_setup: { provider?: Provider } = {}): Claude {
    const { source, canStore } = this.status;
    if (source) return new Claude(source === 'environment' ? undefined : this.typed);
    const note = canStore ? '' : ' A key saved in the desktop app cannot be read from here.';
    throw new Error(
      `There is no API key. Set ANTHROPIC_API_KEY, or enter a key in the app's Settings.${note}`,
    );
  }
}
