import { textOf } from '#shared/log/content';
import { type Block, Content, replyBlock, userBlock } from '../../../traffic/dialects/anthropic-blocks';
import { readResponse } from '../../../traffic/dialects/anthropic-response';
import { type HistoryEntry, type Item, START, type TrafficReply } from '../../../traffic/exchange';
import { type Fields, fieldsOf, stringOf } from '../../../traffic/fields';
import { isoTimeOf } from '../runs/steps';
import { type TranscriptReader, transcriptImporter } from './files';

/** The model that is named on what Claude Code writes in the model's place. */
const SYNTHETIC = '<synthetic>';
/** Slash commands and their output are logged as the user's words. */
const COMMAND = /^\s*<(?:local-)?command-/;

function blocksIn(content: unknown): Block[] {
  return Content.safeParse(content).data ?? [];
}

function userItems(content: unknown): Item[] {
  return blocksIn(content).map((block) => ({ role: 'user', block: userBlock(block) }));
}

function wordsOf(content: unknown): string {
  return textOf(blocksIn(content).map(replyBlock));
}

/** One chain of messages: the user's own, or a subagent's. It holds a reply back until all of it has come. */
class Thread {
  /** Names the latest prompt or reply. Results and reminders belong to the point before them. */
  tip = START;
  private task?: string;
  private rewind?: string;
  private reply?: { entry: HistoryEntry; response: TrafficReply };
  /** The user's side since the latest reply began. */
  private waiting: HistoryEntry[] = [];

  constructor(private readonly conversation: string) {}

  goTo(point: string): void {
    if (point !== this.tip) this.rewind = point;
    this.tip = point;
  }

  /** A prompt brings a `point`. */
  hear(line: Fields, fields: Pick<HistoryEntry, 'items' | 'summary' | 'point'>, prompt?: string): void {
    if (prompt && !COMMAND.test(prompt)) this.task ??= prompt;
    this.tip = fields.point ?? this.tip;
    this.waiting.push(this.entry(line, fields));
  }

  /** Each block of a reply has a line, and the last has the final count of its output. */
  continues(part: TrafficReply): boolean {
    const reply = this.reply?.response;
    if (!reply || part.id === undefined || part.id !== reply.id) return false;
    reply.content.push(...part.content);
    reply.stopReason = part.stopReason ?? reply.stopReason;
    if (part.usage && part.usage.output >= (reply.usage?.output ?? 0)) reply.usage = part.usage;
    return true;
  }

  *answer(line: Fields, point: string, response: TrafficReply): Generator<HistoryEntry> {
    yield* this.flush();
    this.tip = point;
    const preamble = { model: response.model, unlogged: true };
    this.reply = { entry: this.entry(line, { items: [], preamble, response }), response };
  }

  fail(line: Fields, failure: string): void {
    const preamble = { unlogged: true };
    this.waiting.push(this.entry(line, { items: [], preamble, response: { failure } }));
  }

  *flush(): Generator<HistoryEntry> {
    const entries = [...(this.reply ? [this.reply.entry] : []), ...this.waiting.splice(0)];
    this.reply = undefined;
    for (const entry of entries) yield { ...entry, task: this.task };
  }

  private entry(line: Fields, fields: Omit<HistoryEntry, 'type'>): HistoryEntry {
    const { conversation, rewind, tip: point } = this;
    this.rewind = undefined;
    return { type: 'history', conversation, at: isoTimeOf(line.timestamp), rewind, point, ...fields };
  }
}

interface Place {
  thread: Thread;
  point: string;
}

/** Each line names its parent, so a file is a tree: a rewind forks it, and a subagent has a root of its own. */
class SessionReader implements TranscriptReader {
  private readonly threads = new Map<string, Thread>();
  private readonly places = new Map<unknown, Place>();
  private readonly seen = new Set<string>();
  private lastSidechain = '';

  constructor(private readonly file: string) {}

  *take(line: Fields): Generator<HistoryEntry> {
    const uuid = stringOf(line.uuid);
    // A resumed session may write its earlier lines again.
    if (uuid === undefined || this.seen.has(uuid)) return;
    this.seen.add(uuid);
    const isBoundary = line.subtype === 'compact_boundary';
    const parent = this.places.get(isBoundary ? line.logicalParentUuid : line.parentUuid);
    const thread = this.threadOf(line, uuid, parent);
    const isRoot = line.parentUuid === null && !isBoundary;
    // After a line that was lost, the chain is taken to go on.
    const from = parent?.thread === thread ? parent.point : isRoot ? START : thread.tip;
    // The messages that a summary keeps are parents of later ones, which is no rewind.
    if (fieldsOf(line.compactMetadata).preservedSegment) this.forget(thread);

    let point = from;
    if (line.type === 'assistant') point = yield* this.assistant(line, uuid, { thread, point });
    else if (line.type === 'user') point = this.user(line, uuid, { thread, point });
    else {
      const { type, prompt } = fieldsOf(line.attachment);
      if (type === 'queued_command') thread.hear(line, { items: userItems(prompt) });
    }
    this.places.set(uuid, { thread, point });
  }

  *finish(): Generator<HistoryEntry> {
    for (const thread of this.threads.values()) yield* thread.flush();
  }

  private threadOf(line: Fields, uuid: string, parent: Place | undefined): Thread {
    let name = '';
    if (line.isSidechain === true) {
      // Older versions do not say which subagent a line is from.
      if (parent && parent.thread !== this.threads.get('')) return parent.thread;
      const isNew = line.parentUuid === null || parent !== undefined || this.lastSidechain === '';
      name = stringOf(line.agentId) ?? (isNew ? uuid : this.lastSidechain);
      this.lastSidechain = name;
    }
    const thread = this.threads.get(name) ?? new Thread(`${this.file} ${name}`);
    this.threads.set(name, thread);
    return thread;
  }

  private forget(thread: Thread): void {
    for (const [uuid, place] of this.places) if (place.thread === thread) this.places.delete(uuid);
  }

  /** Returns the line's point. */
  private *assistant(line: Fields, uuid: string, { thread, point }: Place): Generator<HistoryEntry, string> {
    const message = fieldsOf(line.message);
    if (line.isApiErrorMessage === true) {
      thread.goTo(point);
      thread.fail(line, wordsOf(message.content) || 'The request failed.');
      return point;
    }
    const part = readResponse({ stop_reason: null, ...message, content: blocksIn(message.content) });
    if (!part || 'failure' in part || part.model === SYNTHETIC) return point;
    if (!thread.continues(part)) {
      thread.goTo(point);
      yield* thread.answer(line, uuid, part);
    }
    return thread.tip;
  }

  /** Returns the line's point. */
  private user(line: Fields, uuid: string, { thread, point }: Place): string {
    const { content } = fieldsOf(line.message);
    const items = userItems(content);
    if (line.isCompactSummary === true) {
      thread.hear(line, { items: [], summary: wordsOf(content), point: uuid });
    } else if (items.some(({ block }) => block.type === 'tool_result')) {
      thread.hear(line, { items });
    } else {
      thread.goTo(point);
      if (line.isMeta === true) thread.hear(line, { items });
      else thread.hear(line, { items, point: uuid }, wordsOf(content));
    }
    return thread.tip;
  }
}

/** What a session's file may open with, many times over, before its first message. */
const OPENERS = new Map<unknown, string>([
  ['summary', 'leafUuid'],
  ['file-history-snapshot', 'messageId'],
  ['queue-operation', 'sessionId'],
]);

export const claudeCode = transcriptImporter({
  format: 'Claude Code session',
  isTelling: (line) =>
    ('parentUuid' in line && typeof line.uuid === 'string' && typeof line.type === 'string') ||
    typeof line[OPENERS.get(line.type) ?? ''] === 'string',
  reader: (file) => new SessionReader(file),
});
