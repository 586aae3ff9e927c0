import { dirname, join } from 'node:path';
import type { BodyLine } from '#shared/bodies/pieces';
import { InputError, messageOf } from '#shared/errors';
import type { ImageRef } from '#shared/log/content';
import type { SessionEvent } from '#shared/log/events';
import { isLeftOutImage, Omission } from '#shared/log/left-out';
import { readBodies } from '../store/content/bodies';
import { ImageStore } from '../store/content/images';
import type { Home } from '../store/home';
import { LogReader } from '../store/log-reader';
import { distinct, refsIn } from './rewrite';
import { bodiesWithoutHost, withoutHost } from './without-host';
import { withoutScreenshots } from './without-screenshots';
import { withoutText } from './without-text';

export interface Picture extends ImageRef {
  store: ImageStore;
}

/** One session as it is to leave. Whatever is left out is already gone. */
export interface ExportedSession {
  id: string;
  events: SessionEvent[];
  /** Another agent's requests as it sent them. */
  bodies: BodyLine[];
  pictures: Picture[];
}

export interface Contents {
  /** The session, its child agents, and then any run to compare it with. */
  sessions: ExportedSession[];
  /** That run's id. */
  compared?: string;
  problems: string[];
}

/** Tells how the writing of an export goes. */
export interface Observer {
  /** With a `problem`, the picture was skipped. It throws to stop the export. */
  onPicture(picture: Picture, problem?: string): void;
  onProblem(problem: string): void;
}

function omit(events: SessionEvent[], wished: Omission[], aliases: Map<string, string>): SessionEvent[] {
  if (wished.length === 0) return events;
  // Text goes last, so that its filler is final.
  const seen = wished.includes('screenshots') ? withoutScreenshots(events, aliases) : events;
  return (wished.includes('text') ? withoutText(seen) : seen).map((event) => {
    if (event.type !== 'session') return event;
    const all = [...wished, ...(event.leftOut ?? [])];
    return { ...event, leftOut: Omission.options.filter((each) => all.includes(each)) };
  });
}

/** Reads a session and its child agents, which lie beside it. The run in `compareWith` comes without its own. */
export async function gather(
  folder: string,
  home: Home,
  leaveOut: Omission[],
  compareWith?: string,
): Promise<Contents> {
  const contents: Contents = { sessions: [], problems: [] };
  const aliases = new Map<string, string>();

  /** Undefined for a session that is there already. */
  async function add(from: string, parent?: string): Promise<ExportedSession | undefined> {
    const reader = new LogReader(from);
    const log = await reader.read();
    const { header } = reader;
    const { id } = header;
    // A log can come from anywhere, and must not take along a session that is not its own.
    if (parent && header.parent?.session !== parent) throw new Error('It belongs to another session.');
    if (contents.sessions.some((session) => session.id === id)) return undefined;

    // In this order, or a line of base64 that looks like a path would cut a pasted picture in two.
    const events = withoutHost(id, omit(log.events, leaveOut, aliases), home);
    // A body may hold text or pixels in any field, so none goes where either is left out.
    const bodies = leaveOut.length > 0 ? [] : bodiesWithoutHost(await readBodies(from), home);
    const store = new ImageStore(from);
    const refs = distinct(refsIn([events, bodies])).filter((ref) => !isLeftOutImage(ref.id));
    const session = { id, events, bodies, pictures: refs.map((ref) => ({ ...ref, store })) };
    contents.sessions.push(session);
    contents.problems.push(...log.problems);
    return session;
  }

  async function addFamily(from: string, parent?: string): Promise<void> {
    const { id, events = [] } = (await add(from, parent)) ?? {};
    for (const event of events) {
      if (event.type !== 'agent_spawned') continue;
      await addFamily(join(dirname(from), event.agent), id).catch((error: unknown) => {
        contents.problems.push(`The child agent ${event.agent} is not in the export. ${messageOf(error)}`);
      });
    }
  }

  await addFamily(folder);
  if (!compareWith) return contents;
  const other = await add(compareWith);
  if (!other)
    throw new InputError(
      'The run to compare with is the session itself, or one of its child agents. Choose another, such as a fork.',
    );
  return { ...contents, compared: other.id };
}
