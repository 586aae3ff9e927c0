import { z } from 'zod';
import type { ShownComparison } from '../compare/shown';
import type { ImageReport } from '../desktop/image-check';
import { Start } from '../desktop/start';
import type { Profile, SavedFolder } from '../desktop/things';
import { ClipboardText, FileName, type SandboxFile, SandboxPath } from '../desktop/transfer';
import { KNOWN_PER_CALL, type Reading } from '../find/reading';
import { ImageId, ImageRef } from '../log/content';
import { type Draft, Reply, type SessionEvent, SessionId } from '../log/events';
import { Omission } from '../log/left-out';
import { Budget, ProxyBudget } from '../log/options';
import type { SessionOverview } from '../log/overview';
import { Rules } from '../log/rules';
import type { KeyStatus } from '../models/providers';
import { ReachChoice } from '../network/reach';
import { type ExampleFile, Pace, type SweepEstimate, SweepId, SweepOrder } from '../sweeps/order';
import type { SweepList } from '../sweeps/sweep';
import { Edits } from '../variant/edits';
import { UploadedImage } from './attachments';
import { HandCall } from './by-hand';
import { ExportKind, type ExportProgress, type ExportReport } from './export';
import type { MenuCommand } from './menu';
import { Settings } from './settings';

export const MAX_MESSAGE_LENGTH = 200_000;

export const MessageText = z
  .string()
  .max(MAX_MESSAGE_LENGTH, `The message is over ${MAX_MESSAGE_LENGTH} characters. Shorten it.`)
  .regex(/\S/, 'The message is empty. Say what Claude should do.');

/** The most that a window uploads for one import. */
export const UPLOAD_LIMITS = { bytes: 4_000_000_000, files: 50_000 } as const;

/** A file's place among those that are uploaded together. It cannot lead out of their folder on any system. */
export const UploadPath = z
  .string()
  .max(1000)
  .refine(
    (path) => path.split('/').every((name) => /^(?![. ]*$)[^\\\p{Cc}]+$/u.test(name)),
    'A name is only dots, or has a backslash or a control character in it. Rename the file.',
  );

const nothing = z.object({});
const aboutSession = z.object({ session: SessionId });
const aboutImport = z.object({ ticket: z.string() });
const aboutUpload = UploadedImage.pick({ upload: true, name: true });
const aboutFile = aboutSession.extend({ path: SandboxPath });
const aboutTurn = aboutSession.extend({ turn: z.int().positive() });
/** Without a budget, the request as it was sent. The turn after the last is the next request. */
const aboutRequest = aboutTurn.extend({ budget: Budget.optional() });

/** What a window may ask for. The service checks every call against these. */
export const PARAMS = {
  /** Also starts the `sessions` pushes. */
  open: nothing,
  checkReadiness: nothing,
  checkImage: Settings.pick({ image: true, requires: true, packages: true }).partial({ packages: true }),
  saveSettings: Settings.partial(),
  /** Null forgets the key. */
  setKey: z.object({ key: z.string().trim().min(1).max(1000).nullable() }),
  /** Starts the `events` and `activity` pushes for this session, and ends them for any other. */
  watch: aboutSession,
  start: z.object({
    /** Null opens a desktop with no task. The first message is then its task. */
    task: MessageText.nullable(),
    settings: Settings.partial(),
    /** A page never names a path on the host. */
    from: Start.omit({ attach: true, copy: true }).optional(),
    attach: z.array(UploadedImage).optional(),
    /** Whether to copy in what has been uploaded since `beginCopies`. */
    withCopies: z.boolean().optional(),
  }),
  beginCopies: nothing,
  /** Without `base64`, the path is a folder's. */
  appendCopy: z.object({ path: UploadPath, base64: z.string().optional() }),
  /** Gives a ticket to download a desktop's folder with, as a zip. */
  offerFolder: aboutFile,
  saveProfile: aboutSession.extend({ name: z.string(), replace: z.boolean() }),
  listProfiles: nothing,
  deleteProfile: z.object({ name: z.string() }),
  /** Reaches a running session at its next turn, and continues any other. Images need no words beside them. */
  send: aboutSession
    .extend({ text: z.string(), attach: z.array(UploadedImage).optional() })
    .superRefine(({ text, attach }, context) => {
      const problem =
        text === '' && attach?.length ? undefined : MessageText.safeParse(text).error?.issues[0];
      if (problem) context.addIssue({ code: 'custom', path: ['text'], message: problem.message });
    }),
  /** An image crosses in pieces, under an id that the window picks. Finishing checks it. */
  appendAttachment: aboutUpload.extend({ base64: z.string() }),
  finishAttachment: aboutUpload,
  removeAttachment: UploadedImage.pick({ upload: true }),
  /** Starts a call on a desktop with no task. Its result comes as an event. */
  callByHand: aboutSession.extend(HandCall.shape),
  /** Continues without a new message, as after Stop, a limit or a failure. `network` corrects one that never started. */
  resume: aboutSession.extend({ network: z.boolean().optional() }),
  /** What is left out stays as it is, so that two windows do not undo each other's options. */
  applyBudget: aboutSession.extend({ budget: Budget.partial() }),
  /** Has the proxy stop applying a budget to a session that it is recording. */
  passUnchanged: aboutSession,
  measureFormat: aboutSession.extend({
    image: ImageRef,
    format: Budget.shape.format,
    quality: Budget.shape.quality,
  }),
  readLibrary: z.object({ name: z.enum(['budget.mjs', 'budget.d.mts']) }),
  /** A body holds pixels, so it does not come back in a message: this gives a ticket to fetch it with. */
  offerBody: aboutRequest,
  /** A ticket for the pieces of another agent's stored body, which hold no pixels. */
  offerPieces: aboutTurn,
  countTokens: aboutRequest,
  stopCounting: nothing,
  /** Sends a turn once more. Nothing is executed, and nothing is logged. */
  askAgain: aboutRequest.extend({ edits: Edits.optional() }),
  stopAsking: aboutTurn,
  /** A pause holds before the next request or action, and `resume` ends it. A step allows one turn. */
  pause: aboutSession,
  step: aboutSession,
  approve: aboutSession.extend({ call: z.string(), allowed: z.boolean() }),
  /** Adds a host that was blocked to those that the session may reach. It takes no private address. */
  allowHost: aboutSession.extend({ host: z.string() }),
  applyRules: aboutSession.extend({ rules: Rules.partial() }),
  /** Continues from a summary, for when the context window is full. */
  summarise: aboutSession,
  /** Asks the judge again, with no turn and no desktop. */
  judge: aboutSession,
  rename: aboutSession.extend({
    title: z.string().trim().min(1, 'The name is empty.').max(200, 'The name is over 200 characters.'),
  }),
  /** Deletes a session for good, with its child agents. */
  delete: aboutSession,
  measureSession: aboutSession,
  /** Why any logs in the data folder are not among the sessions. */
  listUnreadable: nothing,
  listSweeps: nothing,
  /** The task files that come with the app. */
  listExamples: nothing,
  estimateSweep: SweepOrder,
  startSweep: SweepOrder,
  /** A cap of null lifts the one that it had. */
  resumeSweep: Pace.extend({ sweep: SweepId, cap: Pace.shape.cap.nullable() }),
  stopSweep: z.object({ sweep: SweepId }),
  /** Compares a session with the most alike of the others. */
  compare: aboutSession.extend({ others: z.tuple([SessionId], SessionId) }),
  /** Repeats a session's actions in a new desktop, as a session of its own. */
  replay: aboutSession.extend(ReachChoice.shape),
  /** Goes on from just before a turn's request, as a new session. With an `answer` of Ask again, from just after it. */
  fork: aboutRequest.extend({
    edits: Edits.optional(),
    rules: Rules.partial().optional(),
    ...ReachChoice.shape,
    answer: Reply.pick({
      content: true,
      stopReason: true,
      usage: true,
      droppedThinking: true,
      cleared: true,
    }).optional(),
  }),
  stop: aboutSession,
  /** Stops the session and removes its desktop. */
  close: aboutSession,
  /** Holds the run and gives the person the desktop. Handing back leaves the run as it stood. */
  takeOver: aboutSession,
  handBack: aboutSession,
  /** Files cross in pieces. Finishing an upload names the file and tells the model where it is. */
  startUpload: aboutSession,
  appendFile: aboutFile.extend({ base64: z.string() }),
  finishUpload: aboutFile.extend({ name: FileName }),
  /** Puts the folder that `appendCopy` has uploaded in Downloads. */
  finishFolderUpload: aboutSession,
  readClipboard: aboutSession,
  writeClipboard: aboutSession.extend({ text: ClipboardText }),
  listFiles: aboutSession,
  measureFile: aboutFile,
  readFile: aboutFile.extend({ piece: z.int().nonnegative() }),
  /** A page never names a path on the host: it uploads a log in pieces, or is handed a ticket by the menu. */
  startImport: nothing,
  appendImport: aboutImport.extend({ path: UploadPath, base64: z.string() }),
  finishImport: aboutImport.extend({ oneSession: z.boolean().optional() }),
  cancelImport: aboutImport,
  /** By default, the upstream is ANTHROPIC_BASE_URL or the API, and the port any free one. */
  startProxy: z.object({
    upstream: z.string().trim().optional(),
    port: z.int().min(0).max(65_535).optional(),
    budget: ProxyBudget.optional(),
    oneSession: z.boolean().optional(),
  }),
  stopProxy: nothing,
  /** Writes an export, and gives a ticket to download it with. A window makes one at a time. */
  offerExport: aboutSession.extend({
    kind: ExportKind,
    leaveOut: z.array(Omission),
    compareWith: SessionId.optional(),
  }),
  followExport: nothing,
  cancelExport: nothing,
  /** What has been read in these pictures before. It reads none. */
  knownImageText: aboutSession.extend({ images: z.array(ImageId).max(KNOWN_PER_CALL) }),
  readImageText: aboutSession.extend({ image: ImageRef }),
  stopReading: nothing,
  /** The sessions whose transcript has all of these words, which are in lower case. */
  searchTranscripts: z.object({ words: z.array(z.string().min(1)).min(1) }),
} as const;

export type Method = keyof typeof PARAMS;
export type Params<M extends Method> = z.infer<(typeof PARAMS)[M]>;

export interface Readiness {
  docker:
    | { ready: true; address: string; source: string; product: string; version: string; imageBuilt: boolean }
    | { ready: false; problem: string };
  key: KeyStatus;
}

export interface SessionListing extends SessionOverview {
  /** Whether this process can show the live desktop. */
  hasDesktop: boolean;
  /** Samples, replays, other agents' sessions and exports that left something out cannot be continued. */
  readOnly: boolean;
}

export interface Answer extends Omit<Draft<'reply'>, 'type' | 'discarded'> {
  /** The API's own words for a refusal. */
  explanation?: string;
}

export interface ImportReport {
  sessions: string[];
  /** What was skipped, or may be missing. */
  problems: string[];
}

/** The proxy that records another agent's traffic. */
export interface ProxyStatus {
  url: string;
  upstream: string;
  /** What a new conversation gets: the one chosen last. Absent while requests pass unchanged. */
  budget?: ProxyBudget;
  sessions: string[];
  /** The latest failures to record, or to apply the budget. */
  problems: string[];
}

/** Says how a rebuilt body differs from the one that was asked for. */
interface Warned {
  warnings: string[];
}

export interface Results {
  open: {
    settings: Settings;
    sessions: SessionListing[];
    focus?: string;
    proxy: ProxyStatus | null;
    defaultUpstream: string;
  };
  checkReadiness: Readiness;
  checkImage: ImageReport;
  saveSettings: Settings;
  setKey: Readiness['key'];
  watch: undefined;
  start: { session: string };
  beginCopies: undefined;
  appendCopy: undefined;
  offerFolder: SavedFolder & { name: string; ticket: string };
  saveProfile: Profile;
  listProfiles: Profile[];
  deleteProfile: undefined;
  send: undefined;
  callByHand: undefined;
  appendAttachment: undefined;
  /** The picture to show until it is sent. */
  finishAttachment: ImageRef;
  removeAttachment: undefined;
  resume: undefined;
  applyBudget: undefined;
  passUnchanged: undefined;
  /** The image's size in that format, in bytes. */
  measureFormat: number;
  /** The text of a file of `afterimage/budget`. */
  readLibrary: string;
  offerBody: Warned & { ticket: string };
  /** Null where the turn has no stored body. */
  offerPieces: { ticket: string } | null;
  /** Null when it was stopped. */
  countTokens: (Warned & { tokens: number }) | null;
  stopCounting: undefined;
  /** Null when it was stopped. */
  askAgain: (Warned & { answer: Answer }) | null;
  stopAsking: undefined;
  pause: undefined;
  step: undefined;
  approve: undefined;
  allowHost: undefined;
  applyRules: undefined;
  summarise: undefined;
  judge: undefined;
  rename: undefined;
  delete: undefined;
  /** Its size on disk, in bytes. */
  measureSession: number;
  listUnreadable: string[];
  listSweeps: SweepList;
  listExamples: ExampleFile[];
  estimateSweep: SweepEstimate;
  startSweep: { sweep: string };
  resumeSweep: undefined;
  stopSweep: undefined;
  compare: ShownComparison;
  replay: { session: string };
  fork: { session: string };
  stop: undefined;
  close: undefined;
  takeOver: undefined;
  handBack: undefined;
  /** The path to append to. */
  startUpload: string;
  appendFile: undefined;
  finishUpload: undefined;
  finishFolderUpload: undefined;
  readClipboard: string;
  writeClipboard: undefined;
  listFiles: SandboxFile[];
  /** In bytes. */
  measureFile: number;
  /** In base64. */
  readFile: string;
  startImport: { ticket: string };
  appendImport: undefined;
  /** Null when it was cancelled. */
  finishImport: ImportReport | null;
  cancelImport: undefined;
  startProxy: undefined;
  stopProxy: undefined;
  /** Null when it was cancelled. */
  offerExport: (ExportReport & { name: string; ticket: string }) | null;
  followExport: ExportProgress;
  cancelExport: undefined;
  knownImageText: (Reading | null)[];
  /** Null when it was stopped. */
  readImageText: Reading | null;
  stopReading: undefined;
  /** Null when a later search has taken its place. */
  searchTranscripts: string[] | null;
}

/** What a session is doing between events. It is not logged. */
export type Activity =
  | { kind: 'building'; step: number; steps: number; line: string }
  | { kind: 'checking' }
  | { kind: 'starting' }
  | { kind: 'rebuilding'; done: number; total: number }
  | { kind: 'judging' }
  | { kind: 'summarising' }
  | { kind: 'replying'; thinking: string; text: string }
  /** Something has made no progress for a few seconds. `what` follows "Waiting for". */
  | { kind: 'waiting'; what: string }
  | { kind: 'retrying'; reason: string; until: number };

export type Push =
  | { type: 'sessions'; sessions: SessionListing[] }
  /** `from` is the first event's place in the log; 0 starts afresh. `more` follows at once. `problems` names skipped lines. */
  | {
      type: 'events';
      session: string;
      from: number;
      more: boolean;
      events: SessionEvent[];
      problems: string[];
    }
  | { type: 'activity'; session: string; activity: Activity | null }
  | { type: 'importing'; ticket: string; bytes: number; total: number }
  | { type: 'proxy'; proxy: ProxyStatus | null }
  | { type: 'menu'; command: MenuCommand };

export type Handlers = { [M in Method]: (params: Params<M>) => Promise<Results[M]> };

/** One window's link to the service. */
export interface Connection {
  handlers: Handlers;
  dispose(): void;
}

export type ImageVariant = 'full' | 'thumbnail';
