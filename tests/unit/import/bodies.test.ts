import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { cutText, differenceFrom, piecesOfTurn } from '#shared/bodies/pieces';
import { countOf } from '#shared/budget/selection';
import { DEFAULT_BUDGET } from '#shared/log/options';
import { planSession } from '#shared/plan/plan';
import { areBytesExact } from '#shared/plan/style';
import { exportSession } from '../../../electron/export/export';
import { importLog } from '../../../electron/import/import';
import { Library } from '../../../electron/service/stored/library';
import { StoredSession } from '../../../electron/service/stored/stored-session';
import { requestHandlers } from '../../../electron/service/window/request-handlers';
import { findHome } from '../../../electron/store/home';
import { textOrPlaceholder } from '../../../electron/traffic/pictures';
import { imageBlock } from '../../support/agents/other-logs';
import { tempFolder } from '../../support/temp';
import { traffic } from './other-agent';

const at = (keep) => ({ ...DEFAULT_BUDGET, keep });

async function open(path) {
  const home = findHome(tempFolder());
  const [id] = (await importLog(path, { home })).sessions;
  const folder = join(home.sessions, id);
  const stored = await StoredSession.read(folder, {});
  const rebuild = (turn, budget?) => stored.rebuild(stored.turn(turn), budget);
  return { home, id, folder, stored, rebuild };
}

function imported(records, spaces = 0) {
  const path = join(tempFolder(), 'log.jsonl');
  writeFileSync(path, records.map((record) => JSON.stringify(record, null, spaces)).join('\n'));
  return open(path);
}

const everythingIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'latin1'))
    .join();

/** An agent that keeps its last two screenshots, and only the last of its long outputs. */
function pruning(turns) {
  return Array.from({ length: turns }, (_, total) => {
    const messages = [{ role: 'user', content: 'Read the report.' }];
    for (let step = 1; step <= total; step++) {
      const output = step === total ? `OUTPUT-${step} ${'é '.repeat(300)}` : '(pruned)';
      const shown = step > total - 2 ? imageBlock(step) : { type: 'text', text: '[image omitted]' };
      const content = [{ type: 'text', text: output }, shown];
      messages.push(
        { role: 'assistant', content: [{ type: 'tool_use', id: `t${step}`, name: 'read', input: { step } }] },
        { role: 'user', content: [{ type: 'tool_result', tool_use_id: `t${step}`, content }] },
      );
    }
    return { temperature: 0.2, model: 'claude-sonnet-4-5', max_tokens: 99, novel: { a: [1] }, messages };
  });
}

describe("another agent's request", () => {
  test('comes back as the JSON that it sent', async () => {
    const bodies = pruning(6);
    const { rebuild } = await imported(bodies);
    for (const [index, sent] of bodies.entries()) {
      const { body, warnings } = await rebuild(index + 1);
      expect([JSON.stringify(body), warnings]).toEqual([JSON.stringify(sent), []]);
    }
  });

  test('is where a what-if starts: images come back, and pruned text does not', async () => {
    const { body } = await (await imported(pruning(6))).rebuild(6, at('all'));
    const json = JSON.stringify(body);
    expect(json.match(/"type":"image"/g)).toHaveLength(5);
    expect(json.match(/OUTPUT-\d/g)).toEqual(['OUTPUT-5']);
    expect(body).toMatchObject({ temperature: 0.2, novel: { a: [1] } });
  });

  test('and every what-if of it have the length and the images that the rows show', async () => {
    const habits = fc.record({
      looks: fc.array(fc.nat(2), { minLength: 1, maxLength: 5 }),
      usesTools: fc.boolean(),
      removal: fc.constantFrom('placeholder', 'note', 'image', 'messages'),
      marks: fc.boolean(),
    });
    const keeps = fc.constantFrom(0, 1, 3, 'all');
    await fc.assert(
      fc.asyncProperty(habits, fc.integer({ min: 1, max: 3 }), keeps, async (agent, kept, keep) => {
        const exchanges = traffic({
          ...agent,
          task: 'Look.',
          keeps: (number, total) => number > total - kept,
        });
        const { stored, rebuild } = await imported(
          exchanges.map(({ body, response }) => ({ request: body, response })),
        );
        for (const budget of [undefined, at(keep)]) {
          for (const { turn, bytes, sent } of planSession(stored.conversation, stored.model, budget)) {
            const json = JSON.stringify((await rebuild(turn.number, budget)).body);
            if (!budget) expect(json).toBe(JSON.stringify(exchanges[turn.number - 1].body));
            expect(Buffer.byteLength(json)).toBe(bytes);
            expect(json.split('"type":"image"')).toHaveLength(countOf(sent) + 1);
          }
        }
      }),
      { seed: 13, numRuns: 30 },
    );
  });

  test('is asked again unchanged at the N that picks its own images', async () => {
    const bodies = pruning(5);
    const { home, id } = await imported(bodies);
    const asked = [];
    const keys = { claude: () => ({ ask: async ({ body }) => asked.push(body) && { content: [] } }) };
    const handlers = requestHandlers(
      { home, library: new Library(home), keys },
      new AbortController().signal,
    );
    for (const keep of [2, 1]) await handlers.askAgain({ session: id, turn: 5, budget: at(keep) });
    await handlers.askAgain({ session: id, turn: 5 });
    expect(JSON.stringify([asked[0], asked[2]])).toBe(JSON.stringify([bodies[4], bodies[4]]));
    expect(JSON.stringify(asked[1]).match(/"type":"image"|OUTPUT-\d/g)).toEqual([
      'OUTPUT-4',
      '"type":"image"',
    ]);
  });

  test("keeps another maker's form", async () => {
    const url = `data:image/png;base64,${imageBlock(1).source.data}`;
    const content = [{ type: 'image_url', image_url: { url, detail: 'low' } }];
    const body = { model: 'gpt-4o', messages: [{ role: 'user', content }] };
    const { rebuild, folder } = await imported([body]);
    expect((await rebuild(1)).body).toEqual(body);
    expect(everythingIn(folder)).not.toContain(imageBlock(1).source.data);
  });

  test('has an exact length only where the log tells it', async () => {
    const [body] = pruning(3).slice(-1);
    const lengthOf = ({ stored }) =>
      planSession(stored.conversation, stored.model)
        .slice(-1)
        .map((plan) => [plan.bytes, areBytesExact(plan)])[0];
    const bytes = Buffer.byteLength(JSON.stringify(body));
    expect(lengthOf(await imported([{ request: body, response: { content: [] } }]))).toEqual([bytes, true]);
    expect(lengthOf(await imported([{ request: body }], 2))).toEqual([bytes, false]);
  });

  test('is rebuilt, and says so, once its stored body is gone', async () => {
    const { folder, rebuild } = await imported(pruning(3));
    rmSync(join(folder, 'bodies.jsonl'));
    expect((await rebuild(3)).warnings).toEqual([
      'The stored body of turn 3 is missing or damaged.',
      expect.stringContaining('rebuilt'),
    ]);
  });
});

describe('stored bodies', () => {
  test('take linear room, and hold no pixels', async () => {
    const [short, long] = [await imported(pruning(15)), await imported(pruning(45))];
    const sizeOf = ({ folder }) => statSync(join(folder, 'bodies.jsonl')).size;
    expect(sizeOf(long) / sizeOf(short)).toBeLessThan(3.4);
    expect(everythingIn(long.folder)).not.toContain(imageBlock(3).source.data);
  });

  test('give back any series of texts', () => {
    const text = fc.string({ unit: fc.constantFrom('},', '\\n', 'a', 'b', '😀'), maxLength: 20 });
    fc.assert(
      fc.property(fc.array(text), (texts) => {
        const lines = texts.map((each, index) => ({
          turn: index + 1,
          follows: index,
          pieces: differenceFrom(cutText(texts[index - 1] ?? ''), cutText(each)),
        }));
        expect(lines.map(({ turn }) => piecesOfTurn(lines, turn).join(''))).toEqual(texts);
      }),
      { seed: 13 },
    );
  });

  test('hold no credential', async () => {
    const [body] = pruning(1);
    const server = {
      type: 'url',
      name: 'm',
      url: 'https://u:SECRET@a.test/?k=SECRET',
      authorization_token: 'SECRET',
    };
    const request = {
      ...body,
      mcp_servers: [server],
      api_key: 'SECRET',
      extra_headers: { 'x-own': 'SECRET' },
    };
    const { folder, rebuild } = await imported([{ request, headers: { 'x-api-key': 'SECRET' } }]);
    expect(everythingIn(folder)).not.toContain('SECRET');
    expect((await rebuild(1)).warnings).toEqual([expect.stringContaining('credential')]);
  });

  async function throughZip({ folder, home }, leaveOut) {
    const path = join(tempFolder(), 'out.zip');
    await exportSession(folder, path, { home, kind: 'zip', leaveOut });
    return open(path);
  }

  test('come back from a zip', async () => {
    const bodies = pruning(4);
    const copy = await throughZip(await imported(bodies), []);
    expect(await copy.rebuild(4)).toMatchObject({ body: bodies[3], warnings: [] });
  });

  test.each(['text', 'screenshots'])(
    'stay out of a zip without %s, whose figures are the same',
    async (part) => {
      const original = await imported(pruning(4));
      const copy = await throughZip(original, [part]);
      expect(readdirSync(copy.folder)).not.toContain('bodies.jsonl');
      expect(everythingIn(copy.folder).includes('OUTPUT')).toBe(part !== 'text');
      const bytesOf = ({ stored }) =>
        planSession(stored.conversation, stored.model, at(1)).map(({ bytes }) => bytes);
      expect(bytesOf(copy)).toEqual(bytesOf(original));
    },
  );
});

test.each([
  ['Screenshot removed to save tokens', true],
  ['(previous image omitted)', true],
  ['Old screenshot dropped from the context.', true],
  ['Image removed', false],
  ['The screenshot removed the dialog from view', false],
  ['Screenshot taken', false],
])('"%s" stands for an image: %s', (words, isPlaceholder) => {
  expect(textOrPlaceholder(words).type === 'picture').toBe(isPlaceholder);
});
