import { create } from 'zustand';
import type { Keep } from '#shared/log/options';
import type { TurnPlan } from '#shared/plan/plan';
import type { Edits } from '#shared/variant/edits';
import { sendsBlanks } from '#shared/variant/price';
import { ASK_LIMITS } from '#shared/variant/repeats';
import { KEEPS, wholeNumbers } from '../../ui/forms/number-kinds';

export const REPEATS = wholeNumbers(1, ASK_LIMITS.repeat);

/** What is changed in a turn beside N. */
export interface Changes {
  /** Absent for the turn's own. */
  pins?: number[];
  edits: Edits;
}

/** What the next press of Ask sends. */
interface Question {
  chosen: Keep[];
  /** One more N, as it stands in its field. It counts without Enter. */
  typed: string;
  /** Whether another agent's own request is among the choices. */
  asSent: boolean;
  repeat: string;
  /** By session. They outlast an answer, so that the next question can build on them. */
  changes: Record<string, Changes | undefined>;
}

const NO_CHOICE = { chosen: [], typed: '', asSent: false };
const NO_CHANGES: Changes = { edits: {} };

export const useQuestion = create<Question>(() => ({ ...NO_CHOICE, repeat: '1', changes: {} }));

export function toggleKeep(keep: Keep): void {
  useQuestion.setState(({ chosen }) => ({
    chosen: chosen.includes(keep) ? chosen.filter((each) => each !== keep) : [...chosen, keep],
  }));
}

export function clearChoice(): void {
  useQuestion.setState(NO_CHOICE);
}

/** Every value that the choices show, or undefined while what is typed is not one. */
export function keepsToAsk({ chosen, typed }: Question): Keep[] | undefined {
  if (typed === '') return chosen;
  const keep = KEEPS.read(typed);
  return keep === undefined ? undefined : [...new Set([...chosen, keep])];
}

export function useChanges(session: string): Changes {
  return useQuestion(({ changes }) => changes[session] ?? NO_CHANGES);
}

export function setChanges(session: string, own: Changes | undefined): void {
  useQuestion.setState(({ changes }) => ({ changes: { ...changes, [session]: own } }));
}

/** A few words for each edit. */
export function nameEdits({ model, system, wholeSystem, message, lastMessage }: Edits): string[] {
  return [
    model,
    system && `prompt + “${system}”`,
    wholeSystem !== undefined && 'prompt replaced',
    message && `message + “${message}”`,
    lastMessage && `last message “${lastMessage}”`,
  ].flatMap((words) => words || []);
}

/** No N may pick the images that another agent did, so its own request is a choice too. */
export function canAskAsSent(record: TurnPlan): boolean {
  return record.style.evidence === 'seen' && !sendsBlanks(record);
}

/** An edit is most often meant for the turn as it was, so that is chosen unless something else is. */
export function chooseRecorded(record: TurnPlan): void {
  const { chosen, typed, asSent } = useQuestion.getState();
  if (chosen.length > 0 || typed || asSent) return;
  useQuestion.setState(
    record.style.isOurs ? { chosen: [record.budget.keep] } : { asSent: canAskAsSent(record) },
  );
}
