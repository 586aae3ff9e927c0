import { onTestFinished, vi } from 'vitest';
import { modelOf } from '#shared/models/models';
import { Keys } from '../../electron/service/keys';
import { startFakeBedrock } from './fake-api/bedrock';
import { startFakeVertex } from './fake-api/vertex';
import { converse } from './journal';
import { NO_CLOUD_IDENTITY } from './setup/no-cloud-identity';
import { tempFolder } from './temp';

/** A cloud's fake, with this process's environment pointed at it until the test ends. */
export async function useFakeCloud(provider, options = {}) {
  const folder = tempFolder();
  const cloud = await (provider === 'bedrock' ? startFakeBedrock(options) : startFakeVertex(folder, options));
  for (const [name, value] of Object.entries({ ...NO_CLOUD_IDENTITY, HOME: folder, ...cloud.env }))
    vi.stubEnv(name, value);
  onTestFinished(async () => {
    vi.unstubAllEnvs();
    await cloud.close();
  });
  return cloud;
}

/** `converse` on any provider. `api` is Anthropic's fake, whose key is in the environment throughout. */
export async function converseOn(provider, options = {}, chosen = {}) {
  const talk = await converse(options, { ...chosen, provider });
  const cloud = provider === 'anthropic' ? undefined : await useFakeCloud(provider, options);
  const { setup } = talk.conversation.next.envelope;
  const keys = await Keys.load(talk.home);
  Object.assign(talk.run, { model: modelOf(setup), claude: keys.claude(setup) });
  return { ...talk, model: talk.run.model, keys, cloud };
}
