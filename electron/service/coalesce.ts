/** Runs `work` once at a time. Calls that come meanwhile share one further run, and wait for it. */
export function coalesce<Result>(work: () => Promise<Result>): () => Promise<Result> {
  let running: Promise<unknown> = Promise.resolve();
  let queued: Promise<Result> | undefined;
  return () => {
    queued ??= running.then(() => {
      queued = undefined;
      return work();
    });
    running = queued.catch(() => {});
    return queued;
  };
}
