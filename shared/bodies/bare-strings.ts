import type { Conversation } from '../log/conversation';
import type { Candidate } from '../plan/weights';

const retypings = new WeakMap<Conversation, { turns: number; byBlock: Map<number, number[]> }>();

/** Whether the agent's body in this turn has the block as a bare string, which must become a list to take a mark. */
export function isBareString(
  { conversation, turn }: Pick<Candidate, 'conversation' | 'turn'>,
  block: number,
): boolean {
  const known = retypings.get(conversation) ?? { turns: 0, byBlock: new Map<number, number[]>() };
  retypings.set(conversation, known);
  for (const { number, request } of conversation.turns.slice(known.turns)) {
    for (const each of request?.foreign?.stored?.retyped ?? [])
      known.byBlock.set(each, [...(known.byBlock.get(each) ?? []), number]);
    known.turns = number;
  }
  return (known.byBlock.get(block) ?? []).filter((since) => since <= turn.number).length % 2 === 1;
}
