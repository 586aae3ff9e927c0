import { useEffect, useMemo, useState } from 'react';
import { CACHE_LIFETIME_MS } from '#shared/forecast/cache';
import type { Forecast } from '#shared/forecast/forecast';
import { Preview } from '#shared/forecast/preview';
import type { Conversation } from '#shared/log/conversation';
import type { Budget } from '#shared/log/options';
import { type Model, modelOf } from '#shared/models/models';
import { useApp } from '../state/app';
import { useLog } from '../state/log';
import { usePreview } from '../state/preview';
import { useAtRest, useHasPassed } from '../ui/hooks';

/** A session up to this long is planned within the frame in which the slider moves. */
export const SHORT_SESSION = 300;

/** All that the panel shows, planned once for each change of the log or the slider. */
export interface Plans {
  conversation: Conversation;
  model: Model;
  preview: Preview;
  /** The budget being tried. Absent when the rows show what was sent. */
  whatIf: Budget | undefined;
  /** One for each row. On a live session the last is the next request. */
  shown: Forecast[];
  /** The same turns as they were, or would now be, sent. */
  asSent: Forecast[];
}

/** Where the controls stand, unless the rows show what was sent. `Plans.whatIf` may trail it by a few frames. */
export function useTriedBudget(): Budget | undefined {
  const applied = useLog((log) => log.conversation.budget);
  return usePreview(({ mode, draft }) => (mode === 'what-if' ? (draft ?? applied) : undefined));
}

/** Whether the rows have shown the slider's budget for a moment. Until then they need the processor most. */
export function useIsAtRest({ whatIf }: Plans): boolean {
  const tried = useTriedBudget();
  return useAtRest<Budget | undefined | null>(whatIf, null) === whatIf && whatIf === tried;
}

/** The session as it was sent. */
export function useRecord(live: boolean): Plans {
  const conversation = useLog((log) => log.conversation);
  const version = useLog((log) => log.version);
  const setup = useLog((log) => log.setup);
  const overrides = useApp((app) => app.settings.models);
  const hasNext = live && setup !== undefined;

  const lastRequestAt = conversation.turns.at(-1)?.request?.at;
  const isCacheCold = useHasPassed(hasNext && lastRequestAt ? lastRequestAt + CACHE_LIFETIME_MS : Infinity);

  // The conversation grows in place, and `version` says when.
  return useMemo((): Plans => {
    const nextAt = hasNext ? Date.now() : undefined;
    const preview = new Preview(conversation, modelOf(setup ?? { model: '' }, overrides), {
      nextAt,
      overrides,
    });
    const { model, asSent } = preview;
    return { conversation, model, preview, whatIf: undefined, shown: asSent, asSent };
  }, [conversation, version, setup, overrides, hasNext, isCacheCold]);
}

export function usePlans(live: boolean): Plans {
  const record = useRecord(live);
  const tried = useTriedBudget();
  const isShort = record.asSent.length <= SHORT_SESSION;
  const atOnce = useMemo(
    () => (tried && isShort ? { ...record, whatIf: tried, shown: record.preview.whatIf(tried) } : undefined),
    [record, tried, isShort],
  );
  const gradual = useGradualPlans(record, isShort ? undefined : tried);
  return atOnce ?? gradual ?? record;
}

/**
 * Plans a long session across frames. It finishes one budget before it takes up the latest, so the rows
 * keep following a slider that never rests, and always show one whole budget.
 */
function useGradualPlans(record: Plans, wanted: Budget | undefined): Plans | undefined {
  const [planned, setPlanned] = useState<Plans>();
  const [budget, setBudget] = useState(wanted);
  const isBusy = wanted && budget && planned?.whatIf !== budget;
  if (budget !== wanted && !isBusy) setBudget(wanted);
  if (planned && !wanted) setPlanned(undefined);

  useEffect(() => {
    if (!budget) return undefined;
    return collectInSlices(record.preview.rowsUnder(budget), (shown) =>
      setPlanned({ ...record, whatIf: budget, shown }),
    );
  }, [record, budget]);
  return planned;
}

/** Short enough that a frame which falls due during a slice is still drawn in time. */
const SLICE_MS = 2;
/** Between looks at the clock, which is not free. */
const ITEMS_PER_LOOK = 32;

export function collectInSlices<Item>(items: Iterator<Item>, onDone: (all: Item[]) => void): () => void {
  const collected: Item[] = [];
  return inSlices(
    items,
    (item) => collected.push(item),
    () => onDone(collected),
  );
}

/**
 * Goes through the items in all the time that frames and input leave. Each slice is a message's task, since
 * timers are throttled. Returns the way to give up.
 */
export function inSlices<Item>(
  items: Iterator<Item>,
  onItem: (item: Item) => void,
  onDone: () => void,
): () => void {
  let count = 0;
  const { port1, port2 } = new MessageChannel();

  function work(): void {
    const deadline = performance.now() + SLICE_MS;
    for (let next = items.next(); !next.done; next = items.next()) {
      onItem(next.value);
      if (++count % ITEMS_PER_LOOK !== 0 || performance.now() < deadline) continue;
      port2.postMessage(null);
      return;
    }
    onDone();
  }

  port1.onmessage = work;
  port2.postMessage(null);
  return () => {
    port1.onmessage = null;
    port1.close();
  };
}
