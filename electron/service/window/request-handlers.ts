import type { Handlers, Params } from '#shared/app/contract';
import { piecesOfTurn } from '#shared/bodies/pieces';
import { readBodies } from '../../store/content/bodies';
import type { Home } from '../../store/home';
import { loadSettings } from '../../store/settings';
import type { Keys } from '../keys';
import type { Library } from '../stored/library';
import { askOnce, countOnce, requestToAsk, requestToCount } from '../stored/resending';
import { StoredSession } from '../stored/stored-session';
import type { Tickets } from '../tickets';

type RequestHandlers = Pick<
  Handlers,
  'offerBody' | 'offerPieces' | 'countTokens' | 'stopCounting' | 'askAgain' | 'stopAsking'
>;

export interface RequestParts {
  home: Home;
  keys: Keys;
  library: Library;
  bodies: Tickets<Buffer>;
}

function keyOf({ session, turn }: Params<'stopAsking'>): string {
  return `${session}/${turn}`;
}

/**
 * Lets a window look at one request and send it again. These read a stored session and reach neither the
 * journal nor the desktop. `closed` ends the requests whose answers nobody would see.
 */
export function requestHandlers(
  { home, keys, library, bodies }: RequestParts,
  closed: AbortSignal,
): RequestHandlers {
  let counting = new AbortController();
  const stoppers = new Map<string, AbortController>();

  async function read(session: string): Promise<StoredSession> {
    return StoredSession.read(library.folderOf(session), (await loadSettings(home)).models);
  }

  return {
    async offerPieces({ session, turn }) {
      const pieces = piecesOfTurn(await readBodies(library.folderOf(session)), turn);
      return pieces ? { ticket: bodies.issue(Buffer.from(JSON.stringify(pieces))) } : null;
    },
    async offerBody({ session, turn, budget }) {
      const stored = await read(session);
      const { body, warnings } = await stored.rebuild(stored.turnOrNext(turn), budget);
      return { ticket: bodies.issue(Buffer.from(JSON.stringify(body))), warnings };
    },
    async countTokens(params) {
      const signal = AbortSignal.any([closed, counting.signal]);
      const stored = await read(params.session);
      const request = await requestToCount(stored, stored.turnOrNext(params.turn), params.budget);
      return countOnce(keys, request, signal);
    },
    async stopCounting() {
      counting.abort();
      counting = new AbortController();
    },
    async askAgain(params) {
      const stopper = stoppers.get(keyOf(params)) ?? new AbortController();
      stoppers.set(keyOf(params), stopper);
      const signal = AbortSignal.any([closed, stopper.signal]);
      const stored = await read(params.session);
      const request = await requestToAsk(stored, stored.turnOrNext(params.turn), params);
      return askOnce(keys, request, signal);
    },
    async stopAsking(params) {
      stoppers.get(keyOf(params))?.abort();
      stoppers.delete(keyOf(params));
    },
  };
}
