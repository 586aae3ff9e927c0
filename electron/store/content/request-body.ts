import { createHash, randomUUID } from 'node:crypto';
import { spellOut } from '#shared/budget/selection';
import type { ImageRef } from '#shared/log/content';
import type { ApiRequest } from '#shared/log/wire';
import { wireBetas } from '#shared/log/wire';
import { buildBody } from '#shared/plan/body';
import type { TurnPlan } from '#shared/plan/plan';
import { type ImageStore, UnreadableImage } from './images';

interface Source {
  images: ImageStore;
  /** Called again after every wait, since a message or a new N may have arrived. */
  plan(): TurnPlan;
  /** Must make `plan` pass over the image from now on. */
  onUnreadable(ref: ImageRef, reason: string): void;
  /** Called in the same tick as the last `plan`, so nothing can be logged between the two. */
  onBuilt?(plan: TurnPlan, hash: string): void;
}

/**
 * The SHA-256 of the body's JSON, taken with the images fed in one by one. Making that JSON whole would
 * copy them all again on every turn.
 */
function hashBody(plan: TurnPlan, base64ById: Map<string, string>): string {
  const fence = randomUUID();
  const outline = JSON.stringify(buildBody(plan, ({ ref }) => fence + ref.id + fence));
  const hash = createHash('sha256');
  for (const [index, piece] of outline.split(fence).entries()) {
    if (index % 2 === 0) hash.update(piece);
    else hash.update(base64ById.get(piece) ?? '', 'latin1');
  }
  return hash.digest('hex');
}

/** Reads the images that a plan sends, and only those. Nothing keeps them but the returned body. */
export async function loadRequest(source: Source): Promise<ApiRequest> {
  const { images } = source;
  const loaded = new Map<string, string>();
  for (;;) {
    const plan = source.plan();
    const wanted = spellOut(plan.sent)
      .flatMap((number) => plan.conversation.history.image(number)?.image.ref ?? [])
      .filter(({ id }) => !loaded.has(id));
    if (wanted.length === 0) {
      const body = buildBody(plan, ({ ref }) => loaded.get(ref.id) ?? '');
      source.onBuilt?.(plan, hashBody(plan, loaded));
      return { body, betas: wireBetas(plan.turn.envelope.setup, plan.budget) };
    }
    for (const ref of new Map(wanted.map((each) => [each.id, each])).values()) {
      try {
        loaded.set(ref.id, (await images.read(ref)).toString('base64'));
      } catch (error) {
        if (!(error instanceof UnreadableImage)) throw error;
        source.onUnreadable(ref, error.message);
      }
    }
  }
}
