import { useEffect, useState } from 'react';
import type { Params, Results } from '#shared/app/contract';
import type { ExportProgress } from '#shared/app/export';
import { saveOffer } from '../host/platform';
import { service } from '../state/link';

const FOLLOW_EVERY_MS = 250;

export type Exported = NonNullable<Results['offerExport']>;

interface Exporting {
  start(params: Params<'offerExport'>): Promise<void>;
  progress?: ExportProgress;
  exported?: Exported;
}

/** The export itself reports a lost link. */
function ignore(): void {}

/** Unmounting cancels an export that is under way. */
export function useExport(): Exporting {
  const [progress, setProgress] = useState<ExportProgress>();
  const [exported, setExported] = useState<Exported>();
  useEffect(() => () => void service.call('cancelExport', {}).catch(ignore), []);

  async function start(params: Params<'offerExport'>): Promise<void> {
    setProgress(undefined);
    const timer = setInterval(
      () => service.call('followExport', {}).then(setProgress, ignore),
      FOLLOW_EVERY_MS,
    );
    const offer = await service.call('offerExport', params).finally(() => clearInterval(timer));
    if (!offer) return;
    saveOffer(offer);
    setExported(offer);
  }

  return { start, progress, exported };
}
