import { safeStorage } from 'electron';
import type { KeyVault } from '../service/api';

/** Undefined where there is no keyring, so that the key is held in memory instead. */
export async function openVault(): Promise<KeyVault | undefined> {
  if (usesFixedPassword() || !(await safeStorage.isAsyncEncryptionAvailable())) return undefined;
  return {
    encrypt: (key) => safeStorage.encryptStringAsync(key),
    decrypt: async (sealed) => (await safeStorage.decryptStringAsync(sealed)).result,
  };
}

/**
 * Without a keyring, Chromium on Linux "encrypts" with a password that is in its source.
 * The older check is the one that is documented to fail when the chosen keyring gives no key.
 */
function usesFixedPassword(): boolean {
  if (process.platform !== 'linux') return false;
  return safeStorage.getSelectedStorageBackend() === 'basic_text' || !safeStorage.isEncryptionAvailable();
}
