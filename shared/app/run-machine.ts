import type { SessionListing } from './contract';

/** Where a session's run stands. A take-over holds a run in any phase, and leaves the phase as it is. */
export type Phase = 'resting' | 'running' | 'paused' | 'stepDue' | 'stepping';

export type Trigger =
  | 'start'
  | 'end'
  | 'pause'
  | 'resume'
  | 'stepBetweenTurns'
  | 'stepWithinTurn'
  | 'turnBegins'
  | 'turnEnds'
  /** The run waits for its children, and every one of them waits for a person. */
  | 'stall';

const IN_ANY_RUN = {
  start: 'running',
  end: 'resting',
  pause: 'paused',
  resume: 'running',
  stepBetweenTurns: 'stepDue',
  stepWithinTurn: 'stepping',
} as const;

const TRANSITIONS: Record<Phase, Partial<Record<Trigger, Phase>>> = {
  resting: { start: 'running' },
  running: IN_ANY_RUN,
  paused: IN_ANY_RUN,
  stepDue: { ...IN_ANY_RUN, turnBegins: 'stepping' },
  stepping: { ...IN_ANY_RUN, turnEnds: 'paused', stall: 'paused' },
};

export function phaseAfter(phase: Phase, trigger: Trigger): Phase {
  return TRANSITIONS[phase][trigger] ?? phase;
}

/** What a person can tell a session to do. */
export type Order =
  'pause' | 'resume' | 'step' | 'stop' | 'summarise' | 'judge' | 'take_over' | 'hand_back' | 'close';

export type Standing = Pick<
  SessionListing,
  'state' | 'paused' | 'takenOver' | 'hasDesktop' | 'replay' | 'origin' | 'awaitsTask'
>;

/** Until its task, a desktop stays the person's. A run only opens it, or makes one call by hand. */
function mayWithoutTask({ state, takenOver, hasDesktop }: Standing, order: Order | 'call'): boolean {
  const isRunning = state === 'running';
  switch (order) {
    case 'call':
      return hasDesktop && !isRunning;
    case 'resume':
      return !hasDesktop && !isRunning;
    case 'take_over':
      return hasDesktop && !takenOver;
    case 'stop':
      return isRunning;
    case 'close':
      return state !== 'closed';
    default:
      return false;
  }
}

/** Whether a session takes an order, or a tool call by hand, now. The service and the window's controls both go by this. */
export function may(standing: Standing, order: Order | 'call'): boolean {
  const { state, paused, takenOver, hasDesktop, replay, origin } = standing;
  if (origin) return false;
  if (standing.awaitsTask) return mayWithoutTask(standing, order);
  const isRunning = state === 'running';
  // A replay runs once, and no model takes it up.
  const canAskModel = !replay && !takenOver;
  switch (order) {
    case 'pause':
      return isRunning && !paused && !takenOver;
    case 'step':
      return isRunning && paused && !takenOver;
    case 'resume':
      return isRunning ? paused && !takenOver : canAskModel;
    case 'stop':
      return isRunning;
    case 'summarise':
      return canAskModel;
    case 'judge':
      return canAskModel && !isRunning;
    case 'take_over':
      return hasDesktop && !takenOver && !(replay && isRunning);
    case 'hand_back':
      return takenOver;
    case 'call':
      return false;
    case 'close':
      return state !== 'closed';
  }
}
