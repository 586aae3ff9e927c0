import type { Preview } from '../forecast/preview';
import { reportedInput } from '../models/cost';

/** A figure that cannot be known, and what is shown in its place. */
export interface Unknown {
  name: 'price' | 'usage' | 'image tokens' | 'cache' | 'context limit';
  sentence: string;
}

/** For a session whose model has plain tools, and so is on a server whose rules we do not know. */
export function unknownsOf({ model, conversation }: Pick<Preview, 'model' | 'conversation'>): Unknown[] {
  if (!model.plainTools) return [];
  const unknowns: (Unknown | false)[] = [
    !model.price && {
      name: 'price',
      sentence: `The price of ${model.id} is not known, so there are no costs, and no spend limit holds.`,
    },
    conversation.turns.some((turn) => turn.reply && reportedInput(turn) === 0) && {
      name: 'usage',
      sentence:
        'The server left out usage. Those turns’ input is an estimate, and their output is not counted.',
    },
    model.maker !== 'anthropic' && {
      name: 'image tokens',
      sentence: 'How this model counts images and text is not known. The estimates follow Claude’s rules.',
    },
    {
      name: 'cache',
      sentence: 'Whether the server caches is not known. What-if costs assume that it does not.',
    },
    model.contextTokens === Infinity && {
      name: 'context limit',
      sentence: 'Its context limit is not known. Give it as "contextTokens" under "models" in the settings.',
    },
  ];
  return unknowns.filter((unknown) => unknown !== false);
}
