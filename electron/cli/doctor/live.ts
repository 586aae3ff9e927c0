import { createInterface } from 'node:readline/promises';
import { mispredictions } from '#shared/findings/warnings';
import type { Forecast } from '#shared/forecast/forecast';
import { formatCount, formatDollars } from '#shared/format';
import { reportedInput } from '#shared/models/cost';
import { chosenModel } from '#shared/models/models';
import { LIVE_TURNS, liveCheckCeiling, runLiveCheck } from '../../agent/live-check';
import { Keys } from '../../service/keys';
import { loadSettings } from '../../store/settings';
import { note } from '../output';
import { noteActivity } from '../progress';
import type { Diagnosis, Subject } from './diagnosis';

/** Without a terminal there is nobody to ask, and the flag is the consent. */
async function userAgrees(): Promise<boolean> {
  if (!process.stdin.isTTY) return true;
  const prompt = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await prompt.question('Go on? [y/N] ').finally(() => prompt.close());
  return /^y/i.test(answer.trim());
}

function compare({
  turn,
  usage,
  reasoning,
}: Forecast): { turn: number } & Record<
  'predicted' | 'reported',
  Record<'cacheRead' | 'droppedThinking', number>
> {
  return {
    turn: turn.number,
    predicted: { cacheRead: usage.cacheRead, droppedThinking: reasoning.dropped },
    reported: {
      cacheRead: turn.reply?.usage.cacheRead ?? 0,
      droppedThinking: turn.reply?.droppedThinking ?? 0,
    },
  };
}

function verdictOn(rows: Forecast[], bindsThinking: boolean): Diagnosis {
  const surprises = rows.flatMap((row) =>
    mispredictions(row).map((each) => `Turn ${row.turn.number}: ${each}`),
  );
  if (surprises.length > 0) {
    return {
      status: 'failed',
      message: [...surprises, 'Trust reported usage over the what-if costs.'].join('\n'),
    };
  }
  if (bindsThinking && !rows.some(({ reasoning }) => reasoning.dropped > 0)) {
    return {
      status: 'warning',
      message: 'Cache reads are as predicted. The model did no thinking that could be dropped.',
    };
  }
  return { status: 'ok', message: 'Cache reads and dropped thinking are as predicted.' };
}

/** Nothing is predicted of such a server's cache, so this says only whether a session could run on it. */
function verdictOnPlain(rows: Forecast[]): Diagnosis {
  const callsTools = rows.some(({ turn }) => turn.steps.length > 0);
  const hasUsage = rows.every(({ turn }) => reportedInput(turn) > 0);
  const lines = [
    'The server took every request, with plain tools and images. Its cache is not checked.',
    callsTools ? 'The model called a tool.' : 'The model never called a tool, so it may not work a desktop.',
    hasUsage ? 'Usage was reported.' : 'Usage was left out, so costs are not known and no spend limit holds.',
  ];
  return { status: callsTools && hasUsage ? 'ok' : 'warning', message: lines.join('\n') };
}

export async function checkLive({ home, chosen }: Subject): Promise<Diagnosis> {
  const settings = await loadSettings(home, chosen);
  const model = chosenModel(settings, settings.models);
  const claude = (await Keys.load(home)).claude(model);
  const ceiling = liveCheckCeiling(model);
  const price = ceiling === null ? 'whose price is not known' : `for at most about ${formatDollars(ceiling)}`;
  note(`The live check sends ${LIVE_TURNS} small requests to ${model.id}, ${price}.`);
  if (!(await userAgrees())) return { status: 'skipped', message: 'Nothing was sent.' };

  const rows = await runLiveCheck(claude, settings, model, noteActivity);
  if (model.plainTools) return { ...verdictOnPlain(rows), details: { model: model.id } };
  const turns = rows.map(compare);
  const lines = turns.map(
    ({ turn, predicted, reported }) =>
      `Turn ${turn}: read ${formatCount(reported.cacheRead)} (predicted ${formatCount(predicted.cacheRead)}), ` +
      `dropped ${reported.droppedThinking} (predicted ${predicted.droppedThinking})`,
  );
  const { status, message } = verdictOn(rows, model.bindsThinking);
  return { status, message: [message, ...lines].join('\n'), details: { model: model.id, turns } };
}
