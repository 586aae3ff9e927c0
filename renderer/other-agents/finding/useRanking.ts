import { useEffect, useState } from 'react';
import type { Finding } from '#shared/findings/finding';
import { type Ranking, rankFixes } from '#shared/fixes/ranking';
import type { Preview } from '#shared/forecast/preview';
import { collectInSlices } from '../../context/usePlans';

/** Ranks the fixes between frames. While a recording grows, the last ranking stands until the next is ready. */
export function useRanking(preview: Preview, finding: Finding): Ranking | undefined {
  const [ranked, setRanked] = useState<{ conversation: unknown; ranking: Ranking }>();
  const { conversation } = preview;
  useEffect(() => {
    if (conversation.turns.length === 0) return undefined;
    let ranking: Ranking | undefined;
    function* steps(): Generator<undefined> {
      ranking = yield* rankFixes(preview, finding);
    }
    return collectInSlices(steps(), () => ranking && setRanked({ conversation, ranking }));
  }, [conversation, preview, finding]);
  return ranked?.conversation === conversation ? ranked.ranking : undefined;
}
