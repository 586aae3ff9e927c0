import { joinPieces, type Piece } from '#shared/bodies/pieces';
import { type StoredBody, whatIfBody } from '#shared/bodies/stored-body';
import { spellOut } from '#shared/budget/selection';
import { formatBytes } from '#shared/format';
import type { ImageRef } from '#shared/log/content';
import type { EventOf } from '#shared/log/events';
import type { WireObject } from '#shared/log/wire';
import type { TurnPlan } from '#shared/plan/plan';

// Another agent's bodies are not in the log, so the window fetches the two that it compares.

/** Null for a request whose body could not be had. */
export const fetched = new Map<EventOf<'request'>, Piece[] | null>();

/** What stands in the place of an image's base64. */
export function imageLabel({ bytes }: ImageRef, number: number | undefined): string {
  return `‹image${number ? ` ${number}` : ''}, ${formatBytes(bytes)}›`;
}

function parse({ conversation: { history } }: TurnPlan, request: EventOf<'request'>): StoredBody | undefined {
  const pieces = fetched.get(request);
  if (!pieces) return undefined;
  const numbers = [request.sent, request.asked?.sent ?? []].flatMap(spellOut);
  const json = joinPieces(pieces, (ref) => {
    const at = numbers.findIndex((number) => history.image(number)?.image.ref.id === ref.id);
    return imageLabel(ref, at < 0 ? undefined : numbers.splice(at, 1)[0]);
  });
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

/** The agent's own body, or the what-if of it. Undefined where the body has to be rebuilt from the history. */
export function agentsBodyOf(plan: TurnPlan): WireObject | undefined {
  const stored = plan.turn.request && parse(plan, plan.turn.request);
  if (!stored) return undefined;
  if (plan.basis === 'recorded') return stored.sent ?? stored.translated;
  return plan.style.stored && whatIfBody(plan, stored, ({ ref }, number) => imageLabel(ref, number));
}

/** False where the log had only a history, or was imported by an earlier release. */
export function hasAgentsBody(plan: TurnPlan): boolean {
  const stored = plan.turn.request && parse(plan, plan.turn.request);
  return plan.basis === 'recorded' ? stored?.sent !== undefined : Boolean(stored && plan.style.stored);
}
