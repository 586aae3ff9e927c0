import { type Stats, statSync } from 'node:fs';
import { sep } from 'node:path';
import pLimit from 'p-limit';
import { InputError, messageOf } from '#shared/errors';
import { type SessionEvent, SessionId } from '#shared/log/events';
import { advanceOverview, type SessionOverview, startOverview, withoutOwner } from '#shared/log/overview';
import { newestFirst } from '#shared/log/samples';
import { type ModelOverrides, modelOf } from '#shared/models/models';
import { namesIn } from '../../store/files';
import type { Home } from '../../store/home';
import { lockHolder } from '../../store/lock';
import { LogReader, logPath } from '../../store/log-reader';
import { type CachedOverview, loadOverviews, saveOverviews } from '../../store/overview-cache';

const PARALLEL_READS = 8;
/** On some disks, two changes this close together leave the same time. */
const CLOCK_GRAIN_MS = 2000;
/** How many closed sessions each listing checks in rotation, for a writer that did not announce itself. */
const SPOT_CHECKS = 50;

export interface Shelf {
  /** Newest first, and the samples last. */
  sessions: SessionOverview[];
  /** Why any others cannot be listed. */
  problems: string[];
}

/** Synchronous, since handing thousands of these to the thread pool takes several times as long. */
function statOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

/** Differs after any write or replacement. */
function stampOf(stats: Stats | undefined): string | undefined {
  return stats && `${stats.size} ${Math.round(stats.ctimeMs)}`;
}

/** The total that `plan` gives, where reported usage does not cover every request. Only then is anything simulated. */
async function estimateOf(
  { cost, turns }: SessionOverview,
  events: SessionEvent[],
  models: ModelOverrides,
): Promise<number | undefined> {
  const outcomes = events.filter(({ type }) => type === 'reply' || type === 'request_failed');
  if (turns === 0 || (cost !== null && outcomes.length >= turns)) return undefined;
  const { Conversation } = await import('#shared/log/conversation');
  const { Preview } = await import('#shared/forecast/preview');
  const conversation = new Conversation(events);
  const model = modelOf(conversation.next.envelope.setup, models);
  const preview = new Preview(conversation, model, { overrides: models });
  return preview.isReported ? undefined : (preview.total() ?? undefined);
}

/** What is known of one session's folder. */
class Row {
  overview?: SessionOverview;
  problem?: string;
  /** The log's stamp, once it has been read to its end with no process holding it. */
  closedAt?: string;
  /** Kept while a process holds the session, so that each line is read once. */
  private following?: { reader: LogReader; overview?: SessionOverview; stamp: string };
  private readonly log: string;

  constructor(
    readonly id: string,
    readonly folder: string,
    readonly isStored: boolean,
  ) {
    this.log = logPath(folder);
  }

  isStale(): boolean {
    const stamp = stampOf(statOf(this.log));
    return stamp ? stamp !== this.closedAt : Boolean(this.overview ?? this.problem);
  }

  /** Whether a proxy holds it, and has written nothing since it was read. */
  isQuietRecording(): boolean {
    const { following } = this;
    return following?.overview?.origin?.via === 'proxy' && following.stamp === stampOf(statOf(this.log));
  }

  /** Tells whether the row may now read differently. */
  async refresh(models: ModelOverrides): Promise<boolean> {
    const { problem } = this;
    const stamp = stampOf(statOf(this.log));
    this.overview = this.problem = this.closedAt = undefined;
    try {
      if (stamp) await this.read(stamp, models);
      else this.following = undefined;
    } catch (error) {
      this.following = undefined;
      this.problem = messageOf(error);
    }
    return problem === undefined || problem !== this.problem;
  }

  private async read(stamp: string, models: ModelOverrides): Promise<void> {
    const { id, folder } = this;
    if (!SessionId.safeParse(id).success) {
      throw new InputError(`${folder} is not listed. Rename it with only a-z, 0-9 and "-".`);
    }
    // Asked first: an owner writes its last event before it lets go.
    const wasHeld = await lockHolder(folder);
    if (await this.following?.reader.isReplaced()) this.following = undefined;
    const { reader, overview: before } = this.following ?? { reader: new LogReader(folder) };
    const { events } = await reader.read();
    const overview = events.reduce(
      (soFar, event) => advanceOverview(soFar, event, models),
      before ?? { ...startOverview(reader.header), id },
    );
    const isHeld = wasHeld || (await lockHolder(folder));
    const whole = async (): Promise<SessionEvent[]> =>
      before ? (await new LogReader(folder).read()).events : events;
    const estimate =
      overview.origin && !isHeld ? await estimateOf(overview, await whole(), models) : undefined;
    this.following = isHeld ? { reader, overview, stamp } : undefined;
    this.overview = isHeld ? overview : { ...withoutOwner(overview), estimatedCost: estimate };
    this.closedAt = isHeld ? undefined : stamp;
  }
}

/**
 * The list of sessions at one set of prices, kept up to date for a cost that follows the number of
 * open ones. A closed session changes only after a `Journal` has touched the sessions' folder, as
 * adding or removing one does too. While that folder's time stands, the closed ones need no look.
 */
export class Listing {
  private rows: Row[] = [];
  private shelf?: Shelf;
  /** Of the sessions' folder and the sessions outside it, when every row was last checked. */
  private checkedAt?: string;
  private round = 0;
  /** The stamps that the cache on disk holds. */
  private cached = '';
  private readonly inTurn = pLimit(1);

  constructor(
    private readonly home: Home,
    readonly models: ModelOverrides,
  ) {}

  /** The very same object for as long as nothing can have changed. `elsewhere` maps ids to folders. */
  read(elsewhere: ReadonlyMap<string, string>): Promise<Shelf> {
    return this.inTurn(async () => {
      if (this.round++ === 0) await this.restore();
      const stale = this.withFewQuiet((await this.dueRows(elsewhere)).filter((row) => row.isStale()));
      const changes = await pLimit(PARALLEL_READS).map(stale, (row) => row.refresh(this.models));
      if (this.shelf && !changes.includes(true)) return this.shelf;
      await this.save();
      this.shelf = shelfOf(this.rows);
      return this.shelf;
    });
  }

  /** A proxy may hold a thousand sessions. Whether it has let go of a quiet one is asked in rotation. */
  private withFewQuiet(rows: Row[]): Row[] {
    const quiet = rows.filter((row) => row.isQuietRecording());
    const rounds = Math.ceil(quiet.length / SPOT_CHECKS);
    const skipped = new Set(quiet.filter((_, index) => (index + this.round) % rounds !== 0));
    return rows.filter((row) => !skipped.has(row));
  }

  private async dueRows(elsewhere: ReadonlyMap<string, string>): Promise<Row[]> {
    const stats = statOf(this.home.sessions);
    const state = JSON.stringify([stats?.mtimeMs, ...elsewhere]);
    if (state === this.checkedAt) {
      const rounds = Math.ceil(this.rows.length / SPOT_CHECKS);
      return this.rows.filter(
        (row, index) => !row.closedAt || !row.isStored || (index + this.round) % rounds === 0,
      );
    }
    const isSettled = Date.now() - (stats?.mtimeMs ?? 0) > CLOCK_GRAIN_MS;
    const known = new Map(this.rows.map((row) => [row.id, row]));
    const rows = [...new Set([...(await namesIn(this.home.sessions)), ...elsewhere.keys()])].map((id) => {
      const stored = this.storedFolder(id);
      const folder = elsewhere.get(id) ?? stored;
      const row = known.get(id);
      return row?.folder === folder ? row : new Row(id, folder, folder === stored);
    });
    if (rows.length !== this.rows.length || rows.some((row, index) => row !== this.rows[index])) {
      this.rows = rows;
      this.shelf = undefined;
    }
    this.checkedAt = isSettled ? state : undefined;
    return rows;
  }

  private storedFolder(id: string): string {
    return this.home.sessions + sep + id;
  }

  private async restore(): Promise<void> {
    const overviews = await loadOverviews(this.home, this.models);
    this.rows = overviews.map(([id, closedAt, overview]) =>
      Object.assign(new Row(id, this.storedFolder(id), true), { closedAt, overview }),
    );
    this.cached = stampsOf(overviews);
  }

  private async save(): Promise<void> {
    const overviews: CachedOverview[] = [];
    for (const { id, isStored, closedAt, overview } of this.rows) {
      if (isStored && closedAt && overview) overviews.push([id, closedAt, overview]);
    }
    const stamps = stampsOf(overviews);
    if (stamps !== this.cached) await saveOverviews(this.home, this.models, overviews);
    this.cached = stamps;
  }
}

function stampsOf(overviews: CachedOverview[]): string {
  return overviews.map(([id, stamp]) => `${id} ${stamp}`).join();
}

function shelfOf(rows: Row[]): Shelf {
  return {
    sessions: rows.flatMap(({ overview }) => overview ?? []).sort(newestFirst),
    problems: rows.flatMap(({ problem }) => problem ?? []),
  };
}
