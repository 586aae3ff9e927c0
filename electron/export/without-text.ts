import { type Other, type Part, type ReplyBlock, text } from '#shared/log/content';
import type { Difference, Draft, EventOf, SessionEvent, Setup } from '#shared/log/events';
import { LEFT_OUT } from '#shared/log/left-out';
import type { Origin } from '#shared/log/other-agent';
import { jsonLength } from '#shared/log/wire';
import { FORMATS } from '../traffic/exchange';
import { fieldsWithoutText, filler, inputWithoutText, wordOrFiller } from './filler';

// Each event is built anew from the fields that are named here, and never spread, so that a field that
// the log gains later stays out. What a request holds becomes filler, which keeps every figure.

const UNTITLED = 'Untitled session';

function mention(words: string | undefined): string | undefined {
  return words && LEFT_OUT;
}

function other({ block }: Other): Other {
  const fields = fieldsWithoutText(block);
  return { type: 'other', block: { ...fields, type: String(fields.type) } };
}

function part(original: Part): Part {
  if (original.type === 'text') return text(filler(original.text));
  if (original.type === 'other') return other(original);
  const { type, kind, ref, caption, pinned, recalls, change, absence } = original;
  return {
    type,
    kind,
    ref,
    caption: caption && filler(caption),
    pinned,
    recalls,
    change: change && { text: filler(change.text), ref: change.ref },
    absence: absence && { reason: absence.reason },
  };
}

function origin({ via, format, sideCalls }: Origin): Origin {
  const isKnown = FORMATS.some((known) => known === format);
  return { via, format: isKnown ? format : LEFT_OUT, name: LEFT_OUT, sideCalls };
}

function difference(found: Difference | undefined): Difference | undefined {
  return found && { recorded: found.recorded, replayed: found.replayed, regions: found.regions };
}

function header(event: EventOf<'session'>): Draft<'session'> {
  const { type, format, id, task, sandbox, scripted, parent, leftOut, replay, prepared } = event;
  return {
    type,
    format,
    id,
    task: filler(task),
    sandbox: { size: sandbox.size, network: sandbox.network },
    scripted,
    parent: parent && { session: parent.session, depth: parent.depth },
    origin: event.origin && origin(event.origin),
    leftOut,
    replay: replay && { session: replay.session, screenshots: replay.screenshots },
    fork: event.fork && { session: event.fork.session, turn: event.fork.turn },
    prepared,
    inSweep: event.inSweep,
    noTask: event.noTask && {},
  };
}

function request(event: EventOf<'request'>): Draft<'request'> {
  const { type, budget, sent, marks, limitedBy, bytes, foreign } = event;
  return {
    type,
    budget,
    sent,
    marks,
    limitedBy,
    bytes,
    hash: '',
    byHand: event.byHand,
    foreign: foreign && {
      evidence: foreign.evidence,
      omitted: foreign.omitted,
      extraTokens: foreign.extraTokens,
      editedAt: foreign.editedAt,
      marksPreamble: foreign.marksPreamble,
      hourMarks: foreign.hourMarks,
      placeholder: foreign.placeholder && filler(foreign.placeholder),
      exactBytes: foreign.exactBytes,
      stored: foreign.stored,
    },
  };
}

/** Takes the words out of one session's log. */
class Redactor {
  private readonly numbers = new Map<string, number>();

  event(event: SessionEvent): Draft {
    const { type } = event;
    switch (type) {
      case 'session':
        return header(event);
      case 'setup':
        return this.setup(event);
      case 'request':
        return request(event);
      case 'reply':
        return this.reply(event);
      case 'message':
        return { type, from: event.from, parts: event.parts.map(part) };
      case 'result':
        return { type, call: this.callId(event.call), parts: event.parts.map(part), isError: event.isError };
      case 'action':
      case 'approval_asked':
        return { type, call: this.callId(event.call) };
      case 'compared':
        return {
          type,
          call: this.callId(event.call),
          difference: difference(event.difference),
          excused: event.excused,
        };
      case 'summarised':
        return { type, text: filler(event.text), usage: event.usage };
      case 'summary_failed':
        return { type, usage: event.usage };
      case 'sandbox': {
        const { size, network } = event.sandbox;
        return { type, sandbox: { size, network }, savedImage: event.savedImage };
      }
      case 'budget':
        return { type, budget: event.budget, reason: mention(event.reason) };
      case 'rules': {
        const { maxTurns, maxMinutes, maxCost, approve, agents, recall, judge, judgeEvery } = event.rules;
        const rules = {
          maxTurns,
          maxMinutes,
          maxCost,
          approve,
          agents,
          recall,
          judge: mention(judge),
          judgeEvery,
        };
        return { type, rules };
      }
      case 'renamed':
        return { type, title: UNTITLED };
      case 'request_failed':
        return { type, reason: LEFT_OUT, turn: event.turn };
      case 'image_lost':
        return { type, id: event.id, reason: LEFT_OUT };
      case 'notice':
        return { type, level: event.level, text: LEFT_OUT };
      case 'run_ended':
        return { type, outcome: event.outcome, reason: mention(event.reason) };
      case 'verdict':
        return { type, verdict: { result: event.verdict.result, reason: LEFT_OUT }, usage: event.usage };
      case 'checked': {
        const verdict = { result: event.verdict.result, reason: LEFT_OUT };
        return { type, command: LEFT_OUT, verdict, output: '' };
      }
      case 'image_checked': {
        const checks = event.report.checks.map(({ passed }, index) => ({
          tag: `check ${index + 1}`,
          passed,
          message: LEFT_OUT,
        }));
        return { type, report: { image: LEFT_OUT, passed: event.report.passed, checks } };
      }
      case 'desktop_opened':
        return { type, container: LEFT_OUT };
      case 'host_blocked':
        return { type, host: LEFT_OUT, privateAddress: mention(event.privateAddress) };
      case 'taken_over':
        return { type, keepsInput: event.keepsInput };
      case 'task_given':
        return { type, task: filler(event.task) };
      case 'start_planned':
        return { type, chores: [] };
      case 'profile_loaded':
        return { type, name: LEFT_OUT, version: '' };
      case 'copied':
        return { type, id: event.id, name: LEFT_OUT };
      case 'pages_opened':
        return { type, pages: [] };
      case 'set_up':
        return { type, command: LEFT_OUT };
      case 'supplied':
        return { type, kind: event.kind, id: event.id };
      case 'rebuilt': {
        const { actions, compared } = event;
        const problems = event.problems.map(() => LEFT_OUT);
        return { type, actions, compared, difference: difference(event.difference), problems };
      }
      case 'agent_spawned':
        return { type, agent: event.agent };
      case 'fresh_prompt':
      case 'run_started':
      case 'check_started':
      case 'desktop_closed':
      case 'forked':
      case 'went_live':
      case 'handed_back':
      case 'paused':
      case 'resumed':
      case 'summary_requested':
        return { type };
    }
  }

  private numberOf(original: string): number {
    const number = this.numbers.get(original) ?? this.numbers.size + 1;
    this.numbers.set(original, number);
    return number;
  }

  private callId(id: string): string {
    const length = jsonLength(id) - jsonLength('');
    return id && this.numberOf(id).toString(36).padStart(length, '0').slice(-length);
  }

  private setup(event: Setup): Draft<'setup'> {
    const { type, model, provider, maxTokens, betas, options, tools, system, view, standsInFor, unlogged } =
      event;
    // Two prompts of one length have to stay different, since a change of prompt breaks the cache.
    const label = (original: unknown): string => `${LEFT_OUT} ${this.numberOf(JSON.stringify(original))}`;
    return {
      type,
      model,
      provider,
      listing: event.listing,
      plainTools: event.plainTools,
      maxTokens,
      betas: betas.map((beta) => filler(beta)),
      options: fieldsWithoutText(options),
      tools: tools.map((tool) => fieldsWithoutText(tool, label(tool))),
      system: filler(system, label(system)),
      noImagesNote: filler(event.noImagesNote),
      placeholder: filler(event.placeholder),
      numberAt: event.numberAt,
      view,
      standsInFor: standsInFor && LEFT_OUT,
      unlogged,
    };
  }

  private reply(event: EventOf<'reply'>): Draft<'reply'> {
    const { type, turn, usage, foreignUsage, droppedThinking, cleared, discarded } = event;
    const content = event.content.map((block) => this.block(block));
    const stopReason = wordOrFiller(event.stopReason);
    return { type, turn, content, stopReason, usage, foreignUsage, droppedThinking, cleared, discarded };
  }

  private block(block: ReplyBlock): ReplyBlock {
    const { type } = block;
    switch (type) {
      case 'text':
        return text(filler(block.text));
      case 'thinking':
        return { type, thinking: filler(block.thinking), signature: filler(block.signature) };
      case 'redacted_thinking':
        return { type, data: filler(block.data) };
      case 'other':
        return other(block);
      case 'tool_use':
        return {
          type,
          id: this.callId(block.id),
          name: wordOrFiller(block.name),
          input: inputWithoutText(block.input),
          toolset_name: block.toolset_name && wordOrFiller(block.toolset_name),
        };
    }
  }
}

export function withoutText(events: SessionEvent[]): SessionEvent[] {
  const redactor = new Redactor();
  const redacted = events.map((event): SessionEvent => ({ ...redactor.event(event), at: event.at }));
  if (events.some(({ type }) => type === 'renamed')) return redacted;
  // The title would otherwise be the task's filler.
  return [...redacted, { type: 'renamed', at: events.at(-1)?.at ?? 0, title: UNTITLED }];
}
