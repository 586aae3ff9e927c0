import type { Conversation } from './conversation';
import type { TurnPlan } from './plan';
import { sumOver } from './selection';

export interface Warning {
  /** A few words, for a row. */
  label: string;
  detail: string;
}

function blindness({ history }: Conversation, { budget, sent, turn }: TurnPlan): Warning | undefined {
  const { screenshots } = history.imageTotals;
  if (budget.keep === 0) {
    return { label: 'No screenshot', detail: 'N is 0, so the model cannot see the screen. It is told so.' };
  }
  if (!screenshots[turn.extent.images] || sumOver(sent, screenshots) > 0) return undefined;
  return {
    label: 'No full screenshot',
    detail: 'No picture of the whole screen is sent, so the model has nothing to aim its clicks by.',
  };
}

function damage({ reconstructed }: TurnPlan): Warning | undefined {
  if (!reconstructed) return undefined;
  return {
    label: 'Not as sent',
    detail:
      'The log is damaged or was edited before this turn, so this is the turn planned again from what is left.',
  };
}

export function warningsFor(conversation: Conversation, plan: TurnPlan): Warning[] {
  return [damage(plan), blindness(conversation, plan)].filter((warning) => warning !== undefined);
}
