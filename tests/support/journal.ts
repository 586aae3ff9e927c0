import { onTestFinished, vi } from 'vitest';
import { DEFAULT_SETTINGS } from '#shared/app/settings';
import { text } from '#shared/log/content';
import { Budget } from '#shared/log/options';
import { findModel } from '#shared/models/models';
import { Allowance } from '../../electron/agent/allowance';
import { storePicture } from '../../electron/agent/pictures';
import { createSetup } from '../../electron/agent/setup';
import { takeTurn } from '../../electron/agent/turn';
import { anthropicClient, Claude } from '../../electron/claude/claude';
import { findHome } from '../../electron/store/home';
import { Journal } from '../../electron/store/journal';
import { startFakeApi } from './fake-api';
import { tempFolder } from './temp';

/** The fake API, with this process's environment pointed at it until the test ends. */
export async function useFakeApi(options) {
  const api = await startFakeApi(options);
  vi.stubEnv('ANTHROPIC_BASE_URL', api.url);
  vi.stubEnv('ANTHROPIC_API_KEY', api.key);
  onTestFinished(async () => {
    vi.unstubAllEnvs();
    await api.close();
  });
  return api;
}

/** A grey picture that differs from that of any other `seed`. */
export function frameOf(seed, { width, height } = { width: 320, height: 200 }) {
  const pixels = Buffer.alloc(width * height * 4, Buffer.from([200, 200, 200, 255]));
  pixels.writeUIntBE(seed, 0, 3);
  return { width, height, pixels };
}

export async function createJournal(chosen = {}, home = findHome(tempFolder())) {
  const settings = { ...DEFAULT_SETTINGS, ...chosen };
  return Journal.create(
    home.sessions,
    { task: 'Look around', sandbox: { size: settings.size, network: false } },
    [
      createSetup(settings),
      { type: 'budget', budget: Budget.parse(settings) },
      { type: 'message', from: 'user', parts: [text('Look around')] },
    ],
  );
}

/**
 * A session with no desktop, for tests about requests: the real log, planner and SDK, with the
 * test answering each call itself.
 */
export async function converse(apiOptions, chosen = {}) {
  const api = await useFakeApi(apiOptions);
  // Named outright, since a second conversation points the environment at a server of its own.
  const connect = (options) => anthropicClient({ ...options, baseURL: api.url }, { apiKey: api.key });
  const home = findHome(tempFolder());
  const journal = await createJournal(chosen, home);
  const { conversation } = journal;
  const model = findModel(conversation.next.envelope.setup.model);
  const activities = [];
  const stopper = new AbortController();
  const run = {
    journal,
    model,
    claude: new Claude(connect),
    allowance: new Allowance(() => conversation.run.rules),
    signal: stopper.signal,
    onActivity: (each) => activities.push(each),
  };
  let pictures = 0;

  const ask = async () => journal.append({ type: 'reply', ...(await takeTurn(run)) });
  /** Answers every open call with a new picture, and returns their ids. */
  const answer = async (size?) => {
    const ids = [];
    for (const { call } of conversation.openSteps) {
      const kind = (call.input.action ?? call.name) === 'zoom' ? 'zoom' : 'screenshot';
      const image = await storePicture(journal, { kind, frame: frameOf(++pictures, size) });
      journal.append({ type: 'result', call: call.id, parts: [image], isError: false });
      ids.push(image.ref.id);
    }
    return ids;
  };
  const exchange = async (turns = 1, size?) => {
    const ids = [];
    for (let turn = 0; turn < turns; turn++) {
      await ask();
      ids.push(...(await answer(size)));
    }
    return ids;
  };
  return { api, run, home, journal, conversation, model, activities, stopper, ask, answer, exchange };
}
