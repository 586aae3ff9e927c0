import { readFileSync, writeFileSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { crc32, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { ZipFile } from 'yazl';
import { body, MESSAGES_URL, reply } from '../../../support/agents/other-logs';
import { SEED } from '../../../support/arbitraries';
import { saved } from '../../../support/temp';
import { anyLogValue } from './any-log-value';
import { imported } from './imported';
import { dataUrl, folderOf, jsonLines, png } from './support';

const oddValues = fc.array(anyLogValue, { minLength: 2, maxLength: 6 });

describe('browser-use', () => {
  const step = (state, more = {}) => ({
    model_output: { next_goal: 'Click.', action: [{ done: null, click: { index: 1 } }] },
    result: [{ extracted_content: 'Clicked.' }],
    state: { url: 'about:blank', ...state },
    ...more,
  });
  const inline = { screenshot: png(3).toString('base64') };

  it('is one session, whose turns each send their own screenshot', async () => {
    const history = [
      step(inline, { state_message: '<user_request>\nBuy.\n</user_request>' }),
      step(inline, { model_output: { current_state: { memory: 'Older.' }, action: [] } }),
      step({ screenshot: null }, { model_output: null, result: [{ error: 'Rate limit' }] }),
      step({ screenshot_path: '/tmp/agent/screenshots/step_4.png' }, { result: [{ is_done: true }] }),
    ];
    const log = await imported(folderOf({ 'history.json': { history }, 'screenshots/step_4.png': png(4) }));
    expect(log).toMatchObject({ format: 'browser-use history', problems: [] });
    expect(log.sessions).toMatchObject([
      {
        task: 'Buy.',
        sent: [[3], [3], [], [4]],
        failures: [undefined, undefined, 'Rate limit', undefined],
        ending: { outcome: 'finished' },
      },
    ]);
    expect(log.sessions[0].conversation.turns[0].steps).toMatchObject([{ call: { name: 'click' } }]);
  });

  it('reads steps whose fields hold any JSON', async () => {
    await fc.assert(
      fc.asyncProperty(oddValues, async (values) => {
        const odd = values.map((value) => step(value, { model_output: value, result: [value] }));
        const { sessions } = await imported(saved(JSON.stringify({ history: [step(inline), ...odd] })));
        expect(sessions[0].sent).toHaveLength(values.length + 1);
      }),
      { ...SEED, numRuns: 10 },
    );
  });
});

describe('Inspect', () => {
  const MODEL = 'anthropic/claude-haiku-4-5';
  const look = (id) => ({
    role: 'assistant',
    content: '',
    tool_calls: [{ id, function: 'computer', arguments: {} }],
  });
  const shown = (id, piece) => ({ role: 'tool', tool_call_id: id, content: [piece] });
  const image = (name) => ({ type: 'image', image: `attachment://${name}` });
  const removed = {
    type: 'text',
    text: `Screenshot removed to reduce size of input. ${'And so on. '.repeat(9)}`,
  };
  const messages = [
    { role: 'system', content: 'Be brief.' },
    { role: 'user', content: 'attachment://task' },
    look('1'),
    shown('1', image('a')),
    look('2'),
    shown('2', image('b')),
  ];
  const event = (input, message, usage = {}) => ({
    event: 'model',
    model: MODEL,
    ...input,
    output: { choices: [{ message }], usage: { input_tokens: 50, output_tokens: 5, ...usage } },
  });
  const sample = (id) => ({
    id,
    epoch: 1,
    target: '',
    messages,
    attachments: { task: 'Look.', a: dataUrl(3), b: dataUrl(4) },
    events_data: { messages },
    events: [
      event({ input: messages.slice(0, 2) }, look('1'), { input_tokens_cache_read: 20, total_tokens: 55 }),
      event({ input: [], input_refs: [[0, 4]] }, look('2'), {
        input_tokens_cache_read: 20,
        total_tokens: 75,
      }),
      event({ input: messages.with(3, shown('1', removed)) }, { role: 'assistant', content: 'Seen.' }),
      { event: 'span_begin', type: 'scorers' },
      event({ input: [{ role: 'user', content: 'Grade it.' }] }, { role: 'assistant', content: 'C' }),
    ],
  });
  const header = { version: 2, status: 'success', eval: { task: 'look', model: MODEL } };
  const SESSION = {
    task: 'Look.',
    sent: [[], [3], [4]],
    usage: [{ input: 30, cacheRead: 20 }, { input: 50, cacheRead: 20 }, { input: 50 }],
  };

  async function zipOf(files, options = {}) {
    const zip = new ZipFile();
    for (const [name, content] of files) zip.addBuffer(Buffer.from(content), name, options);
    zip.end();
    return saved(await buffer(zip.outputStream));
  }

  it('makes a session of each sample in a JSON log, even with a NaN in it', async () => {
    const text = JSON.stringify(
      { ...header, results: { score: 0 }, samples: [sample(1), sample(2)] },
      null,
      2,
    );
    for (const content of [text, text.replace('"score": 0', '"score": NaN')])
      expect(await imported(saved(content))).toMatchObject({
        format: 'Inspect log',
        problems: [],
        sessions: [SESSION, SESSION],
      });
  });

  it('reads an .eval file, where the last of a name counts and a broken sample costs only itself', async () => {
    const path = await zipOf([
      ['_journal/start.json', JSON.stringify(header)],
      ['samples/1_epoch_1.json', '{}'],
      ['samples/2_epoch_1.json', '{"cut'],
      ['samples/1_epoch_1.json', JSON.stringify(sample(1))],
    ]);
    expect(await imported(path)).toMatchObject({
      problems: ['samples/2_epoch_1.json was skipped: it is not valid JSON.'],
      sessions: [SESSION],
    });
  });

  it('reads a sample in Zstandard', async () => {
    const json = Buffer.from(JSON.stringify(sample(1)));
    // One frame with one raw block, stored, and then relabelled in the zip's directory.
    const frame = Buffer.concat([Buffer.from('28b52ffd0058000000', 'hex'), json]);
    frame.writeUIntLE(json.length * 8 + 1, 6, 3);
    const path = await zipOf(
      [
        ['header.json', JSON.stringify(header)],
        ['samples/1.json', frame],
      ],
      { compress: false },
    );
    const zip = readFileSync(path);
    const entry = zip.lastIndexOf('PK\u0001\u0002');
    zip.writeUInt16LE(93, entry + 10);
    zip.writeUInt32LE(crc32(json), entry + 16);
    zip.writeUInt32LE(json.length, entry + 24);
    writeFileSync(path, zip);
    expect(await imported(path)).toMatchObject({ problems: [], sessions: [SESSION] });
  });

  it('reads a sample without events, and a bare list of its messages', async () => {
    const list = [
      { role: 'user', content: [{ type: 'image', image: dataUrl(3) }] },
      { role: 'assistant', content: 'Grey.' },
    ];
    expect((await imported(saved(JSON.stringify(list)))).sessions).toMatchObject([{ sent: [[3]] }]);
    const log = { ...header, samples: [{ ...sample(1), events: [] }] };
    expect((await imported(saved(JSON.stringify(log)))).sessions).toMatchObject([
      { sent: [[], [3], [3, 4]] },
    ]);
  });

  it('reads events whose fields hold any JSON', async () => {
    await fc.assert(
      fc.asyncProperty(oddValues, async (values) => {
        const events = values.map((value) => ({
          ...event({ input: values, tools: values }, value),
          call: value,
        }));
        const { sessions } = await imported(
          saved(JSON.stringify({ ...header, samples: [sample(1), { events }] })),
        );
        expect(sessions[0]).toMatchObject(SESSION);
      }),
      { ...SEED, numRuns: 10 },
    );
  });
});

describe("Ruby's VCR", () => {
  const base64 = (bytes) => Buffer.from(bytes).toString('base64');
  const wrapped = (bytes) => base64(bytes).replace(/.{1,60}/g, '\n        $&');
  const FORMS = [
    (text) => `string: '${text.replaceAll("'", "''")}'`,
    (text) => `string: !binary |-${wrapped(text)}`,
    (text) => `base64_string: |${wrapped(text)}`,
  ];
  const interaction = (sent, answer, headers = '{}') => `---
http_interactions:
- request:
    method: post
    uri: ${MESSAGES_URL}
    body:
      ${sent}
  response:
    status:
      code: 200
    headers: ${headers}
    body:
      ${answer}
recorded_with: VCR 6.3.1
`;

  it('reads a body as text, binary or base64, and a gzipped reply', async () => {
    const answer = `string: !binary |-${wrapped(gzipSync(JSON.stringify(reply(1))))}`;
    await fc.assert(
      fc.asyncProperty(fc.constantFrom(...FORMS), fc.string(), async (form, words) => {
        const task = `Café ${words}.`;
        const cassette = interaction(
          form(JSON.stringify(body(1, { task }))),
          answer,
          '{Content-Encoding: [gzip]}',
        );
        expect(await imported(saved(cassette))).toMatchObject({
          format: 'VCR cassette',
          problems: [],
          sessions: [{ task, usage: [{ input: 100 }] }],
        });
      }),
      { ...SEED, numRuns: 12 },
    );
  });

  it('reads a cassette in JSON, whose reply has usage but no stop reason', async () => {
    const { stop_reason: _, ...answer } = reply(1);
    const request = { method: 'post', uri: MESSAGES_URL, body: { string: JSON.stringify(body(1)) } };
    const response = { status: { code: 200 }, body: { base64_string: base64(JSON.stringify(answer)) } };
    const { sessions } = await imported(
      saved(JSON.stringify({ http_interactions: [{ request, response }] })),
    );
    expect(sessions).toMatchObject([{ usage: [{ input: 100 }] }]);
  });
});

describe('OSWorld', () => {
  const step = { step_num: 1, action: 'pyautogui.click(5, 5)', screenshot_file: 'step_1.png' };

  it.each([
    [
      [step, { Error: 'Time limit exceeded in os/a' }],
      { outcome: 'limit', reason: 'Time limit exceeded in os/a' },
    ],
    [[step, { Error: 'os/a - no display' }], { outcome: 'failed' }],
    [[{ ...step, done: true }], { outcome: 'finished' }],
  ])('has a turn for each step, and the first sends the first screen: %j', async (rows, ending) => {
    const log = await imported(folderOf({ 'traj.jsonl': jsonLines(rows), 'step_1.png': png(3) }));
    expect(log).toMatchObject({ problems: [], sessions: [{ sent: [[3]], ending }] });
    expect(log.sessions[0].conversation.history.image(1).image.absence.reason).toBe('missing');
  });

  it('makes no turn of a row for the first screen', async () => {
    const rows = [{ step_num: 0, action: null, screenshot_file: 'step_0.png' }, step];
    const files = { 'traj.jsonl': jsonLines(rows), 'step_0.png': png(2), 'step_1.png': png(3) };
    expect((await imported(folderOf(files))).sessions).toMatchObject([{ sent: [[2]] }]);
  });

  it('says why a run has no steps', async () => {
    const folder = folderOf({ 'traj.jsonl': jsonLines([{ Error: 'no display' }]) });
    await expect(imported(folder)).rejects.toThrow('ended before its first step: no display');
  });
});
