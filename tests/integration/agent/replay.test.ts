import { existsSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { beforeAll, expect, it, vi } from 'vitest';
import { textOf } from '#shared/log/content';
import { SAMPLES } from '#shared/log/samples';
import { tallyOf } from '#shared/replay/departures';
import { StoredSession } from '../../../electron/service/stored/stored-session';
import { cli } from '../../support/cli';
import { BUILD_TIMEOUT_MS, ensureImage, execIn } from '../../support/docker';
import { bash, computer, editor } from '../../support/fake-api';
import { requires } from '../../support/requires';
import { containersOf, startSession } from '../../support/service';
import { tempFolder } from '../../support/temp';

const describeDocker = await requires('docker');
const SAMPLE_TIMEOUT_MS = 10 * 60_000;
const NO_KEY = { ANTHROPIC_API_KEY: '' };
const openTerminal = { calls: [computer('left_click', { coordinate: [74, 776] })] };
const enter = (line) => ({ calls: [computer('type', { text: `${line}\n` })] });
/** A block whose colour keeps changing. */
const FLICKER = String.raw`while :; do printf "\r\e[48;2;%d;%d;%dm    \e[m" $(shuf -i 0-255 -n 3); sleep .7; done`;

async function record(script, settings?) {
  const recorded = await startSession([...script, { text: 'Done' }], settings);
  await recorded.session.ending;
  await recorded.session.close();
  vi.stubEnv('ANTHROPIC_API_KEY', '');
  return recorded;
}

describeDocker('a replay', () => {
  beforeAll(ensureImage, BUILD_TIMEOUT_MS);

  it('repeats only what ran, with no key, request or cost', async () => {
    const { api, home, service, id } = await record(
      [
        {
          calls: [
            editor({ command: 'create', path: '/tmp/log', file_text: 'a' }),
            bash('printf b >> /tmp/log'),
          ],
        },
        { calls: [computer('key', { text: 'no-such-key' }), bash('printf skipped >> /tmp/log')] },
        openTerminal,
        enter('cat /tmp/log'),
      ],
      { format: 'jpeg', quality: 30 },
    );
    const requests = api.received.length;
    const replay = await service.sessions.replay(id);
    const { header, conversation } = replay.journal;

    expect(await replay.ending).toEqual({ outcome: 'finished' });
    expect(await execIn(replay.sandbox.id, ['cat', '/tmp/log'])).toBe('ab');
    expect(tallyOf(conversation)).toMatchObject({ compared: 2, matched: 2, departures: [], excuses: [] });
    expect(api.received).toHaveLength(requests);
    const listing = (await service.listSessions()).find((each) => each.id === header.id);
    expect(listing).toMatchObject({ cost: 0, readOnly: true, turns: 5, title: 'Replay: Do it' });

    for (const command of [{ type: 'send', text: 'Go on' }, { type: 'resume' }, { type: 'summarise' }])
      await expect(service.sessions.command(header.id, command)).rejects.toThrow('This is a replay');
    await replay.close();
    expect(await cli(home.root, ['resume', header.id])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('This is a replay'),
    });
    expect(await cli(home.root, ['request', header.id])).toMatchObject({ code: 0, stderr: '' });
  });

  it('reports where the screen departs, and exits with 0', async () => {
    const { home, id, session } = await record([
      openTerminal,
      enter('cat /proc/sys/kernel/random/uuid'),
      enter('clear'),
    ]);
    const { code, json } = await cli(home.root, ['replay', id, '--json'], NO_KEY);
    expect(code).toBe(0);
    expect(json).toMatchObject({ recording: id, status: 'finished', compared: 3, matched: 2 });
    const [{ turn, regions, recorded, replayed }] = json.departures;
    expect(turn).toBe(2);
    expect(regions[0].height).toBeLessThan(30);
    await rm(session.journal.folder, { recursive: true });
    expect([recorded, replayed].map(existsSync)).toEqual([true, true]);
    expect(await containersOf(json.session)).toEqual([]);
  });

  it('runs its first command only once the panel has taken its space', async () => {
    const height = `from Xlib.display import Display; d = Display(); print(d.screen().root.get_full_property(d.intern_atom("_NET_WORKAREA"), 0).value[3])`;
    const { home, id } = await record([{ calls: [bash(`python3 -c '${height}'`)] }]);
    const { json } = await cli(home.root, ['replay', id, '--json'], NO_KEY);
    for (const session of [id, json.session]) {
      const { conversation } = await StoredSession.read(join(home.sessions, session), {});
      expect(textOf(conversation.turns[0].steps[0].result.parts).trim()).toBe('752');
    }
  });

  it('finds a number beside the caret of an editor, and excuses only what keeps moving', async () => {
    const { home, id } = await record([
      {
        calls: [
          bash('shuf -i 100000-999999 -n 1 | tr -d "\\n" >/tmp/n; mousepad /tmp/n &>/dev/null & sleep 4'),
        ],
      },
      { calls: [computer('key', { text: 'End' })] },
      { calls: [bash(`kill $!; xterm -e bash -c '${FLICKER}' &>/dev/null & sleep 2`)] },
      { calls: [computer('screenshot')] },
    ]);
    const { json, stderr } = await cli(home.root, ['replay', id, '--json'], NO_KEY);
    expect(json).toMatchObject({ compared: 2, departures: [{ turn: 2 }] });
    expect(json.excused.at(-1)).toMatchObject({ turn: 4 });
    expect(json.departures[0].regions[0].height).toBeLessThan(30);
    expect(stderr).toContain('Ignored, as it moves by itself');
  });

  it("runs another agent's calls, with the network off", async () => {
    const home = tempFolder();
    const call = { type: 'tool_use', id: 'a', name: 'bash', input: { command: 'ls /sys/class/net' } };
    const messages = [
      { role: 'user', content: 'List the interfaces' },
      { role: 'assistant', content: [call] },
      { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'a', content: 'eth0' }] },
    ];
    await writeFile(join(home, 'log.json'), JSON.stringify(messages));
    const { stdout } = await cli(home, ['import', join(home, 'log.json')]);
    const { code, json, stderr } = await cli(home, ['replay', stdout.trim(), '--json'], NO_KEY);
    expect(code).toBe(0);
    expect(stderr).toMatch(/network off[\s\S]*a desktop of its own/);
    const { conversation } = await StoredSession.read(join(home, 'sessions', json.session), {});
    expect(textOf(conversation.turns[0].steps[0].result.parts)).toMatch(/^(?!.*eth0).*\blo\b/s);
  });

  it(
    'of the sample has no departure',
    async () => {
      const { code, json } = await cli(tempFolder(), ['replay', 'sample', '--json'], NO_KEY);
      expect(json).toMatchObject({ status: 'finished', departures: [] });
      expect(json.matched).toBeGreaterThan(100);
      expect(code).toBe(0);
    },
    SAMPLE_TIMEOUT_MS,
  );
});

it('says that Docker is missing, and leaves no session behind', async () => {
  const home = tempFolder();
  const { code, stderr } = await cli(home, ['replay', 'sample'], { DOCKER_HOST: `unix://${home}/none.sock` });
  expect(code).toBe(1);
  expect(stderr).toContain('none.sock');
  expect((await cli(home, ['list', '--json'])).json).toHaveLength(SAMPLES.length);
});
