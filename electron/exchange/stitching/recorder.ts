import type { Origin } from '#shared/events';
import type { Find, ForeignRequest, Response } from '../foreign';

/** Sorts another agent's traffic into sessions. Each call must have finished before the next. */
export declare class Recorder {
  /** The ids of the sessions so far, oldest first. */
  readonly sessions: string[];
  constructor(sessionsFolder: string, origin: Origin, onSession?: (id: string) => void);
  /** Logs a request in the session that it continues, and returns how to log its response. */
  request(request: ForeignRequest): Promise<(response: Response) => void>;
  take(find: Find): Promise<void>;
  close(): Promise<void>;
}
