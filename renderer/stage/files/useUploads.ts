import { useState } from 'react';
import { report } from '../../state/link';
import { upload } from './transfer';

export interface Uploads {
  send(files: FileList | null): void;
  /** The file on its way. */
  current: string | undefined;
}

export function useUploads(session: string): Uploads {
  const [current, setCurrent] = useState<string>();

  async function sendAll(files: File[]): Promise<void> {
    for (const file of files) {
      setCurrent(file.name);
      const sending = upload(session, file);
      report(sending);
      await Promise.allSettled([sending]);
    }
    setCurrent(undefined);
  }

  return { current, send: (files) => void sendAll([...(files ?? [])]) };
}
