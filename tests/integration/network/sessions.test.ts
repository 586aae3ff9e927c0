import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { beforeEach, expect, it, vi } from 'vitest';
import { findHome } from '../../../electron/store/home';
import { cli } from '../../support/cli';
import { bash, call } from '../../support/fake-api';
import { useFakeApi } from '../../support/journal';
import { requires } from '../../support/requires';
import { createService, until } from '../../support/service';
import { closedPort, useSite } from '../../support/site';
import { tempFolder } from '../../support/temp';

// Every name leads to our own site. No other process is ever made to look one up.
vi.mock('node:dns/promises', () => ({ lookup: async () => [{ address: '127.0.0.1' }] }));
vi.setConfig({ testTimeout: 180_000 });
const describeDocker = await requires('docker');

beforeEach(() => {
  for (const name of ['http_proxy', 'https_proxy', 'HTTP_PROXY', 'HTTPS_PROXY']) vi.stubEnv(name, undefined);
});

const eventsOf = ({ journal }, wanted) => journal.conversation.events.filter(({ type }) => type === wanted);
const lastOutput = (session) => eventsOf(session, 'result').at(-1).parts[0].text;

it('refuses a contradiction or a bad host before it needs an engine', async () => {
  const refusals = {
    'Leave out one of the two': ['--allow', 'a.test', '--network', 'on'],
    'its host is not among the allowed ones. Allow b.test:8443,': [
      '--allow',
      'a.test',
      '--open',
      'b.test:8443',
    ],
    'the network is off. Allow a.test,': ['--network', 'off', '--open', 'a.test'],
    'no path: a.test.': ['--allow', 'https://a.test/docs'],
    'Give a port from 1 to 65535': ['--forward', '3000:3000'],
  };
  for (const [words, flags] of Object.entries(refusals))
    expect(await cli(tempFolder(), ['run', 'Look', ...flags])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(words),
    });
});

describeDocker("a session's network", () => {
  it('takes a host from another process, and comes back in a restarted desktop, a replay and a fork', async () => {
    const [site, inner] = [await useSite(), await useSite()];
    const shop = `shop.test:${site.port}`;
    const visit = { calls: [bash(`curl -s ${shop} ${shop}/again inner.test:${inner.port}`)] };
    const api = await useFakeApi({
      script: [visit, { text: 'Blocked' }, visit, { text: 'Done' }, visit, { text: 'Done' }, visit],
    });
    const home = findHome(tempFolder());
    const { sessions } = await createService(home);
    const from = { allow: ['inner.test', `127.0.0.1:${site.port}`] };
    const session = await sessions.start({ task: 'Shop', settings: {}, from });
    const { id } = session.journal.header;
    await session.ending;
    expect(JSON.stringify(api.received[0].body.system)).toMatch('reach these hosts: inner.test');

    expect(await cli(home.root, ['allow', id, shop.toUpperCase()])).toMatchObject({ code: 0 });
    const goOn = async () => {
      await sessions.command(id, { type: 'send', text: 'Again' });
      await session.ending;
    };
    await goOn();
    expect(lastOutput(session)).toMatch(/hello from shop.test.*leads to 127.0.0.1, which is a private/s);
    expect(eventsOf(session, 'host_blocked')).toMatchObject([
      { host: shop },
      { privateAddress: '127.0.0.1' },
    ]);

    await session.sandbox.stop();
    await until(() => !sessions.find(id));
    const resumed = await sessions.claim(id);
    resumed.handle({ type: 'send', text: 'Once more' });
    await resumed.ending;
    expect(JSON.stringify(api.received.at(-1).body.messages.slice(-3))).toMatch(
      /started again.*hello from shop/,
    );
    await resumed.sandbox.helper.call('run', { command: "curl -s 'shop[1-80].test'", seconds: 60 });
    expect(eventsOf(resumed, 'host_blocked')).toHaveLength(50);
    expect(eventsOf(resumed, 'notice').at(-1).text).toMatch('not listed');
    await resumed.close();

    for (const repeat of [() => sessions.replay(id), () => sessions.fork(id, { turn: 1 })]) {
      const repeated = await repeat();
      await repeated.ending;
      expect(lastOutput(repeated)).toMatch('hello from shop.test');
      await repeated.close();
    }
    expect(inner.seen).toEqual([]);
  });

  it.each([
    ['a forwarded port', (port) => ['--network', 'off', '--forward', String(port)]],
    ['an allowed localhost', () => ['--allow', 'localhost']],
  ])("opens the user's own page through %s", async (_, flagsFor) => {
    const { port, seen } = await useSite();
    const isHeard = () => seen.includes(`localhost:${port}/heard-ping`);
    await useFakeApi({ script: () => until(isHeard).then(() => ({ text: 'Done' })) });
    const open = ['--open', `http://localhost:${port}/page`];
    const { code, stderr } = await cli(tempFolder(), ['run', 'Look', ...flagsFor(port), ...open]);
    expect([code, isHeard()], stderr).toEqual([0, true]);
  });

  it('asks no model about a forwarded page whose server is not running', async () => {
    const api = await useFakeApi({ script: [] });
    const port = String(await closedPort());
    const flags = ['--network', 'off', '--forward', port, '--open', `localhost:${port}`];
    const { code, stderr } = await cli(tempFolder(), ['run', 'Look', ...flags]);
    expect([code, api.received.length]).toEqual([1, 0]);
    expect(stderr).toContain(`nothing listened on port ${port}`);
  });

  it("follows a task's own hosts in a sweep whose network is on by default", async () => {
    const { port, seen } = await useSite();
    await useFakeApi({ script: [] });
    const home = tempFolder();
    const file = join(home, 'tasks.json');
    await writeFile(
      file,
      JSON.stringify({
        instructions: 'Look',
        allow: `localhost:${port}`,
        check: `curl -f localhost:${port}`,
      }),
    );
    const refused = await cli(home, ['run', '--tasks', file, '--network', 'on']);
    expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining('Leave out one of the two') });
    expect(await cli(home, ['run', '--tasks', file])).toMatchObject({ code: 0 });
    expect(seen).toEqual([`localhost:${port}/`]);
  });

  it("reaches a child's desktop, and stays closed in an export until the user opens it", async () => {
    const { port, seen } = await useSite();
    const visit = (path) => bash(`curl -s localhost:${port}/${path}`);
    const script = ({ body: { messages } }) => {
      const isChild = JSON.stringify(messages[0]).includes('child agent');
      if (isChild) return messages.length > 1 ? { text: 'Done' } : { calls: [visit('child')] };
      if (messages.length > 1) return until(() => seen.length === 2).then(() => ({ text: 'Done' }));
      return { calls: [visit('parent'), call('spawn_agent', { task: 'Look too' })] };
    };
    await useFakeApi({ script });
    const [ours, theirs] = [tempFolder(), tempFolder()];
    const flags = ['--network', 'off', '--forward', String(port), '--agents', '--json'];
    const { session } = (await cli(ours, ['run', 'Look', ...flags])).json;
    expect(seen.splice(0)).toEqual([`localhost:${port}/parent`, `localhost:${port}/child`]);

    const zip = join(theirs, 'session.zip');
    await cli(ours, ['export', session, '--out', zip]);
    await cli(theirs, ['import', zip]);
    expect(await readFile(join(theirs, 'sessions', session, 'events.jsonl'), 'utf8')).not.toMatch('"seal"');
    // The folder itself still has a seal, though not this user's.
    for (const source of [session, join(ours, 'sessions', session)])
      expect((await cli(theirs, ['replay', source])).stderr).toMatch(
        `stay closed. To open them, replay or fork it with: --forward ${port}`,
      );
    expect(seen).toEqual([]);
    await cli(theirs, ['replay', session, '--forward', String(port)]);
    expect(seen).toEqual([`localhost:${port}/parent`]);
  });
});
