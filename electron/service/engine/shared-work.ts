import { addAbortListener } from 'node:events';
import type { Activity } from '#shared/app/contract';

/** Whoever has asked for some work: what stops their wait, and where they hear of it. */
export interface Asker {
  signal?: AbortSignal;
  onActivity(activity: Activity | null): void;
}

interface Job<Result> {
  /** Each asker, and whether they have been told that they wait for another's work. */
  askers: Map<Asker, boolean>;
  stop: AbortController;
  result: Promise<Result>;
}

/** Does work once for all who ask while it goes on. They share its result or its failure; neither is remembered. */
export class SharedWork<Result> {
  readonly #jobs = new Map<string, Job<Result>>();

  /** `what` follows "Waiting for". */
  constructor(private readonly what: string) {}

  /** An abort ends this asker's wait. The work stops only when nobody is left. */
  async run(
    key: string,
    work: (all: Asker) => Promise<Result>,
    { signal, onActivity }: Asker,
  ): Promise<Result> {
    signal?.throwIfAborted();
    const asker = { onActivity };
    const job = this.#jobs.get(key) ?? this.#start(key, work);
    job.askers.set(asker, false);
    let listening: Disposable | undefined;
    const left = new Promise<never>((_, reject) => {
      listening = signal && addAbortListener(signal, () => reject(signal.reason));
    });
    try {
      return await Promise.race([job.result, left]);
    } finally {
      listening?.[Symbol.dispose]();
      job.askers.delete(asker);
      if (job.askers.size === 0) {
        this.#jobs.delete(key);
        job.stop.abort(signal?.reason);
        // The last to leave sees the work clear up after itself.
        await job.result.catch(() => {});
      }
    }
  }

  #start(key: string, work: (all: Asker) => Promise<Result>): Job<Result> {
    const askers = new Map<Asker, boolean>();
    const stop = new AbortController();
    // Only the first hears the details, or a sweep would print them once for each run.
    const onActivity = (activity: Activity | null): void => {
      const [first, ...others] = askers.keys();
      first?.onActivity(activity);
      for (const other of others.filter((each) => !askers.get(each))) {
        askers.set(other, true);
        other.onActivity({ kind: 'waiting', what: this.what });
      }
    };
    // A moment later, so that the first asker is there to hear it begin.
    const result = Promise.resolve().then(() => work({ signal: stop.signal, onActivity }));
    const job = { askers, stop, result };
    this.#jobs.set(key, job);
    return job;
  }
}
