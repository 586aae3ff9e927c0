import { useEffect, useState } from 'react';
import { BODY_PREFIX } from '#shared/app/routes';
import type { Piece } from '#shared/bodies/pieces';
import type { EventOf } from '#shared/log/events';
import type { Turn } from '#shared/log/transcript';
import { service } from '../../state/link';
import { fetched } from './stored-bodies';

function hasBody(turn: Turn | undefined): turn is Turn & { request: EventOf<'request'> } {
  return Boolean(turn?.request?.foreign && turn.request.hash);
}

async function fetchPieces(session: string, turn: number): Promise<Piece[] | null> {
  const offer = await service.call('offerPieces', { session, turn });
  return offer && (await fetch(BODY_PREFIX + offer.ticket)).json();
}

/** Fetches the stored bodies of a turn and of the one before, and lets all others go. True once they are here. */
export function useStoredBodies(session: string, turn: Turn | undefined, before: Turn | undefined): boolean {
  const [, setArrivals] = useState(0);
  useEffect(() => {
    let isWanted = true;
    const turns = [turn, before].filter(hasBody);
    for (const known of fetched.keys()) {
      if (!turns.some(({ request }) => request === known)) fetched.delete(known);
    }
    async function load(request: EventOf<'request'>, number: number): Promise<void> {
      const pieces = await fetchPieces(session, number).catch(() => null);
      if (!isWanted) return;
      fetched.set(request, pieces);
      setArrivals((count) => count + 1);
    }
    for (const { request, number } of turns) if (!fetched.has(request)) void load(request, number);
    return () => {
      isWanted = false;
    };
  }, [session, turn, before]);
  return [turn, before].filter(hasBody).every(({ request }) => fetched.has(request));
}
