/** Leaves most of a 60 Hz frame for drawing. */
const SLICE_MS = 5;

/** Collects the items a few milliseconds a frame. Returns the way to give up. */
export function collectInSlices<Item>(items: Iterator<Item>, onDone: (all: Item[]) => void): () => void {
  const collected: Item[] = [];
  let frame = requestAnimationFrame(work);

  function work(): void {
    const deadline = performance.now() + SLICE_MS;
    for (let next = items.next(); !next.done; next = items.next()) {
      collected.push(next.value);
      if (performance.now() < deadline) continue;
      frame = requestAnimationFrame(work);
      return;
    }
    onDone(collected);
  }

  return () => cancelAnimationFrame(frame);
}
