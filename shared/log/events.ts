import { z } from 'zod';
import { ImageReport, Requirements } from '../desktop/image-check';
import { Size } from '../geometry';
import { LimitName } from '../models/limits';
import { Listing } from '../models/models';
import { Provider } from '../models/providers';
import { Count, ImageId, ImageRef, Part, ReplyBlock, Selection } from './content';
import { Omission } from './left-out';
import { LoggedBudget } from './options';
import { Asked, Origin, OtherStyle } from './other-agent';
import { Rules } from './rules';

export const FORMAT_VERSION = 1;

export const SessionId = z.string().regex(/^[a-z0-9][a-z0-9-]{0,63}$/);

function event<Type extends string, Shape extends z.ZodRawShape>(
  type: Type,
  shape: Shape,
): z.ZodObject<{ type: z.ZodLiteral<Type>; at: z.ZodInt } & Shape> {
  return z.object({ type: z.literal(type), at: z.int(), ...shape });
}

export const SandboxOptions = z.object({
  /** Absent for the image that we build. */
  image: z.string().optional(),
  requires: Requirements.optional(),
  size: Size,
  network: z.boolean(),
  /** Ports of the user's localhost that the desktop reaches. */
  forward: z.array(z.int()).optional(),
  /** The only hosts that the desktop reaches. */
  allow: z.array(z.string()).optional(),
  /** Shows that those ports and hosts were chosen in this data folder. No export holds it. */
  seal: z.string().optional(),
  /** Debian packages that are added to the image. */
  packages: z.array(z.string()).optional(),
});
export type SandboxOptions = z.infer<typeof SandboxOptions>;

/** The session whose actions a replay repeats, and how many of its screenshots there are to compare with. */
export const ReplaySource = z.object({ session: SessionId, screenshots: Count });
export type ReplaySource = z.infer<typeof ReplaySource>;

/** The session that a fork goes on from, and the first turn that is the fork's own. */
export const ForkSource = z.object({ session: SessionId, turn: z.int().positive() });
export type ForkSource = z.infer<typeof ForkSource>;

export const ModelChoice = z.object({ model: z.string().optional(), provider: Provider.optional() });
export type ModelChoice = z.infer<typeof ModelChoice>;

const Header = event('session', {
  format: z.literal(FORMAT_VERSION),
  id: SessionId,
  task: z.string(),
  sandbox: SandboxOptions,
  /** The image is the one that the settings named, and not one given for this session. */
  savedImage: z.boolean().optional(),
  /** A script played the model, so the usage figures are simulated. */
  scripted: z.boolean().optional(),
  /** Set on a child agent. A child of the user's own session has depth 1. */
  parent: z.object({ session: SessionId, depth: z.int().positive() }).optional(),
  origin: Origin.optional(),
  /** What the export that this came from left out. Such a session can be read, but not run. */
  leftOut: z.array(Omission).optional(),
  /** Set on a replay, whose requests are logged but never sent. */
  replay: ReplaySource.optional(),
  fork: ForkSource.optional(),
  /** Set by earlier releases: a task's set-up commands ran before the first request. */
  prepared: z.boolean().optional(),
  /** It is a run of a sweep, or a child of one, and counts only while its budget stays as it began. */
  inSweep: z.boolean().optional(),
  /** Set on a desktop that was opened with no task. What it does not choose, the settings do once it has one. */
  noTask: ModelChoice.optional(),
});

/** All of a request but its messages, in full, so that any release can rebuild the same body. */
const Setup = event('setup', {
  model: z.string(),
  /** Absent for Anthropic's own API. */
  provider: Provider.optional(),
  /** The tools are JSON-schema ones. No request then has a beta, a cache mark, thinking or the API's clearing. */
  plainTools: z.boolean().optional(),
  maxTokens: Count,
  betas: z.array(z.string()),
  /** Further top-level fields of the body, such as `thinking`. */
  options: z.record(z.string(), z.unknown()),
  tools: z.array(z.record(z.string(), z.unknown())),
  system: z.string(),
  /** Follows the system prompt when N is 0. */
  noImagesNote: z.string(),
  placeholder: z.string(),
  /** With recall: the index in `placeholder` where its image's number goes, followed by a space. */
  numberAt: Count.optional(),
  /** The size of screenshots as the model gets them. */
  view: Size,
  /** Set where another agent called a model that is not Claude. */
  listing: Listing.optional(),
  /** Figures are as if sent to `model`: the log names none (null), or an earlier release read this one there. */
  standsInFor: z.string().nullable().optional(),
  /** Another agent sent a system prompt or tools that its log leaves out. */
  unlogged: z.boolean().optional(),
});

const Message = event('message', {
  /** `app` is Afterimage telling the model something, such as that the desktop is new. */
  from: z.enum(['user', 'app', 'agent']),
  parts: z.array(Part),
  /** Names a message that came through the inbox, so that it is taken once. */
  letter: z.string().optional(),
});

/** Starts a turn. It uses the latest setup and every block logged before it. */
const Request = event('request', {
  budget: LoggedBudget,
  sent: Selection,
  /** The blocks, counted from 0 across all messages, that carry a cache mark. */
  marks: z.array(Count),
  limitedBy: LimitName.optional(),
  bytes: Count,
  /** The body's SHA-256. Another agent's has each image's id in place of its base64. Empty if there is no body. */
  hash: z.string(),
  /** Set on another agent's request. */
  foreign: OtherStyle.optional(),
  /** Set where the proxy changed it. The fields above then say what went out. */
  asked: Asked.optional(),
  /** Why it went out as the agent wrote it, in spite of a budget. It completes "because …". */
  untouched: z.string().optional(),
  /** It was never sent, and its reply is a call that a person typed. */
  byHand: z.boolean().optional(),
});

const Tokens = z.object({
  /** Input that was neither read from the cache nor written to it. */
  input: Count,
  cacheRead: Count,
  cacheWrite: Count,
  /** The part of `cacheWrite` that was written for an hour, and not for five minutes. */
  cacheWriteHour: Count.optional(),
  output: Count,
  /** The part of `output` that was thinking. */
  thinking: Count.optional(),
});

export const Usage = Tokens.extend({
  /** What the server ran besides, which the counts above leave out: compaction, or an advisor on its own model. */
  iterations: z.array(Tokens.extend({ model: z.string().optional() })).optional(),
  searches: Count.optional(),
  /** Whether it went through the Batch API. */
  isBatch: z.boolean().optional(),
  /** What may have changed the bill, by an amount that we do not know. */
  unpriced: z.array(z.enum(['fast', 'priority', 'region', 'fallback'])).optional(),
});
export type Usage = z.infer<typeof Usage>;

/** Names the turn that is answered, where another agent has sent later requests meanwhile. */
const Overtaken = Count.optional();

export const Reply = event('reply', {
  turn: Overtaken,
  content: z.array(ReplyBlock),
  stopReason: z.string(),
  /** All zeros where an imported log has none. */
  usage: Usage,
  /** With `standsInFor`: what another maker's API reported, which says nothing about Claude's tokens. */
  foreignUsage: Usage.optional(),
  /** How many earlier thinking blocks the API says it dropped. */
  droppedThinking: Count.optional(),
  /** What the API says that its own clearing removed. */
  cleared: z.object({ results: Count, tokens: Count }).optional(),
  /** Paid for and shown, but neither run nor echoed: it was cut off or refused. */
  discarded: z.boolean().optional(),
});

const Result = event('result', { call: z.string(), parts: z.array(Part), isError: z.boolean() });

const Notice = event('notice', { level: z.enum(['info', 'warning', 'error']), text: z.string() });

export const Outcome = z.enum([
  'finished',
  'stopped',
  'limit',
  'context_full',
  'refused',
  'failed',
  'interrupted',
]);
export type Outcome = z.infer<typeof Outcome>;

export const Verdict = z.object({ result: z.enum(['pass', 'fail', 'error']), reason: z.string() });
export type Verdict = z.infer<typeof Verdict>;

const Regions = z.array(Size.extend({ x: Count, y: Count }));

/** How a replay's screenshot departs from the recorded one. The regions are in the recorded one's pixels. */
export const Difference = z.object({
  recorded: ImageRef,
  replayed: ImageRef,
  regions: Regions,
});
export type Difference = z.infer<typeof Difference>;

/** `version` tells this content from any other that has had the name. No export has it. */
const ProfileLoaded = event('profile_loaded', { name: z.string(), version: z.string() });
/** A file or a folder in the home folder. It lies in the session's `supplies` folder under `id`, as a tar archive. */
const Copied = event('copied', { id: z.uuid(), name: z.string() });
const SetUp = event('set_up', { command: z.string() });
/** Each is an address, or a path that starts with "~/". */
const PagesOpened = event('pages_opened', { pages: z.array(z.string()) });

const UNSTAMPED = { at: true } as const;
const StartChore = z.discriminatedUnion('type', [
  ProfileLoaded.omit(UNSTAMPED),
  Copied.omit(UNSTAMPED),
  SetUp.omit(UNSTAMPED),
  PagesOpened.omit(UNSTAMPED),
]);
export type StartChore = z.infer<typeof StartChore>;

export const SessionEvent = z.discriminatedUnion('type', [
  Header,
  Setup,
  /**
   * With a `reason`, it is the app's doing: a step down after a rejection, or the way back.
   * With `off`, the proxy passes another agent's requests unchanged again.
   */
  event('budget', { budget: LoggedBudget, reason: z.string().optional(), off: z.boolean().optional() }),
  /** What is left out stays as it was. */
  event('rules', { rules: Rules.partial() }),
  /** Replaces the header's options. Once a session has had a desktop, only its ports and hosts change. */
  event('sandbox', { sandbox: SandboxOptions, savedImage: z.boolean() }),
  event('renamed', { title: z.string() }),
  /** A desktop with no task gets one. Later requests hold only the blocks from here on. */
  event('task_given', { task: z.string() }),
  Message,
  Request,
  Reply,
  /** The latest request got no reply. */
  event('request_failed', { reason: z.string(), turn: Overtaken }),
  /** Another agent has left its history behind: later requests hold only the blocks from here on. */
  event('fresh_prompt', {}),
  /** Logged before a call is run, so that one cut short by a crash is never run again. */
  event('action', { call: z.string() }),
  Result,
  /** Follows a replay's result whose screenshot was held against the recording. */
  event('compared', {
    call: z.string(),
    difference: Difference.optional(),
    /** Where it differs only in pixels that move by themselves. Absent in logs that do not say what was excused. */
    excused: Regions.optional(),
  }),
  event('image_lost', { id: ImageId, reason: z.string() }),
  Notice,
  event('run_started', {}),
  event('run_ended', { outcome: Outcome, reason: z.string().optional() }),
  event('image_checked', { report: ImageReport }),
  event('desktop_opened', { container: z.string() }),
  event('desktop_closed', {}),
  /** The desktop asked for a host that it may not reach. With `privateAddress`, allowing the name does not help. */
  event('host_blocked', { host: z.string(), privateAddress: z.string().optional() }),
  /** The person at the window has the mouse and keyboard, and then gives them up. */
  event('taken_over', { keepsInput: z.boolean().optional() }),
  event('handed_back', {}),
  /** What each new desktop of the session is to get. Each chore is logged again, by itself, once it is done. */
  event('start_planned', { chores: z.array(StartChore) }),
  ProfileLoaded,
  Copied,
  SetUp,
  PagesOpened,
  /** A person gave the desktop something, which lies in the session's `supplies` folder under `id`. */
  event('supplied', {
    /** An `input` has a JSON line for each key or pointer move of a take-over, up to the next event. */
    kind: z.enum(['file', 'input', 'clipboard']),
    id: z.uuid(),
    name: z.string().optional(),
    /** The file is a tar archive of the folder `name`. */
    isFolder: z.boolean().optional(),
  }),
  /** Ends what a fork has inherited. From here until `went_live`, its desktop is not yet the recording's. */
  event('forked', {}),
  event('rebuilt', {
    actions: Count,
    /** Absent where there was no screenshot to compare with. Some actions may have followed the last one. */
    compared: z.object({ excused: Regions, actionsAfter: Count }).optional(),
    difference: Difference.optional(),
    /** The first few things that went otherwise than in the recording. */
    problems: z.array(z.string()),
  }),
  event('went_live', {}),
  event('paused', {}),
  event('resumed', {}),
  /** The call waits for the person at the window, until its `action` or its `result`. */
  event('approval_asked', { call: z.string() }),
  event('agent_spawned', { agent: SessionId }),
  event('verdict', { verdict: Verdict, usage: Usage.optional() }),
  /** A task's check, after the run's end, and then its result with the end of what it printed. */
  event('check_started', {}),
  event('checked', { command: z.string(), verdict: Verdict, output: z.string() }),
  /** The user has asked to go on from a summary, and then the summary that later requests start from. */
  event('summary_requested', {}),
  event('summarised', { text: z.string(), usage: Usage.optional() }),
  /** An answer that was paid for, but is no summary. */
  event('summary_failed', { usage: Usage }),
]);
export type SessionEvent = z.infer<typeof SessionEvent>;

export type EventOf<Type extends SessionEvent['type']> = Extract<SessionEvent, { type: Type }>;
export type Setup = EventOf<'setup'>;

type Unstamped<Event> = Event extends unknown ? Omit<Event, 'at'> : never;

/** An event before the log gives it its time. */
export type Draft<Type extends SessionEvent['type'] = SessionEvent['type']> = Unstamped<EventOf<Type>>;
