import { nextToGo } from '../budget/images';
import { countOf, formatSelection, includes, selectionOf, sumOver } from '../budget/selection';
import type { Forecast } from '../forecast/forecast';
import { CACHE_TOLERANCE, isReportedMiss, missOf } from '../forecast/misses';
import { formatBytes, formatCount, plural } from '../format';
import { imageBudgetOf } from '../log/options';
import { imagesLeftBehind } from '../log/transcript';
import { totalInput } from '../models/cost';
import { hostOf, LIMITS, limitPast } from '../models/limits';
import type { Model } from '../models/models';
import { abandonedBlocks, abandonedImages } from '../plan/abandoned';
import { oversizedImages } from '../plan/oversized';
import { pinsLeftOut } from '../plan/pins';
import { statedBudget, styleOf } from '../plan/style';
import { unseenInput } from '../plan/unseen';
import { loadOf } from '../plan/weights';
import { pastedBase64 } from './pasted-base64';

export interface Warning {
  /** A few words, for a row. */
  label: string;
  detail: string;
}

type Check = (row: Forecast, model: Model) => Warning | undefined;

const NEAR_A_LIMIT = 0.8;

const damage: Check = ({ basis }) => {
  if (basis !== 'reconstructed') return undefined;
  return {
    label: 'Not as sent',
    detail:
      'The log is damaged or was edited before this turn, so this is the turn planned again from what is left.',
  };
};

const partial: Check = ({ style }) => {
  if (style.evidence !== 'partial') return undefined;
  return {
    label: 'Partial',
    detail:
      'This body continues a server-side thread and holds only the new messages. The server has the rest.',
  };
};

const unseen: Check = (row) => {
  const cause = unseenInput(row);
  if (!cause || row.style.evidence === 'partial') return undefined;
  // What a log never holds is said once, and not on every row.
  if (row.turn.envelope.setup.unlogged && row.turn.number > 1) return undefined;
  return {
    label: 'Input not shown',
    detail: `The body does not show the input that comes with ${cause}, so the token estimate may be far off.`,
  };
};

const pasted: Check = ({ conversation: { history, turns }, turn }) => {
  const length =
    turn.request && !styleOf(turn.request).isOurs ? pastedBase64(history, turn, turns[turn.number - 2]) : 0;
  if (length === 0) return undefined;
  return {
    label: 'Base64 in text',
    detail: `This turn adds ${plural(length, 'character')} of base64 as text, where no image budget can reach it.`,
  };
};

const blindness: Check = (row) => {
  const { conversation, sent, turn } = row;
  const { screenshots } = conversation.history.imageTotals;
  if (statedBudget(row).keep === 0) {
    return { label: 'No screenshot', detail: 'N is 0, so the model cannot see the screen. It is told so.' };
  }
  const hasNone = screenshots[turn.extent.images] === screenshots[imagesLeftBehind(turn)];
  if (hasNone || sumOver(sent, screenshots) > 0) return undefined;
  return {
    label: 'No full screenshot',
    detail: 'No picture of the whole screen is sent, so the model has nothing to aim its clicks by.',
  };
};

function whyLeftOut(row: Forecast, image: number): string {
  const { conversation, turn, sent, model, limitedBy, budget } = row;
  const { history } = conversation;
  if (includes(sent, image)) return 'the API’s clearing knows nothing of pins';
  if (image <= turn.start.images) return 'no request reaches back past a summary';
  if (history.lostAt(turn).includes(image)) return 'its file is lost, or the API rejected it';
  if (oversizedImages(history, turn, model).includes(image))
    return `${hostOf(model).name} takes none so large`;
  if (abandonedImages(history, abandonedBlocks(turn)).includes(image))
    return 'the agent took its message back';
  if (budget.keep === 0) return 'N is 0';
  const room = limitedBy ? 'the API’s limit leaves no room' : `there is no room at N = ${budget.keep}`;
  return `${room}. The newest image gets its place first, and then the oldest pins`;
}

const pins: Check = (row) => {
  const images = pinsLeftOut(row);
  if (images.length === 0) return undefined;
  const byReason = new Map<string, number[]>();
  for (const image of images) {
    const why = whyLeftOut(row, image);
    byReason.set(why, [...(byReason.get(why) ?? []), image]);
  }
  const name = (numbers: number[]): string =>
    `${numbers.length > 1 ? 'Pins' : 'Pin'} ${formatSelection(selectionOf(numbers))} left out`;
  return {
    label: name(images),
    detail: [...byReason].map(([why, numbers]) => `${name(numbers)}: ${why}.`).join(' '),
  };
};

const oversized: Check = ({ conversation: { history }, turn, sent, budget }, model) => {
  // One that N would have elided by now is no news.
  const first = nextToGo(sent, imageBudgetOf(budget)) ?? Infinity;
  const numbers = oversizedImages(history, turn, model).filter(
    (number) => number >= first || history.image(number)?.turn === turn.number,
  );
  if (numbers.length === 0) return undefined;
  const { name, maxImageBytes } = hostOf(model);
  return {
    label: `Image too large for ${name}`,
    detail: `${name} takes ${formatBytes(maxImageBytes)} of base64 an image, so it cannot be sent image ${formatSelection(selectionOf(numbers))}. JPEG or a smaller screen would fit.`,
  };
};

const limit: Check = (row, model) => {
  const where = model.provider === 'anthropic' ? '' : ` on ${hostOf(model).name}`;
  if (row.limitedBy) {
    const remedy =
      row.budget.batch > 1 ? 'They go a batch at a time.' : 'Eliding in batches would spare the cache.';
    const detail = `${LIMITS[row.limitedBy].describe(model)} So this one sends ${formatCount(countOf(row.sent))}, fewer than N allows. ${remedy}`;
    return { label: `Cut by ${row.limitedBy}${where}`, detail };
  }
  const load = {
    ...loadOf(row, model),
    bytes: row.bytes,
    tokens: unseenInput(row) ? 0 : row.inputTokens + row.turn.envelope.setup.maxTokens,
  };
  const near = limitPast(NEAR_A_LIMIT, load, model);
  if (!near) return undefined;
  const percent = Math.round(100 * LIMITS[near].share(load, model));
  return {
    label: `${percent}% of ${near}${where}`,
    detail: `${LIMITS[near].describe(model)} This one uses about ${percent}% of that.`,
  };
};

/** How the reported usage of a request that was really sent differs from the prediction. */
export function mispredictions(row: Forecast): string[] {
  const { basis, turn, usage, reasoning } = row;
  const { reply } = turn;
  if (basis !== 'recorded' || !reply || totalInput(reply.usage) === 0 || unseenInput(row)) return [];
  // Nothing is predicted of such a server's cache.
  if (row.model.plainTools) return [];
  const { cacheRead } = reply.usage;
  const found: string[] = [];
  // Another session may have left the tools and system prompt in the cache for the first turn that is sent.
  const isFirst = turn.number === 1 || row.conversation.turns[turn.number - 2]?.request?.byHand;
  if (!isFirst && Math.abs(cacheRead - usage.cacheRead) > CACHE_TOLERANCE * totalInput(reply.usage)) {
    found.push(
      `The API read ${formatCount(cacheRead)} tokens from its cache, not the predicted ${formatCount(usage.cacheRead)}.`,
    );
  }
  if (reply.droppedThinking !== undefined && reply.droppedThinking !== reasoning.dropped) {
    found.push(
      `The API dropped ${plural(reply.droppedThinking, 'thinking block')}, not the predicted ${reasoning.dropped}.`,
    );
  }
  return found;
}

const surprise: Check = (row) => {
  const found = mispredictions(row);
  const miss = missOf(row);
  if (miss && isReportedMiss(miss)) return { label: miss.label, detail: [miss.detail, ...found].join(' ') };
  return found.length > 0 ? { label: 'Not as predicted', detail: found.join(' ') } : undefined;
};

const uncounted: Check = ({ basis, turn: { reply } }, { plainTools }) => {
  if (!plainTools || basis !== 'recorded' || !reply || totalInput(reply.usage) > 0) return undefined;
  return {
    label: 'No usage',
    detail: 'The server reported no usage. The input is an estimate, and the output is not counted.',
  };
};

export function warningsFor(row: Forecast): Warning[] {
  return [damage, pins, partial, unseen, pasted, blindness, oversized, limit, surprise, uncounted].flatMap(
    (check) => check(row, row.model) ?? [],
  );
}
