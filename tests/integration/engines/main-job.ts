import { expect, vi } from 'vitest';
import { findHome } from '../../../electron/store/home';
import { cli } from '../../support/cli';
import { bash, computer, imagesIn } from '../../support/fake-api';
import { useFakeApi } from '../../support/journal';
import { createService, lastBlocks } from '../../support/service';
import { tempFolder } from '../../support/temp';

export const RUN = ['run', 'Look', '--network', 'off', '--json'];

/** Runs the built command through a session that types, looks and uses the shell. Returns doctor's checks. */
export async function expectMainJob(env) {
  const api = await useFakeApi({
    script: [
      { calls: [computer('screenshot')] },
      { calls: [bash(`xterm -geometry 200x60+0+0 -e 'touch /tmp/open; head -1 > /tmp/typed' &`)] },
      { calls: [bash('until [ -e /tmp/open ]; do sleep 0.1; done')] },
      { calls: [computer('left_click', { coordinate: [300, 300] }), computer('type', { text: 'héllo\n' })] },
      { calls: [bash('cat /tmp/typed; id -u; grep CapEff /proc/self/status')] },
    ],
  });
  const home = tempFolder();
  const { code, json, stderr } = await cli(home, [...RUN, '--keep', '1'], env);
  expect({ code, json }, stderr).toMatchObject({ code: 0, json: { status: 'finished', turns: 6 } });
  expect(lastBlocks(api)[0].content[0].text).toMatch(/héllo\n1000\nCapEff:\s0+$/m);
  expect(imagesIn(api.received.at(-1).body)).toHaveLength(1);

  const { checks } = (await cli(home, ['doctor', '--json'], env)).json;
  expect(checks.containers.details.containers.filter(({ ours }) => ours)).toEqual([]);
  return checks;
}

/** A service on a data folder of its own, with `env` in force until the test ends. */
export async function openService(script, env = {}) {
  const api = await useFakeApi({ script });
  const home = findHome(tempFolder());
  for (const [name, value] of Object.entries({ ...env, AFTERIMAGE_HOME: home.root })) vi.stubEnv(name, value);
  const service = await createService(home);
  const { sessions } = service;
  return {
    api,
    home,
    service,
    start: () => sessions.start({ task: 'The first task', settings: { network: false } }),
    /** Sends a message, waits for its run, and gives the ending and all that the model last got. */
    async goOn(id) {
      await sessions.command(id, { type: 'send', text: 'Go on' });
      const ending = await sessions.find(id).ending;
      return { ...ending, told: JSON.stringify(api.received.at(-1)?.body.messages) };
    },
  };
}
