import { isObject } from '#shared/budget/json';
import type { Usage } from '#shared/log/events';
import { assistantItem, replyBlocks, toolCall } from '../../../traffic/dialects/openai/content';
import { usageOf } from '../../../traffic/dialects/openai/outcome';
import { responsesItems } from '../../../traffic/dialects/responses';
import {
  type HistoryEntry,
  type Item,
  type Preamble,
  START,
  type TrafficReply,
} from '../../../traffic/exchange';
import { countOf, type Fields, fieldsOf, listOf, stringOf } from '../../../traffic/fields';
import { isoTimeOf } from '../runs/steps';
import { type TranscriptReader, transcriptImporter } from './files';

const WRAPPERS: unknown[] = ['session_meta', 'response_item', 'turn_context', 'event_msg', 'compacted'];
/** What Codex itself says in the user's name, and the tags that it puts around an image. */
const CONTEXT = /^\s*(?:<\/?[a-z_]+[ >]|# AGENTS\.md)/;
const SEALED_SUMMARY = '(The server wrote the summary, and the log has it only encrypted.)';

function itemsOf(item: Fields): Item[] {
  // A snapshot is for undoing edits, and is never sent.
  if (item.type === 'ghost_snapshot') return [];
  if (item.type !== 'local_shell_call') return responsesItems(item);
  return [assistantItem(toolCall(item.call_id ?? item.id, 'shell', item.action))];
}

function wordsIn(items: Item[]): string[] {
  return items.flatMap(({ block }) => (block.type === 'text' ? block.text : []));
}

/** What the user typed, if that is what an item holds. */
function promptIn(item: Fields, items: Item[]): string | undefined {
  return item.role === 'user' ? wordsIn(items).find((words) => !CONTEXT.test(words)) : undefined;
}

function usageIn(counts: Fields): Usage | undefined {
  return usageOf({
    input_tokens: counts.input_tokens,
    input_tokens_details: {
      cached_tokens: counts.cached_input_tokens,
      cache_write_tokens: counts.cache_write_input_tokens,
    },
    output_tokens: counts.output_tokens,
    output_tokens_details: { reasoning_tokens: counts.reasoning_output_tokens },
  });
}

function growth(total: Fields, before: Fields): Fields {
  return Object.fromEntries(
    Object.entries(total).map(([name, count]) => [
      name,
      (countOf(count) ?? 0) - (countOf(before[name]) ?? 0),
    ]),
  );
}

interface OpenReply {
  response: TrafficReply;
  /** Whether its usage came first. Such versions write each call and its output together, after the reply. */
  wasAnnounced: boolean;
  isOver: boolean;
}

/** A rollout lists items without saying which reply each is from, so the usage between them has to tell. */
class RolloutReader implements TranscriptReader {
  private preamble: Preamble = { unlogged: true, maker: 'openai' };
  private task?: string;
  private at?: number;
  /** Held back until the next reply begins, since usage may follow the outputs. */
  private held: HistoryEntry[] = [];
  private reply?: OpenReply;
  private announced?: Usage;
  private total: Fields = {};
  /** The point before each prompt that still stands. */
  private readonly prompts: string[] = [];
  private points = 0;

  constructor(private readonly conversation: string) {}

  *take(line: Fields): Generator<HistoryEntry> {
    const payload = fieldsOf(line.payload);
    this.at = isoTimeOf(line.timestamp) ?? this.at;
    switch (line.type) {
      case 'session_meta':
        this.learn({ system: stringOf(fieldsOf(payload.base_instructions).text) });
        break;
      case 'turn_context':
        this.learn({ model: stringOf(payload.model) });
        break;
      case 'response_item':
        yield* this.item(payload);
        break;
      case 'compacted':
        this.compact(payload);
        break;
      case 'event_msg':
        if (payload.type === 'token_count') this.count(payload);
        else if (payload.type === 'thread_rolled_back') this.rollBack(countOf(payload.num_turns) ?? 0);
        break;
      default:
        // The first versions wrote items bare, between lines that have no type.
        if (typeof line.type === 'string' && !('payload' in line)) yield* this.item(line);
    }
  }

  *finish(): Generator<HistoryEntry> {
    for (const entry of this.held.splice(0)) yield { ...entry, task: this.task };
  }

  private learn({ system = this.preamble.system, model = this.preamble.model }: Preamble): void {
    this.preamble = { ...this.preamble, system, model };
  }

  private hold(fields: Partial<HistoryEntry>): void {
    const { conversation, preamble, at } = this;
    this.held.push({ type: 'history', conversation, preamble, at, items: [], ...fields });
  }

  private *item(item: Fields): Generator<HistoryEntry> {
    const items = itemsOf(item);
    const content = replyBlocks(items);
    if (content.length > 0) {
      const { response } = this.reply && !this.reply.isOver ? this.reply : yield* this.beginReply();
      response.content.push(...content);
      response.stopReason = response.content.some(({ type }) => type === 'tool_use')
        ? 'tool_use'
        : 'end_turn';
      return;
    }
    if (items.length === 0) return;
    const prompt = promptIn(item, items);
    if (prompt !== undefined) this.markPrompt(prompt);
    if (this.reply && (prompt !== undefined || !this.reply.wasAnnounced)) this.reply.isOver = true;
    this.hold({ items });
  }

  private *beginReply(): Generator<HistoryEntry, OpenReply> {
    yield* this.finish();
    const response = { content: [], usage: this.announced };
    this.reply = { response, wasAnnounced: this.announced !== undefined, isOver: false };
    this.announced = undefined;
    this.hold({ response });
    return this.reply;
  }

  private markPrompt(prompt: string): void {
    this.task ??= prompt;
    const point = this.held.length > 0 ? `prompt ${++this.points}` : START;
    if (point !== START) this.hold({ point });
    this.prompts.push(point);
    // A reply that was cut off has no usage, and must not take the next one's.
    this.reply = undefined;
  }

  private count(event: Fields): void {
    const { total_token_usage: total, last_token_usage: last } = fieldsOf(event.info);
    // The same count is written again whenever the rate limits change.
    if (isObject(total) && JSON.stringify(total) === JSON.stringify(this.total)) return;
    const usage = usageIn(isObject(last) ? last : isObject(total) ? growth(total, this.total) : event);
    if (isObject(total)) this.total = total;
    if (!usage || usage.input + usage.cacheRead + usage.cacheWrite === 0) return;
    if (this.reply && !this.reply.response.usage) this.reply.response.usage = usage;
    else this.announced = usage;
    if (this.reply) this.reply.isOver = true;
  }

  private rollBack(turns: number): void {
    const [rewind] = turns > 0 ? this.prompts.splice(-turns) : [];
    this.reply = undefined;
    this.hold({ rewind });
  }

  /** The user's messages outlast a summary. */
  private compact({ message, replacement_history: kept }: Fields): void {
    const summary = stringOf(message) || SEALED_SUMMARY;
    const items = listOf(kept)
      .map(fieldsOf)
      .filter(({ role }) => role === 'user' || role === 'developer')
      .flatMap(itemsOf)
      .filter(({ block }) => block.type !== 'text' || !block.text.includes(summary));
    this.reply = undefined;
    this.announced = undefined;
    this.hold({ summary, items });
  }
}

export const codex = transcriptImporter({
  format: 'Codex rollout',
  isTelling: (line) =>
    (WRAPPERS.includes(line.type) && isObject(line.payload)) ||
    line.record_type === 'state' ||
    ('instructions' in line && 'id' in line && 'timestamp' in line && !('model' in line)),
  reader: (file) => new RolloutReader(file),
});
