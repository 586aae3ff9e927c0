import { useEffect, useMemo, useRef, useState } from 'react';
import { type CostPoint, type Curve, costAt, type RangeCurve, rivalOf } from '#shared/forecast/cost-curve';
import type { SessionEvent } from '#shared/log/events';
import { type Budget, DEFAULT_BUDGET } from '#shared/log/options';
import { isRange, leastOf } from '#shared/plan/least';
import { type Plans, useIsAtRest } from '../../context/usePlans';
import { useApp } from '../../state/app';
import { useAtRest } from '../../ui/hooks';
import type { Advice } from './advice';
import type { Hump } from './hump';
import type { Answer, Question } from './worker';

interface Answers {
  /** For exactly N images. */
  curve?: Curve;
  hump?: Hump;
  /** May be for an earlier M, until the worker catches up. */
  range?: RangeCurve;
  /** May be for an earlier budget, until the worker catches up. */
  advice?: Advice;
  failed?: boolean;
}

interface Costs extends Answers {
  /** Where the slider is. */
  current?: CostPoint;
}

/** The M of the second curve, while the budget is exact and its pins allow. */
const USUAL_LEAST = 3;

/** Only these change what the session has cost. */
const BILLED: ReadonlySet<SessionEvent['type']> = new Set([
  'request',
  'reply',
  'request_failed',
  'verdict',
  'summarised',
  'summary_failed',
]);

function useWorker(): [Answers, ((question: Question) => void) | undefined] {
  const [answers, setAnswers] = useState<Answers>({});
  const [ask, setAsk] = useState<(question: Question) => void>();
  useEffect(() => {
    const worker = new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' });
    worker.onmessage = ({ data: { type: _, ...answer } }: MessageEvent<Answer>): void =>
      setAnswers((known) => ({ ...known, ...answer }));
    worker.onerror = (): void => setAnswers({ failed: true });
    setAsk(() => (question: Question) => worker.postMessage(question));
    return () => worker.terminate();
  }, []);
  return [answers, ask];
}

/** Keeps a worker supplied with the log and the budget. Moving N leaves the curve as it is. */
export function useCosts(plans: Plans, budget: Budget): Costs {
  const { conversation, model, preview, whatIf, shown } = plans;
  const [answers, ask] = useWorker();
  const { advice } = answers;
  const { keep, batch, diff, serverClearing, pins } = budget;
  const options = useMemo(
    (): Budget => ({ ...DEFAULT_BUDGET, diff, serverClearing, pins }),
    [diff, serverClearing, String(pins ?? '')],
  );
  const least = isRange(budget) ? leastOf(budget) : undefined;
  const range = serverClearing ? undefined : answers.range;
  /** The curve that the slider is on. */
  const curve = least === undefined ? answers.curve : range?.least === least ? range.curve : undefined;

  // Plans bring a fresh copy of the model with every event.
  const overrides = useApp((app) => app.settings.models);
  const traits = JSON.stringify([model, overrides]);
  const billed = conversation.events.findLastIndex(({ type }) => BILLED.has(type)) + 1;
  const log = useMemo(
    () => ({ events: conversation.events, billed, model, overrides }),
    [conversation, billed, traits],
  );

  const supplied = useRef<{ ask: unknown; log: typeof log }>(undefined);
  useEffect(() => {
    const last = supplied.current;
    const from = last && last.ask === ask && last.log.events === log.events ? last.log.billed : 0;
    ask?.({
      type: 'log',
      from,
      events: log.events.slice(from, log.billed),
      model: log.model,
      overrides: log.overrides,
    });
    supplied.current = { ask, log };
  }, [ask, log]);

  useEffect(() => ask?.({ type: 'curve', budget: options }), [ask, log, options]);
  const usualLeast = Math.max(USUAL_LEAST, (pins?.length ?? 0) + (diff ? 2 : 1));
  // The first curve has the worker to itself until there is something to draw.
  const drawn = useAtRest(answers.curve && !serverClearing ? (least ?? usualLeast) : undefined);
  useEffect(() => {
    if (drawn) ask?.({ type: 'range', budget: options, least: drawn });
  }, [ask, log, options, drawn]);

  // A long session keeps the worker busy for minutes, and a moving slider needs the processor more.
  const paused = !useIsAtRest(plans);
  useEffect(() => ask?.({ type: 'pause', paused }), [ask, paused]);

  const advised = advice?.budget.keep === keep && advice.budget.batch === batch ? advice.cost : undefined;
  const cost = (whatIf ? preview.fromTurnOne(shown) : curve && costAt(curve, keep)) ?? advised;
  const current = cost === undefined ? undefined : { keep, cost };
  const rival = curve && current ? rivalOf(curve, current) : 'all';
  const question = useAtRest(
    useMemo(
      (): Question => ({ type: 'advice', budget: { ...options, keep, batch }, rival }),
      [options, keep, batch, rival],
    ),
  );
  useEffect(() => ask?.(question), [ask, log, question]);

  return { ...answers, range, current };
}
