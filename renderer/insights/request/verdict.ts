import { shownUsage } from '#shared/findings/row-figures';
import type { Forecast } from '#shared/forecast/forecast';
import { type Miss, missOf } from '#shared/forecast/misses';
import { plural } from '#shared/format';
import { isInferred } from '../../context/evidence';
import type { BodyChange, Section } from './outline';

/** What the line above a body says of it. */
export interface BodyVerdict {
  sentence: string;
  tone: 'good' | 'warning' | 'neutral';
  miss: Miss | undefined;
}

function describe(row: Forecast, comparison: BodyChange, sections: Section[], isMissed: boolean): string {
  const before = `turn ${row.turn.number - 1}`;
  switch (comparison.kind) {
    case 'first':
      return 'The first request: nothing to compare it with.';
    case 'same':
      return `The same prompt as ${before}.`;
    case 'grew':
      return `${isMissed ? 'Grew' : 'Only grew'} since ${before}, by ${plural(sections.length - comparison.at, 'block')}`;
    case 'edited':
      return `Differs from ${before} at ${sections[comparison.at]?.path}`;
  }
}

/** The turn of the two compared whose request the log lacks, if there is one. */
function missingTurn({ basis, conversation, turn }: Forecast): number | undefined {
  const before = conversation.turns[turn.number - 2];
  return before && basis !== 'planned' ? [before, turn].find(isInferred)?.number : undefined;
}

/** A body that nothing edits can still miss the cache, so green also takes a read and no miss. */
export function verdictOn(row: Forecast, comparison: BodyChange, sections: Section[]): BodyVerdict {
  const miss = missOf(row);
  const sentence = describe(row, comparison, sections, miss !== undefined);
  const missing = missingTurn(row);
  if (missing) {
    const inferred = `Inferred, as the log lacks request ${missing}. ${sentence}`;
    return { sentence: inferred, tone: 'neutral', miss };
  }
  if (miss || comparison.kind === 'edited') return { sentence, tone: 'warning', miss };
  const isKnown = comparison.kind !== 'first' && row.style.evidence !== 'inferred';
  return { sentence, tone: isKnown && shownUsage(row).usage.cacheRead > 0 ? 'good' : 'neutral', miss };
}
