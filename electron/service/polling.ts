const POLL_MS = 100;
/** With more pollers than this, each waits longer, so that hundreds cost no more than these. */
const AT_FULL_SPEED = 20;

let pollers = 0;

/** Calls `poll` regularly. Returns what ends that, which is to be called once. */
export function startPolling(poll: () => void): () => void {
  let timer: NodeJS.Timeout;
  function schedule(): void {
    timer = setTimeout(
      () => {
        schedule();
        poll();
      },
      POLL_MS * Math.ceil(pollers / AT_FULL_SPEED),
    );
  }
  pollers++;
  schedule();
  return () => {
    pollers--;
    clearTimeout(timer);
  };
}
