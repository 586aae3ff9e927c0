import { joinPieces, piecesOfTurn } from '#shared/bodies/pieces';
import { type StoredBody, whatIfBody } from '#shared/bodies/stored-body';
import { apiOf } from '#shared/budget/apis';
import { spellOut } from '#shared/budget/selection';
import { messageOf } from '#shared/errors';
import { formatCount } from '#shared/format';
import type { Image, ImageRef } from '#shared/log/content';
import { jsonLength, type WireObject } from '#shared/log/wire';
import type { TurnPlan } from '#shared/plan/plan';
import { hashOfPieces, readBodies } from '../../store/content/bodies';
import { ImageStore, UnreadableImage } from '../../store/content/images';
import { parseJson } from '../../store/json';

/** `api` asks for a body that the Messages API can take, where the agent's own is none. */
export type Reader = 'person' | 'api';

export interface AgentsBody {
  body: WireObject;
  warnings: string[];
  /** Whether blank pictures stand in for the images that the log lacks. */
  hasBlanks: boolean;
}

const TRANSLATED =
  "This is rebuilt from the other agent's request. It has the same text and images, but not the same JSON.";
const IN_CLAUDES_SHAPE =
  "This cannot be made from the agent's own JSON, so it is written as a Messages body, which its model does not take.";
const REDACTED =
  'The body held a credential, which was never stored. It is left out here, or reads [redacted].';
const CHANGED =
  'This is not quite the body that was stored: an export has masked a key or a path, or the file was edited.';
const PARTIAL = 'This body continues a thread on the server, so it holds only the new messages.';
const SNIPPED = 'The log cut the data of an image short, and it is as short here.';

function imagesOf({ conversation, sent }: TurnPlan): Image[] {
  return spellOut(sent).flatMap((number) => conversation.history.image(number)?.image ?? []);
}

async function load(folder: string, refs: ImageRef[]): Promise<(ref: ImageRef) => string> {
  const store = new ImageStore(folder);
  const loaded = new Map<string, string>();
  for (const ref of refs) {
    if (!loaded.has(ref.id)) loaded.set(ref.id, (await store.read(ref)).toString('base64'));
  }
  return ({ id }) => loaded.get(id) ?? '';
}

function asSent(plan: TurnPlan, sent: WireObject, isSnipped: boolean): string[] {
  if (isSnipped) return [SNIPPED];
  if (plan.style.evidence === 'partial') return [PARTIAL];
  if (!plan.style.exactBytes || plan.bytes === jsonLength(sent)) return [];
  return [`The agent sent this JSON in ${formatCount(plan.bytes)} bytes, with other spaces or escapes.`];
}

/**
 * Another agent's request from its stored body: as sent, or with the images and marks of a what-if.
 * Gives a sentence instead where that body cannot be read.
 */
export async function loadAgentsBody(
  folder: string,
  plan: TurnPlan,
  reader: Reader,
  version: 'sent' | 'asked' = 'sent',
): Promise<AgentsBody | string> {
  const { turn, basis } = plan;
  const lost = `The stored body of turn ${turn.number} is missing or damaged.`;
  const pieces = piecesOfTurn(await readBodies(folder), turn.number);
  if (!pieces) return lost;
  const images = imagesOf(plan);
  const refs = [...pieces.filter((piece) => typeof piece !== 'string'), ...images.map(({ ref }) => ref)];
  const base64Of = await load(folder, refs).catch((error: unknown) => {
    if (!(error instanceof UnreadableImage)) throw error;
    return `An image of turn ${turn.number} cannot be used: ${messageOf(error)}.`;
  });
  if (typeof base64Of === 'string') return base64Of;
  const stored = parseJson(joinPieces(pieces, base64Of)) as StoredBody | undefined;
  if (!Array.isArray(stored?.spots)) return lost;

  const { translated, isRedacted } = stored;
  const sent = stored[version];
  const warnings = [
    ...(isRedacted ? [REDACTED] : []),
    ...(hashOfPieces(pieces) === turn.request?.hash ? [] : [CHANGED]),
  ];
  const isSnipped = images.some(({ absence }) => absence?.reason === 'snipped');
  if (basis === 'recorded' && sent && (reader === 'person' || !(translated || isSnipped)))
    return {
      body: sent,
      warnings: isRedacted ? warnings : [...warnings, ...asSent(plan, sent, isSnipped)],
      hasBlanks: false,
    };
  if (basis === 'recorded' && translated && !stored.asked)
    return { body: translated, warnings: [TRANSLATED, ...warnings], hasBlanks: true };
  const isPatched = plan.style.isPatched && (reader === 'person' || !translated);
  const body = whatIfBody({ ...plan, style: { ...plan.style, isPatched } }, stored, ({ ref }) =>
    base64Of(ref),
  );
  if (!isPatched && turn.envelope.setup.listing && apiOf(body) !== (sent && apiOf(sent)))
    warnings.unshift(IN_CLAUDES_SHAPE);
  return { body, warnings, hasBlanks: !isPatched };
}
