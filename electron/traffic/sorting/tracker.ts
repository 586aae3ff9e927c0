import { editShowing } from '#shared/bodies/patched';
import { spellOut, union } from '#shared/budget/selection';
import type { Draft } from '#shared/log/events';
import type { OtherStyle } from '#shared/log/other-agent';
import { FITTED } from '#shared/models/text-tokens';
import type { Journal } from '../../store/journal';
import { namerAfter } from '../call-ids';
import type { HistoryEntry, Item, Preamble, Proxied, Response, TrafficRequest } from '../exchange';
import { describeUntouched, hasContent, inHistoryOrder, picturesIn } from '../exchange';
import { BodyKeeper } from './bodies/body-keeper';
import { EventWriter, type RequestRecord } from './event-writer';
import { keyOf } from './keys';
import { firstNewBlock, isFreshPrompt, type LatestRequest } from './matching';
import { measure } from './measure';
import { Outline } from './outline';
import { newestKept } from './removed-images';

/** What a later part of a log leaves unsaid stays as it was. */
function updated(before: Preamble, after: Preamble = {}): Preamble {
  return {
    ...before,
    ...Object.fromEntries(Object.entries(after).filter(([, value]) => value !== undefined)),
  };
}

/** A request's blocks, and where each is in the history. */
interface Placed {
  outline: Outline;
  places: (number | undefined)[];
}

/** The first block of the history at which a request differs from the one before. */
function firstEdit(before: Placed | undefined, { outline }: Placed): number | undefined {
  const changed = before && outline.firstChangeFrom(before.outline);
  if (!before || changed === undefined) return undefined;
  return (before.places.slice(0, changed).findLast((place) => place !== undefined) ?? -1) + 1;
}

function resultsIn(items: Item[]): number {
  return items.filter(({ block }) => block.type === 'tool_result').length;
}

function withoutPictures(item: Item): Item {
  if (item.block.type !== 'tool_result') return item;
  const parts = item.block.parts.filter(({ type }) => type !== 'picture');
  return { role: 'user', block: { ...item.block, parts } };
}

/** A result that the history has as plain parts is still sent in its frame. */
function orphanTokens(items: Item[], held: Item[]): number {
  return Math.round((resultsIn(items) - resultsIn(held)) * FITTED.result);
}

/** Follows one conversation of another agent's, and works out what each request adds, and what it leaves out. */
export class Tracker {
  latest?: LatestRequest;
  readonly writer: EventWriter;
  private preamble: Preamble = {};
  private readonly bodies: BodyKeeper;
  /** The caveat that the log has already. */
  private caveat?: string;
  /** The latest request, with its images and without them. */
  private measured?: { whole: Placed; words: Placed };

  constructor(readonly journal: Journal) {
    this.writer = new EventWriter(journal);
    this.bodies = new BodyKeeper(journal, this.writer.pictures);
  }

  async extend(entry: HistoryEntry): Promise<void> {
    const { items, preamble, at, rewind, summary, isFresh, response, point, ending } = entry;
    const { writer } = this;
    this.preamble = updated(this.preamble, preamble);
    writer.now = at ?? writer.now;
    if (rewind !== undefined) writer.rewind(rewind);
    if (summary !== undefined) writer.summarise(summary);
    if (isFresh) writer.startAfresh();
    await writer.write(items, items, this.preamble);
    if (response) writer.infer(response);
    if (point !== undefined) writer.branches.name(point);
    if (ending) writer.end(ending);
  }

  /** `items` are the request's as the history has them. Returns how to log the response. */
  async request(
    request: TrafficRequest,
    items: Item[],
    outline: Outline,
    status: LatestRequest['status'],
  ): Promise<(response: Response) => void> {
    // The preamble outlives the request, so it must not hold the pixels.
    const { items: _items, body: _body, continues, at, proxied, ...preamble } = request;
    const { writer, journal } = this;
    const isPartial = continues !== undefined;
    this.preamble = isPartial ? updated(this.preamble, preamble) : preamble;
    writer.now = at;
    if (proxied?.budget && !this.latest) writer.append({ type: 'budget', budget: proxied.budget });
    writer.assumed = {
      window: isPartial ? 0 : newestKept(items),
      marksMessages: items.some(({ marked }) => marked),
      marksPreamble: this.preamble.marked ?? false,
    };
    await writer.write(items, isPartial ? items : this.addedBy(items, outline), this.preamble);
    writer.completeHistory();

    const record = await this.recordOf(request, items);
    if (proxied) this.logProxied(record, proxied);
    else writer.request(record);
    // The server holds what a partial request leaves out.
    const latest = {
      outline: isPartial ? new Outline(journal.conversation.history.entries) : outline,
      status,
    };
    this.latest = latest;
    const withIds = namerAfter(items);
    const turn = journal.conversation.turns.length;
    return (response) => {
      if (this.latest === latest) this.respond(latest, withIds(response));
      else this.respondLate(turn, withIds(response));
    };
  }

  /** The blocks that the log lacks. Before a fresh prompt, it starts the history again. */
  private addedBy(items: Item[], outline: Outline): Item[] {
    const { latest, writer, journal } = this;
    const isAside = journal.header.origin?.sideCalls === true;
    if (!isAside && !latest) return items;
    if (!isAside && latest && !isFreshPrompt(outline, latest))
      return items.slice(firstNewBlock(outline, latest));
    if (latest) writer.append({ type: 'fresh_prompt' });
    this.measured = undefined;
    // The model's words in it are no replies of this session's. They are weighed, and stored with the body.
    return items.filter(({ role }) => role === 'user');
  }

  private async recordOf(request: TrafficRequest, items: Item[]): Promise<RequestRecord> {
    const { history, next } = this.journal.conversation;
    const held = this.withoutOrphans(items);
    const { sent, marks, hourMarks, bytes, places, ...differences } = measure(held, history);
    differences.extraTokens += orphanTokens(items, held);
    const placeOf = new Map(held.map(({ block }, index) => [block, places[index]]));
    const kept = await this.bodies.keep(request, placeOf, { sent, ...differences });

    const foreign: OtherStyle = {
      evidence: 'seen',
      marksPreamble: this.preamble.marked ?? false,
      exactBytes: request.bytes !== undefined || (request.isCompact === true && !kept.isRedacted),
      ...differences,
    };
    if (this.preamble.isHourMark) hourMarks.unshift(-1);
    if (hourMarks.length > 0) foreign.hourMarks = hourMarks;
    const isWhole = !items.flatMap(picturesIn).some(({ absence }) => absence?.reason === 'snipped');
    const length = request.bytes ?? (isWhole ? kept.bytes : undefined) ?? next.envelope.bare.bytes + bytes;
    const record = { sent, marks, bytes: length, hash: kept.hash, foreign };

    const before = this.measured;
    this.measured = undefined;
    if (request.continues !== undefined) {
      return {
        ...record,
        sent: this.writer.imagesKept(),
        foreign: { ...foreign, evidence: 'partial', omitted: [] },
      };
    }
    const words = held.filter(({ block }) => block.type !== 'picture');
    this.measured = {
      whole: { outline: new Outline(held), places },
      words: {
        outline: new Outline(words.map(withoutPictures)),
        places: words.map(({ block }) => placeOf.get(block)),
      },
    };
    foreign.editedAt = firstEdit(before?.whole, this.measured.whole);
    foreign.stored = { ...kept.facts, editedAt: firstEdit(before?.words, this.measured.words) };
    return record;
  }

  private logProxied(asked: RequestRecord, { budget, went, untouched, caveat, onLogged }: Proxied): void {
    const applied = budget && !untouched ? { budget } : { untouched };
    this.writer.request({ ...(went ? this.wentOut(went, asked) : asked), ...applied });
    const warnings = [untouched && describeUntouched(untouched), caveat === this.caveat ? undefined : caveat];
    for (const text of warnings) if (text) this.writer.append({ type: 'notice', level: 'warning', text });
    this.caveat ??= caveat;
    onLogged(this.journal);
  }

  /** What the proxy sent is another view of the history that the agent's request has just completed. */
  private wentOut(
    went: TrafficRequest,
    { hash, ...asked }: RequestRecord,
  ): RequestRecord & Pick<Draft<'request'>, 'asked'> {
    const held = this.withoutOrphans(inHistoryOrder(went.items));
    const { sent, marks, hourMarks, omitted, extraTokens, placeholder } = measure(
      held,
      this.journal.conversation.history,
    );
    const { stored, ...style } = asked.foreign;
    if (went.isHourMark) hourMarks.unshift(-1);
    const foreign = {
      ...asked.foreign,
      extraTokens: extraTokens + orphanTokens(went.items, held),
      placeholder,
      editedAt: editShowing(style, stored),
      marksPreamble: went.marked ?? false,
      hourMarks: hourMarks.length > 0 ? hourMarks : undefined,
    };
    const record = { marks, hash, bytes: went.bytes ?? 0, asked: { ...asked, foreign: style } };
    if (style.evidence !== 'partial') return { ...record, sent, foreign: { ...foreign, omitted } };
    // The server still has the images of the requests before.
    const before = this.journal.conversation.turns.at(-1)?.request?.sent ?? [];
    return { ...record, sent: union(before, spellOut(sent)), foreign };
  }

  /** A result whose call was pruned before the log began is in the history as plain parts. */
  private withoutOrphans(items: Item[]): Item[] {
    const { entries, start } = this.journal.conversation.history;
    const answered = new Set(
      entries.slice(start.blocks).flatMap(({ block }) => (block.type === 'tool_result' ? block.call.id : [])),
    );
    return items.flatMap((item): Item[] =>
      item.block.type === 'tool_result' && !answered.has(item.block.call)
        ? item.block.parts.filter(hasContent).map((block) => ({ ...item, role: 'user', block }))
        : [item],
    );
  }

  private respond(latest: LatestRequest, response: Response): void {
    if ('failure' in response) {
      latest.status = 'failed';
      this.writer.append({ type: 'request_failed', reason: response.failure });
      return;
    }
    const last = response.content.findLast(hasContent);
    Object.assign(latest, { status: 'answered', replyKey: last && keyOf(last), replyId: response.id });
    this.writer.reply(response);
  }

  /** For a request that others have overtaken. A reply is priced by the setup before it, so that is its own meanwhile. */
  private respondLate(turn: number, response: Response): void {
    const { writer, journal } = this;
    if ('failure' in response) {
      writer.append({ type: 'request_failed', reason: response.failure, turn });
      return;
    }
    const current = journal.conversation.next.envelope.setup;
    const own = journal.conversation.turns[turn - 1]?.envelope.setup ?? current;
    if (own !== current) writer.append(own);
    writer.reply(response, turn);
    if (own !== current) writer.append(current);
  }
}
