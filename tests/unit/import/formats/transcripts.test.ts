import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { findingOf } from '#shared/findings/finding';
import { splitTokens } from '#shared/findings/token-split';
import { missOf } from '#shared/forecast/misses';
import { DEFAULT_BUDGET } from '#shared/log/options';
import { buildBody } from '#shared/plan/body';
import { describeSplit } from '../../../../electron/cli/plan/rows';
import { SEED } from '../../../support/arbitraries';
import { anyLogValue } from './any-log-value';
import { imported } from './imported';
import { dataUrl, folderOf, jsonLines, png } from './support';

const EVERY_IMAGE = { ...DEFAULT_BUDGET, keep: 'all' };
const importLines = (lines) => imported(join(folderOf({ 'a.jsonl': jsonLines(lines) }), 'a.jsonl'));

/** The first lines are sound, and the rest have any JSON in their `field`. */
async function expectToSurvive(sound, field) {
  await fc.assert(
    fc.asyncProperty(fc.array(anyLogValue, { minLength: 4, maxLength: 12 }), async (values) => {
      const odd = values.map((value, index) => {
        const line = sound[index % sound.length];
        return { ...line, uuid: `odd ${index}`, [field]: { ...line[field], ...value } };
      });
      const { sessions } = await importLines([...sound, ...odd]);
      expect(sessions[0].task).toBe('Look.');
    }),
    { ...SEED, numRuns: 12 },
  );
}

describe('Claude Code', () => {
  const image = (width) => ({
    type: 'image',
    source: { type: 'base64', data: png(width).toString('base64') },
  });
  const call = (id) => ({ type: 'tool_use', id, name: 'Read', input: {} });
  const words = (text) => ({ type: 'text', text });
  const user = (uuid, parentUuid, content, more = {}) => ({
    type: 'user',
    uuid,
    parentUuid,
    message: { role: 'user', content },
    ...more,
  });
  const result = (uuid, parent, id, width) =>
    user(uuid, parent, [{ type: 'tool_result', tool_use_id: id, content: [image(width)] }]);
  const reply = (uuid, parentUuid, id, block, output = 9, more = {}) => ({
    type: 'assistant',
    uuid,
    parentUuid,
    message: {
      id,
      model: 'claude-haiku-4-5',
      content: [block],
      stop_reason: null,
      usage: {
        input_tokens: 3,
        cache_read_input_tokens: 20_000,
        cache_creation_input_tokens: 50,
        output_tokens: output,
      },
    },
    ...more,
  });
  const LOOK = [
    user('u1', null, 'Look.'),
    reply('a1', 'u1', 'm1', call('c1'), 1),
    result('r1', 'a1', 'c1', 3),
    reply('a2', 'a1', 'm1', call('c2'), 40),
    result('r2', 'a2', 'c2', 4),
    reply('a3', 'r2', 'm2', words('Seen.')),
  ];

  it('makes one turn of the lines that share an id, and none of what was never sent', async () => {
    const opener = { type: 'summary', summary: 'Looking', leafUuid: 'x' };
    const lines = [
      ...Array(20).fill(opener),
      ...LOOK,
      ...LOOK,
      user('u2', 'a3', '<command-name>/exit</command-name>'),
    ];
    const { format, problems, sessions } = await importLines(lines);
    expect({ format, problems }).toEqual({ format: 'Claude Code session', problems: [] });
    expect(sessions).toMatchObject([
      { task: 'Look.', sent: [[], [3, 4]], usage: [{ output: 40 }, { output: 9 }] },
    ]);
  });

  it('claims no miss and no saving from what the log leaves out', async () => {
    const [{ preview }] = (await importLines(LOOK)).sessions;
    expect(preview.isReported).toBe(true);
    expect(preview.asSent.map(missOf)).toEqual([undefined, undefined]);
    expect(findingOf(preview).costWithOurMarks).toBeNull();
    expect(splitTokens(preview.asSent[1], preview.conditions.calibration).system).toBeGreaterThan(19_000);
    expect(preview.total(preview.whatIf(EVERY_IMAGE))).toBeCloseTo(preview.total(), 4);
  });

  it('starts again from a summary, also where later lines hang from the messages that it kept', async () => {
    for (const [compactMetadata, parent] of [
      [{}, 's'],
      [{ preservedSegment: {} }, 'a3'],
    ]) {
      const { sessions } = await importLines([
        ...LOOK,
        {
          type: 'system',
          subtype: 'compact_boundary',
          uuid: 'b',
          parentUuid: null,
          logicalParentUuid: 'a3',
          compactMetadata,
        },
        user('s', 'b', 'Two pictures were seen.', { isCompactSummary: true }),
        user('u2', parent, [image(5)]),
        reply('a4', 'u2', 'm3', words('Again.')),
      ]);
      expect(sessions).toMatchObject([{ sent: [[], [3, 4], [5]] }]);
      expect(sessions[0].conversation.events.filter(({ type }) => type === 'notice')).toEqual([]);
    }
  });

  it('keeps a failed request as a turn, and passes over a reply that no model wrote', async () => {
    const synthetic = (text) => ({ model: '<synthetic>', content: [words(text)] });
    const { sessions } = await importLines([
      user('u1', null, 'Look.'),
      {
        type: 'assistant',
        uuid: 'e',
        parentUuid: 'u1',
        isApiErrorMessage: true,
        message: synthetic('API Error: 529'),
      },
      { type: 'assistant', uuid: 'n', parentUuid: 'e', message: synthetic('No response requested.') },
      user('u2', 'n', 'Again.'),
      reply('a1', 'u2', 'm1', words('Seen.')),
    ]);
    expect(sessions).toMatchObject([{ failures: ['API Error: 529', undefined] }]);
    expect(sessions[0].preview.isReported).toBe(true);
  });

  it("makes a session of each subagent, inline or in its own file, and of each file in a project's folder", async () => {
    const side = { isSidechain: true };
    const agent = (task) => [
      user(task, null, task, side),
      reply(`${task}a`, task, task, words('Done.'), 9, side),
    ];
    const folder = folderOf({
      'one.jsonl': jsonLines([...LOOK.slice(0, 2), ...agent('Inline.'), ...LOOK.slice(2)]),
      'one/subagents/agent-1.jsonl': jsonLines(agent('Filed.')),
      'two.jsonl': jsonLines([user('u', null, 'Other.')]),
    });
    const tasks = async (path) =>
      (await imported(path)).sessions.map(({ task, sent }) => `${task} ${sent.length}`).sort();
    expect(await tasks(join(folder, 'one.jsonl'))).toEqual(['Filed. 1', 'Inline. 1', 'Look. 2']);
    expect(await tasks(folder)).toEqual(['Filed. 1', 'Inline. 1', 'Look. 2', 'Other. 1']);
  });

  it('sends what lies on the way to the root, however the user rewinds, and no budget brings the rest back', async () => {
    await fc.assert(
      fc.asyncProperty(fc.array(fc.nat(20), { minLength: 2, maxLength: 8 }), async (choices) => {
        const paths = [];
        const lines = choices.flatMap((choice, index) => {
          const parent = (choice % (index + 1)) - 1;
          paths.push([...(paths[parent] ?? []), index + 1]);
          return [
            user(`u${index}`, parent < 0 ? null : `a${parent}`, [
              words(`Prompt ${index + 1}`),
              image(index + 1),
            ]),
            reply(`a${index}`, `u${index}`, `m${index}`, words('Seen.')),
          ];
        });
        const [{ sent, widths, preview }] = (await importLines(lines)).sessions;
        expect(sent).toEqual(paths);
        const rows = preview.whatIf({ ...DEFAULT_BUDGET, keep: 2 });
        expect(widths(rows)).toEqual(paths.map((path) => path.slice(-2)));
        const body = JSON.stringify(buildBody(rows.at(-1), () => ''));
        expect(body.match(/(?<=Prompt )\d+/g).map(Number)).toEqual(paths.at(-1));
      }),
      { ...SEED, numRuns: 15 },
    );
  });

  it('reads messages whose fields hold any JSON', () => expectToSurvive(LOOK, 'message'));
});

describe('Codex', () => {
  const line = (type, payload) => ({ timestamp: '2026-03-01T10:00:00Z', type, payload });
  const item = (payload) => line('response_item', payload);
  const says = (role, ...content) => item({ type: 'message', role, content });
  const asks = (text) => says('user', { type: 'input_text', text });
  const answers = (text) => says('assistant', { type: 'output_text', text });
  const image = (width) => ({ type: 'input_image', image_url: dataUrl(width) });
  const call = (id) => item({ type: 'function_call', call_id: id, name: 'view_image', arguments: '{}' });
  const output = (id, output) => item({ type: 'function_call_output', call_id: id, output });
  const counts = (input) => ({ input_tokens: input, cached_input_tokens: input / 10, output_tokens: 0 });
  const count = (total, last) =>
    line('event_msg', {
      type: 'token_count',
      info: { total_token_usage: counts(total), last_token_usage: last && counts(last) },
    });
  const OPENING = [
    line('session_meta', { id: 's', base_instructions: { text: 'Be brief.' } }),
    asks('<environment_context>bash</environment_context>'),
    asks('Look.'),
    line('turn_context', { model: 'gpt-5' }),
    line('event_msg', { type: 'token_count', info: null }),
  ];
  const [first, second] = [count(100, 100), count(400, 300)];
  const [one, two, done] = [output('1', [image(3)]), output('2', [image(4)]), answers('Seen.')];
  const LOOK = [...OPENING, call('1'), call('2'), first, one, two, first, done, second];

  it.each([
    ['after the calls', LOOK],
    ['after their outputs', [...OPENING, call('1'), call('2'), one, two, first, done, second]],
    ['before the items', [...OPENING, first, call('1'), one, call('2'), two, first, second, done]],
    ['as totals alone', [...OPENING, call('1'), call('2'), one, two, count(100), done, count(400)]],
  ])('gives each reply its usage when that is written %s', async (_, lines) => {
    const { format, problems, sessions } = await importLines(lines);
    expect({ format, problems }).toEqual({ format: 'Codex rollout', problems: [] });
    const usage = [
      { input: 90, cacheRead: 10 },
      { input: 270, cacheRead: 30 },
    ];
    expect(sessions).toMatchObject([{ task: 'Look.', sent: [[], [3, 4]], usage }]);
    expect(sessions[0].conversation.next.envelope.setup.system).toBe('Be brief.');
  });

  it("says nothing of Claude's marks, and gives the reported input beside an estimate that is far off", async () => {
    const [{ preview }] = (await importLines(LOOK)).sessions;
    expect(JSON.stringify(findingOf(preview))).not.toContain('Afterimage’s caching');
    const split = (asSent) => describeSplit(preview.asSent, preview.conditions.calibration, asSent);
    expect(split(true)).toMatch(/ The API reported 400\.$/);
    expect(split(false)).not.toContain('reported');
  });

  it('reads the first shape, with bare items and an image that follows its call as a message', async () => {
    const shell = item({ type: 'local_shell_call', call_id: '1', action: { command: ['ls'] } });
    const items = [asks('Look.'), shell, output('1', 'attached'), says('user', image(3)), done];
    const head = [
      { id: 's', timestamp: '2025-08-01T10:00:00Z', instructions: null },
      { record_type: 'state' },
    ];
    const { format, sessions } = await importLines([...head, ...items.map(({ payload }) => payload)]);
    expect(format).toBe('Codex rollout');
    expect(sessions).toMatchObject([{ sent: [[], [3]] }]);
    expect(sessions[0].conversation.turns[0].steps).toMatchObject([{ call: { name: 'shell' } }]);
  });

  it('follows a rollback and a compaction, in a folder of dated folders', async () => {
    const lines = [
      ...LOOK,
      says('user', { type: 'input_text', text: 'And this?' }, image(5)),
      answers('Yes.'),
      line('event_msg', { type: 'thread_rolled_back', num_turns: 1 }),
      asks('No, go on.'),
      answers('Going.'),
      line('compacted', { message: 'So far.', replacement_history: [says('user', image(6)).payload] }),
      answers('Done.'),
    ];
    const { sessions } = await imported(folderOf({ '2026/03/01/rollout.jsonl': jsonLines(lines) }));
    expect(sessions).toMatchObject([{ sent: [[], [3, 4], [3, 4, 5], [3, 4], [6]] }]);
  });

  it('reads payloads whose fields hold any JSON', () => expectToSurvive(LOOK, 'payload'));
});
