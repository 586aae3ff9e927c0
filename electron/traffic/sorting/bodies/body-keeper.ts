import { randomUUID } from 'node:crypto';
import { cutText, type Piece } from '#shared/bodies/pieces';
import { blocksOf, rewriteBody, type Spot } from '#shared/bodies/rewrite';
import type { StoredBody } from '#shared/bodies/stored-body';
import { type Selection, sumOver } from '#shared/budget/selection';
import type { ImageRef } from '#shared/log/content';
import type { Setup } from '#shared/log/events';
import { DEFAULT_BUDGET } from '#shared/log/options';
import type { BodyFacts } from '#shared/log/other-agent';
import {
  CACHE_MARK,
  HOUR_MARK,
  utf8Length,
  type WireMessage,
  type WireObject,
  wireBlock,
  wireBody,
  wireImage,
  wireText,
} from '#shared/log/wire';
import { hashOfPieces } from '../../../store/content/bodies';
import type { Journal } from '../../../store/journal';
import { withoutCredentials } from '../../credentials';
import { type Item, inHistoryOrder, type Picture, picturesIn, type TrafficRequest } from '../../exchange';
import { fieldsOf } from '../../fields';
import { DATA_URL } from '../../pictures';
import type { PictureStore } from '../picture-store';
import { patchFactsOf } from './patch-facts';
import { type Places, spotsOf } from './spots';

export interface KeptBody {
  hash: string;
  /** The length of the agent's JSON without spaces, where the log has it. */
  bytes?: number;
  isRedacted: boolean;
  facts: BodyFacts;
}

/** Holds a short token in the place of each image's base64, so that no step copies the pixels. */
class Tokens {
  private readonly fence = randomUUID();
  private readonly refs: ImageRef[] = [];

  for(ref: ImageRef): string {
    return `${this.fence}${this.refs.push(ref) - 1}${this.fence}`;
  }

  piecesOf(value: unknown, cut = (text: string): string[] => [text]): Piece[] {
    return JSON.stringify(value)
      .split(this.fence)
      .flatMap((text, index): Piece[] => (index % 2 === 0 ? cut(text) : this.refs.slice(+text, +text + 1)));
  }

  lengthOf(value: unknown): number {
    const lengths = this.piecesOf(value).map((piece) =>
      typeof piece === 'string' ? utf8Length(piece) : 4 * Math.ceil(piece.bytes / 3),
    );
    return lengths.reduce((sum, length) => sum + length, 0);
  }
}

/** A request of another API's, or a bare list of messages, as a Messages body. */
function translate(
  items: Item[],
  setup: Setup,
  isMarked: boolean,
  render: (picture: Picture) => WireObject,
): WireObject {
  const wire = (block: Item['block']): WireObject => {
    if (block.type === 'picture') return render(block);
    if (block.type !== 'tool_result') return wireBlock(block, () => ({}));
    const { type, call, parts, isError } = block;
    return { type, tool_use_id: call, content: parts.map(wire), is_error: isError || undefined };
  };
  const messages: WireMessage[] = [];
  for (const { role, block, marked, isHourMark } of items) {
    if (messages.at(-1)?.role !== role) messages.push({ role, content: [] });
    messages.at(-1)?.content.push({ ...wire(block), ...(marked && (isHourMark ? HOUR_MARK : CACHE_MARK)) });
  }
  const body = wireBody(setup, DEFAULT_BUDGET, messages);
  return isMarked ? body : { ...body, system: setup.system || undefined };
}

/** The history's blocks that are written as a bare string, and not as a list of one. */
function bareStrings(body: WireObject, spots: Spot[]): Set<number> {
  const found = new Set<number>();
  const note = (content: unknown, spot: Spot | undefined): void => {
    if (typeof content === 'string' && spot?.block !== undefined && !spot.image && !spot.after)
      found.add(spot.block);
  };
  let index = 0;
  for (const { content } of blocksOf(body.messages)) {
    note(content, spots[index]);
    for (const block of blocksOf(content)) note(block.content, spots[index++]?.parts?.[0]);
  }
  return found;
}

/** Stores one conversation's request bodies, with all that a what-if needs in order to start from them. */
export class BodyKeeper {
  private strings = new Set<number>();

  constructor(
    private readonly journal: Journal,
    private readonly pictures: PictureStore,
  ) {}

  /** Call it with the history complete, and just before the request is logged. */
  async keep(
    request: TrafficRequest,
    places: Places,
    { sent: images, placeholder }: { sent: Selection; placeholder?: string },
  ): Promise<KeptBody> {
    const { history, next } = this.journal.conversation;
    const { setup } = next.envelope;
    const tokens = new Tokens();
    const pictures = request.items.flatMap(picturesIn);
    const refs = new Map<Picture | string, ImageRef>();
    for (const picture of pictures.filter(({ absence }) => absence?.reason !== 'elided')) {
      const ref = await this.pictures.keep(picture);
      refs.set(picture, ref);
      if (picture.ref && picture.base64) refs.set(picture.base64, ref);
    }

    let isRedacted = request.isRedacted ?? false;
    const withTokens = (text: string): string => {
      const prefix = DATA_URL.exec(text)?.[0] ?? '';
      const ref = refs.get(text.slice(prefix.length));
      return ref ? prefix + tokens.for(ref) : text;
    };
    const onFound = (): void => {
      isRedacted = true;
    };
    const sent = request.body && fieldsOf(withoutCredentials(request.body, withTokens, onFound));
    const own = request.isMessages && !setup.listing ? sent : undefined;
    const items = own ? request.items : inHistoryOrder(request.items);
    const body =
      own ??
      translate(items, setup, request.marked ?? false, (picture) => {
        const ref = refs.get(picture);
        if (ref) return wireImage({ type: 'image', kind: 'screenshot', ref }, tokens.for(ref));
        return wireText(picture.absence?.source ?? setup.placeholder);
      });

    const { spots, omitted } = spotsOf(items, places, history);
    const { api, went } = request.proxied ?? {};
    const versions = went
      ? { sent: fieldsOf(withoutCredentials(went.body, withTokens, onFound)), asked: sent }
      : { sent };
    const stored: StoredBody = { ...versions, translated: own ? undefined : body, isRedacted, spots };
    const pieces = tokens.piecesOf(stored, cutText);
    this.journal.storeBody(pieces);

    const render = (): WireObject => wireText(placeholder ?? setup.placeholder);
    const patch =
      api &&
      sent &&
      patchFactsOf(sent, {
        api,
        model: request.model ?? '',
        places: request.items.map(({ block }) => places.get(block)),
        imageBytes: sumOver(images, history.imageTotals.bytes),
        lengthOf: (value) => tokens.lengthOf(value),
      });
    const facts = {
      patch,
      bareBytes: tokens.lengthOf(rewriteBody(body, spots, { render, marks: [], restored: [] })),
      placeholders: pictures.filter(({ absence }) => absence?.reason === 'elided').length,
      omitted,
      retyped: request.continues === undefined ? this.retyped(bareStrings(body, spots)) : [],
    };
    return { hash: hashOfPieces(pieces), bytes: sent && tokens.lengthOf(sent), isRedacted, facts };
  }

  private retyped(strings: Set<number>): number[] {
    const before = this.strings;
    this.strings = strings;
    return [...before, ...strings].filter((block) => before.has(block) !== strings.has(block));
  }
}
