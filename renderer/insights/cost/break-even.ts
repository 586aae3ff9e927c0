import { NEGLIGIBLE } from '#shared/forecast/cost-curve';
import { type Forecast, forecast } from '#shared/forecast/forecast';
import type { Preview } from '#shared/forecast/preview';
import { Conversation } from '#shared/log/conversation';
import type { Budget, Keep } from '#shared/log/options';
import { withKeep } from '#shared/plan/least';
import { planSession } from '#shared/plan/plan';

/** How a budget fares against a larger N as the session goes on. */
export type BreakEven =
  | { kind: 'never-behind' }
  | { kind: 'reached' | 'extrapolated'; turn: number }
  | { kind: 'out-of-sight'; horizon: number };

/** An extrapolation runs to at least this turn, and to at least twice the session's length. */
const HORIZON = 1000;

/** The session with its turns played `laps` times over, at their own pace. */
export function prolong({ events, turns }: Conversation, laps: number): Conversation {
  const lap = events.slice(events.findIndex(({ type }) => type === 'request'));
  const span = (turns.at(-1)?.request?.at ?? 0) - (turns[0]?.request?.at ?? 0);
  const period = Math.round((span * turns.length) / Math.max(1, turns.length - 1));
  const longer = new Conversation(events);
  for (let done = 1; done < laps; done++) {
    for (const event of lap) longer.apply({ ...event, at: event.at + done * period });
  }
  return longer;
}

/** For each turn, whether `ours` has cost more than `theirs` so far. */
function behindByTurn(ours: Forecast[], theirs: Forecast[]): boolean[] {
  let excess = 0;
  return ours.map(({ cost }, index) => {
    excess += (cost ?? 0) - (theirs[index]?.cost ?? 0);
    return excess > NEGLIGIBLE;
  });
}

/** The turn by which `budget` has made up for its cache breaks, compared with sending `rival` images. */
export function breakEven(preview: Preview, budget: Budget, rival: Keep): BreakEven {
  const { conversation, model, conditions } = preview;
  const race = (laps: number): boolean[] => {
    const course = laps > 1 ? prolong(conversation, laps) : conversation;
    const calibration = conditions.calibration.prolonged(laps);
    const run = (keep: Keep): Forecast[] =>
      forecast(planSession(course, model, withKeep(budget, keep)), { ...conditions, calibration });
    return behindByTurn(run(budget.keep), run(rival));
  };

  const { length } = conversation.turns;
  const lastBehind = race(1).lastIndexOf(true) + 1;
  if (lastBehind === 0) return { kind: 'never-behind' };
  if (lastBehind < length) return { kind: 'reached', turn: lastBehind + 1 };

  const future = race(Math.max(2, Math.ceil(HORIZON / length)));
  const turn = future.indexOf(false, length) + 1;
  return turn > 0 ? { kind: 'extrapolated', turn } : { kind: 'out-of-sight', horizon: future.length };
}
