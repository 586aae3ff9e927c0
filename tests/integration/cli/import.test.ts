import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { appPaths } from '../../../electron/paths';
import {
  API_KEY,
  body,
  cassetteOf,
  harEntry,
  harOf,
  interaction,
  jsonLines,
} from '../../support/agents/other-logs';
import { cli, startCli } from '../../support/cli';
import { saved, tempFolder } from '../../support/temp';

const TURNS = [1, 2, 3, 4];
const LOG = jsonLines(TURNS.map((turn) => body(turn)));
const SENT = [[], [1], [1, 2], [2, 3]];

const namesIn = (...path) => (existsSync(join(...path)) ? readdirSync(join(...path)) : []);
const sentBy = async (home, source, env = {}) =>
  (await cli(home, ['plan', source, '--json'], env)).json.turns.map(({ sent }) => sent);

test.each([
  ['Request bodies', LOG],
  ['HAR file', harOf(TURNS.map((turn) => harEntry(body(turn))))],
  ['VCR cassette', cassetteOf(TURNS.map(interaction))],
])('import tells %s by content, and stores each image once and no key', async (format, text) => {
  const home = tempFolder();
  const { json } = await cli(home, ['import', saved(text, 'notes.txt'), '--json']);
  expect(json).toEqual({ session: json.session, sessions: namesIn(home, 'sessions'), format, problems: [] });
  expect(await sentBy(home, json.session)).toEqual(SENT);
  const folder = join(home, 'sessions', json.session);
  expect(namesIn(folder, 'images')).toHaveLength(3);
  expect(readFileSync(join(folder, 'events.jsonl'), 'utf8')).not.toContain(API_KEY);
});

test('import reads standard input, and warns of a broken line', async () => {
  const home = tempFolder();
  const { child, done } = startCli(home, ['import', '-']);
  child.stdin.end(`{"model":"cl\n${LOG}`);
  const { code, stdout, stderr } = await done;
  expect([code, stdout]).toEqual([0, `${namesIn(home, 'sessions')[0]}\n`]);
  expect(stderr).toContain('warning: Line 1 of standard input was skipped');
});

test.each([
  ['an unknown file', '{"name":"a package"}', /Expected one of: .*HAR file/],
  ['an empty file', '', /It is empty/],
  ['UTF-16 with no byte order mark', Buffer.from(LOG, 'utf16le'), /save it as UTF-8/],
  ['a late record past a limit', `${LOG.repeat(5)}${'['.repeat(300)}`, /Line 21 .* nested more than 200/],
  [
    'a HAR file without a model',
    harOf([harEntry({}, { url: 'https://example.test/' })]),
    /holds no conversation/,
  ],
])('%s is refused and leaves nothing', async (_name, text, message) => {
  const home = tempFolder();
  const { code, stdout, stderr } = await cli(home, ['import', saved(text)]);
  expect([code, stdout, stderr]).toEqual([2, '', expect.stringMatching(message)]);
  expect([...namesIn(home, 'sessions'), ...namesIn(home, 'staging')]).toEqual([]);
});

test('Ctrl+C leaves nothing, and what a kill leaves goes at the next import', async () => {
  const home = tempFolder();
  for (const [signal, left] of [
    ['SIGINT', 0],
    ['SIGKILL', 1],
  ]) {
    const { child, done } = startCli(home, ['import', '-']);
    child.stdin.write(LOG);
    await expect.poll(() => namesIn(home, 'staging')).toHaveLength(1);
    child.kill(signal);
    await done;
    expect([namesIn(home, 'sessions').length, namesIn(home, 'staging').length]).toEqual([0, left]);
  }
  await cli(home, ['import', saved(LOG)]);
  expect(namesIn(home, 'staging')).toEqual([]);
});

test("a folder stands for its one log, even one named like a session's", async () => {
  const home = tempFolder();
  const log = saved(LOG, 'events.jsonl');
  writeFileSync(join(dirname(log), 'README'), 'Notes');
  expect([await sentBy(home, log), await sentBy(home, dirname(log))]).toEqual([SENT, SENT]);
  writeFileSync(join(dirname(log), 'second'), LOG);
  expect((await cli(home, ['import', dirname(log)])).stderr).toContain('holds 2 logs');
});

test('plan and request take the longest conversation, and keep nothing', async () => {
  const [home, TMPDIR] = [tempFolder(), tempFolder()];
  const log = saved(jsonLines([body(1, { task: 'Another task' })]) + LOG);
  expect(await sentBy(home, log, { TMPDIR })).toEqual(SENT);
  const { json, stderr } = await cli(home, ['request', log, '--keep', '1'], { TMPDIR });
  expect(JSON.stringify(json).match(/"type":"image"/g)).toHaveLength(1);
  expect(stderr).toContain('holds 2 conversations, and this is the longest, with 4 turns');
  expect([...namesIn(home), ...namesIn(TMPDIR)]).toEqual([]);
});

test('serve adds the log to the sessions', async () => {
  const home = tempFolder();
  const { child, done } = startCli(home, ['serve', saved(LOG)]);
  await expect.poll(() => namesIn(home, 'sessions')).toHaveLength(1);
  child.kill('SIGINT');
  const { code, stdout, stderr } = await done;
  expect([code, stdout]).toEqual([0, expect.stringContaining('http://127.0.0.1')]);
  expect(stderr).toContain(namesIn(home, 'sessions')[0]);
});

test('a session of our own is not imported again', async () => {
  const folder = join(tempFolder(), 'copy');
  mkdirSync(folder);
  cpSync(join(appPaths.resources, 'sample/events.jsonl'), join(folder, 'events.jsonl'));
  const { code, stderr } = await cli(tempFolder(), ['import', folder]);
  expect([code, stderr]).toEqual([2, expect.stringContaining('already an Afterimage session')]);
});
