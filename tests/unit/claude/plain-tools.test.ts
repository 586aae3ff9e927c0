import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { isCacheKnown } from '#shared/findings/row-figures';
import { unknownsOf } from '#shared/findings/unknowns';
import { Preview } from '#shared/forecast/preview';
import { ReplyBlock } from '#shared/log/content';
import { BaseUrl, describeKeyRoute, parseBaseUrl } from '#shared/models/base-url';
import { modelOf } from '#shared/models/models';
import { Action } from '#shared/tools/calls';
import { plainBash, plainComputer, plainEditor } from '#shared/tools/plain';
import { runLiveCheck } from '../../../electron/agent/live-check';
import { summarise } from '../../../electron/agent/summarise';
import { PlainReply } from '../../../electron/claude/plain-reply';
import { judgeCache } from '../../../electron/cli/check/cache-share';
import { chooseServer } from '../../../electron/service/model-server';
import { askOnce, countOnce, requestToAsk, requestToCount } from '../../../electron/service/stored/resending';
import { StoredSession } from '../../../electron/service/stored/stored-session';
import { resumeSweep, startSweep } from '../../../electron/service/sweeps/open';
import { findHome } from '../../../electron/store/home';
import { loadSettings, saveSettings } from '../../../electron/store/settings';
import { askToStop } from '../../../electron/store/sweeps';
import { bash, call, computer, startFakeApi } from '../../support/fake-api';
import { MemoryBackend } from '../../support/memory-backend';
import { createService, until } from '../../support/service';
import { tempFolder } from '../../support/temp';

const PRICE = { input: 1, output: 2, cacheRead: 0 };
const models = { qwen: { plainTools: true } };
const look = { calls: [computer('screenshot')] };
const withoutUsage = ({ usage: _, ...event }) =>
  event.message ? { ...event, message: { ...event.message, usage: undefined } } : event;

/** A session on a server that only the saved settings name, with no key unless one is given. */
async function runOn(script, saved = {}, { plain = true, key = undefined } = {}) {
  const api = await startFakeApi({ script, plain, key: plain ? undefined : key });
  for (const name of ['ANTHROPIC_BASE_URL', 'ANTHROPIC_AUTH_TOKEN']) vi.stubEnv(name, undefined);
  vi.stubEnv('ANTHROPIC_API_KEY', key);
  onTestFinished(async () => {
    vi.unstubAllEnvs();
    await api.close();
  });
  const home = findHome(tempFolder());
  await saveSettings(home, { baseUrl: `${api.url}/v1/`, model: 'qwen', models, network: false, ...saved });
  const service = await createService(home, new MemoryBackend());
  const session = await service.sessions.start({ task: 'Do it', settings: {} });
  const ending = await session.ending;
  const { conversation, header, folder } = session.journal;
  const stored = await StoredSession.read(folder, (await loadSettings(home)).models);
  const notices = conversation.events.flatMap((event) => (event.type === 'notice' ? event.text : []));
  const refusals = () => api.received.flatMap(({ error }) => error ?? []);
  return { api, home, service, ending, conversation, id: header.id, stored, notices, refusals };
}

describe('a model with plain tools', () => {
  it.each([0, 2])('runs at N = %i, and the preview is each request to the byte', async (keep) => {
    const script = [look, look, { calls: [bash('ls /tmp')] }, look, { text: 'Done' }];
    const run = await runOn(script, { keep, effort: 'high', serverClearing: true, recall: true });
    expect([run.ending.outcome, run.refusals()]).toEqual(['finished', []]);
    const preview = new Preview(run.conversation, run.stored.model);
    const lengths = run.api.received.map(({ raw }) => Buffer.byteLength(raw));
    for (const rows of [preview.asSent, preview.whatIf({ ...run.conversation.budget, serverClearing: true })])
      expect(rows.map(({ bytes }) => bytes)).toEqual(lengths);
    for (const [index, turn] of run.stored.conversation.turns.entries())
      expect(JSON.stringify((await run.stored.rebuild(turn)).body)).toBe(run.api.received[index].raw);
    expect(run.api.received.at(-1).raw.match(/"type":"image"/g) ?? []).toHaveLength(keep);
  });

  it('has no share of the cache to check, since its server reports none', async () => {
    const { stored, conversation } = await runOn([look, look, look, { text: 'Done' }]);
    const run = { number: 1, folder: stored.folder, preview: new Preview(conversation, stored.model) };
    const { failures } = judgeCache([run], 10);
    expect(failures).toMatchObject([{ cause: expect.stringContaining('this server reports no reads') }]);
    expect(failures[0]).not.toHaveProperty('actual');
  });

  it('keeps the judge, a child, a fork, a summary, Ask again and the live check plain', async () => {
    const script = ({ index, body }) => {
      if (!body.tools) return { text: '{"verdict": "pass", "reason": "Yes."}' };
      return [look, { calls: [call('spawn_agent', { task: 'Help' })] }][index];
    };
    const { service, stored, ending, id, home, refusals, api } = await runOn(script, {
      judge: 'It is done',
      agents: true,
    });
    expect(ending.verdict.result).toBe('pass');
    expect(api.received.some(({ raw }) => raw.includes('You are a child agent'))).toBe(true);

    const settings = await loadSettings(home);
    await runLiveCheck(service.keys.claude(stored.model), settings, stored.model, () => {});
    // A stored session stays plain, whatever the settings come to say.
    await saveSettings(home, { models: {} });
    const fork = await service.sessions.fork(id, { turn: 2, rules: { recall: true } });
    expect((await fork.ending).outcome).toBe('finished');
    const { signal } = new AbortController();
    const { model } = stored;
    const writer = { claude: service.keys.claude(model), model, allowance: { spend() {} }, onActivity() {} };
    await summarise({ ...writer, journal: fork.journal, signal });
    const [, turn] = stored.conversation.turns;
    const budget = { ...stored.conversation.budget, serverClearing: true };
    await askOnce(service.keys, await requestToAsk(stored, turn, { budget }), signal);
    expect(refusals()).toEqual([]);
    await expect(countOnce(service.keys, await requestToCount(stored, turn), signal)).rejects.toThrow(
      'This server does not count tokens',
    );
  });

  it('takes over a turn of Claude’s, and hands one back', async () => {
    const script = [{ thinking: 'Hm', ...look }, { text: 'Done' }];
    const { signal } = new AbortController();
    const key = 'sk-ant-fake-key';
    const claude = await runOn(script, { model: 'claude-sonnet-5-5' }, { plain: false, key });
    const qwen = await runOn(script, {}, { key });
    for (const [from, to] of [
      [claude, qwen],
      [qwen, claude],
    ]) {
      const edits = { model: to.stored.model.id };
      const request = await requestToAsk(from.stored, from.stored.conversation.turns[1], { edits });
      await askOnce(to.service.keys, request, signal);
      const [own, , moved] = to.api.received.map(({ body }) => [body.tools, body.thinking]);
      expect(moved).toEqual(own);
    }
  });

  it('copes with no usage, one id for every call, and unsigned thinking', async () => {
    const mangle = (event) => {
      if (event.delta?.type === 'signature_delta') return { type: 'ping' };
      if (event.content_block?.id) return { ...event, content_block: { ...event.content_block, id: 'c0' } };
      return withoutUsage(event);
    };
    const step = {
      content: [{ type: 'thinking', thinking: 'Hm', signature: '' }],
      calls: [computer('screenshot'), bash('ls /tmp')],
      mangle,
    };
    const run = await runOn([step, step, { text: 'Done', mangle }], {
      models: { qwen: { plainTools: true, price: PRICE } },
    });
    expect([run.ending.outcome, run.refusals()]).toEqual(['finished', []]);
    const ids = run.conversation.turns.flatMap(({ steps }) => steps.map((each) => each.call.id));
    expect(new Set(ids).size).toBe(4);
    expect(run.conversation.turns[0].reply.content[0].type).toBe('thinking');
    expect(run.notices).toEqual([expect.stringMatching(/spend limit does not hold.*no usage/)]);
    expect((await run.service.listSessions()).find(({ id }) => id === run.id).cost).toBeNull();
  });

  it('says what is not known, and holds the spend limit once it can', async () => {
    const { conversation, stored, notices } = await runOn([look, { text: 'Done' }]);
    const preview = new Preview(conversation, stored.model);
    expect(unknownsOf(preview).map(({ name }) => name)).toEqual([
      'price',
      'image tokens',
      'cache',
      'context limit',
    ]);
    expect([preview.total(), preview.asSent.some(isCacheKnown)]).toEqual([null, false]);
    expect(notices).toEqual([expect.stringContaining('the price of qwen is not known')]);
    expect(modelOf({ model: 'claude-sonnet-5-5', plainTools: true }).price).toBeNull();

    const priced = await runOn(() => look, {
      maxCost: 0.001,
      models: { qwen: { plainTools: true, price: PRICE } },
    });
    expect([priced.ending.outcome, priced.notices]).toEqual(['limit', []]);
  });

  it('is what a refusal of the extras points to', async () => {
    const { ending, api } = await runOn([], { models: {} });
    expect(ending.reason).toMatch(/anthropic-beta\. .*turn on Plain tools/);
    expect(api.received).toHaveLength(1);
  });
});

describe('the plain schemas', () => {
  it('offer every action with its fields, and the size of the screen', () => {
    const { description, input_schema: schema } = plainComputer({ width: 1024, height: 768 });
    expect(description).toContain('1024×768');
    expect(description).toContain('- key(text, repeat?): Presses');
    expect(schema.required).toEqual(['action']);
    for (const { shape } of Action.options) {
      expect(Object.keys(schema.properties)).toEqual(expect.arrayContaining(Object.keys(shape)));
      expect(schema.properties.action.enum).toEqual(expect.arrayContaining([...shape.action._zod.values]));
    }
    expect(schema.properties.coordinate).toMatchObject({
      items: { type: 'number' },
      minItems: 2,
      maxItems: 2,
    });
  });

  it('give every field a type and a meaning', () => {
    for (const tool of [plainComputer({ width: 800, height: 600 }), plainBash(), plainEditor()]) {
      expect(tool.description).not.toContain('undefined');
      for (const field of Object.values(tool.input_schema.properties))
        expect([typeof field.type, Boolean(field.description ?? field.enum)]).toEqual(['string', true]);
    }
  });
});

describe('a streamed reply', () => {
  const replyOf = (events) => {
    const reply = new PlainReply({});
    for (const event of events) reply.add(event);
    return reply.finish();
  };

  it('is no answer until it has ended', () => {
    expect(() => replyOf([{ type: 'message_start', message: {} }])).toThrow('ended before');
  });

  it('always comes to blocks that the log takes, with usable ids', () => {
    const type = fc.constantFrom('text', 'thinking', 'tool_use', 'other');
    const junk = fc.oneof(fc.string(), fc.jsonValue());
    const piece = fc.record(
      { type, id: junk, name: junk, text: junk, partial_json: junk },
      { requiredKeys: [] },
    );
    const event = fc.record({
      type: fc.constantFrom('content_block_start', 'content_block_delta', 'message_delta'),
      index: fc.nat(2),
      content_block: piece,
      delta: piece,
      usage: junk,
    });
    const holds = (events) => {
      const content = ReplyBlock.array().parse(replyOf([...events, { type: 'message_stop' }]).content);
      const ids = content.flatMap((block) => block.id ?? []);
      expect([...new Set(ids)].filter((id) => /^[\w-]+$/.test(id))).toEqual(ids);
    };
    fc.assert(fc.property(fc.array(event), holds), { seed: 1 });
  });
});

describe('the base URL', () => {
  it.each(['', '/', '/v1', '/v1/', '/v1/messages', '/V1/Messages/ '])('drops a pasted %j', (route) => {
    expect(parseBaseUrl(` HTTP://Localhost:8080/llm${route}`)).toBe('http://localhost:8080/llm');
  });

  it.each([
    ['localhost:8080', 'not an http or https'],
    ['https://me:secret@gateway.example', 'name or password'],
    ['https://gateway.example?key=secret', 'a ? or #'],
    ['http://localhost/v1/chat/completions', 'OpenAI'],
  ])('refuses %s', (address, words) => {
    expect(() => parseBaseUrl(address)).toThrow(words);
    expect(BaseUrl.safeParse(address).error.message).not.toContain('secret');
  });

  it('is refused, or comes to a bare address', () => {
    const holds = (text) => {
      expect(BaseUrl.safeParse(text).data ?? '').toMatch(/^$|^https?:\/\/[^?#\s]+$/);
    };
    fc.assert(fc.property(fc.oneof(fc.string(), fc.webUrl({ withQueryParameters: true })), holds), {
      seed: 1,
    });
  });

  it('gets the key only if the settings allow it', async () => {
    const key = 'sk-ant-private';
    const headersWith = async (sendKey) =>
      JSON.stringify((await runOn([], { sendKey }, { key })).api.received[0].headers);
    expect(await headersWith(true)).toContain(key);
    expect(await headersWith(false)).not.toContain(key);
    expect(describeKeyRoute('http://gpu.example:8080/x', true)).toContain(
      'http://gpu.example:8080, unencrypted',
    );
    expect(describeKeyRoute('http://localhost:8080', true)).not.toContain('unencrypted');
  });

  it('withholds the key too when the environment names the server of the settings', async () => {
    const { service, api } = await runOn([], { sendKey: false }, { key: 'sk-ant-private' });
    vi.stubEnv('ANTHROPIC_BASE_URL', api.url);
    await (await service.sessions.start({ task: 'Again', settings: {} })).ending;
    expect(api.received).toHaveLength(2);
    expect(JSON.stringify(api.received[1].headers)).not.toContain('sk-ant-private');
  });

  it('keeps its session from any other server, until the flag moves it', async () => {
    const { service, home, api, id, stored } = await runOn([], {}, { key: 'sk-ant-private' });
    const { sessions, keys } = service;
    const other = await startFakeApi({ plain: true });
    onTestFinished(() => other.close());
    await saveSettings(home, { baseUrl: other.url });
    const goOn = async () => {
      await sessions.command(id, { type: 'send', text: 'Go on' });
      return sessions.find(id).ending;
    };
    const refusal = `This ran on ${api.url}, but requests now go to ${other.url}`;
    expect((await goOn()).reason).toContain(refusal);
    await expect(sessions.claim(id)).rejects.toThrow(refusal);
    await expect(sessions.fork(id, { turn: 1, edits: { model: 'qwen-typo' } })).rejects.toThrow(refusal);
    const request = await requestToAsk(stored, stored.conversation.turns[0], {});
    await expect(askOnce(keys, request, new AbortController().signal)).rejects.toThrow(refusal);
    expect(other.received).toEqual([]);

    chooseServer(other.url);
    expect((await goOn()).outcome).toBe('finished');
    expect(readFileSync(join(stored.folder, 'server.json'), 'utf8')).toContain(other.url);
    expect([api.received.length, other.received.length]).toEqual([1, 1]);
  });

  it('keeps a sweep from any other server', async () => {
    const { service, home, api } = await runOn([{ text: 'Done' }, { hang: true }]);
    const tasks = [{ name: 'Look', instructions: 'Look' }];
    const plan = { file: 'a.yaml', tasks, keeps: [3], repeat: 1, parallel: 1, settings: {} };
    const sitting = await startSweep(service, plan);
    const running = sitting.run();
    await until(() => api.received.length === 2);
    await askToStop(home, sitting.sweep.id);
    await running;
    await saveSettings(home, { baseUrl: `${api.url}/other` });
    await expect(resumeSweep(service, sitting.sweep.id)).rejects.toThrow(`This ran on ${api.url}, but`);
  });

  it('yields to the environment, and is never in the log', async () => {
    const { service, conversation, api } = await runOn([]);
    expect(JSON.stringify(conversation.events)).not.toContain(api.url);
    const other = await startFakeApi({ plain: true });
    onTestFinished(() => other.close());
    vi.stubEnv('ANTHROPIC_BASE_URL', `${other.url}/v1/messages`);
    await (await service.sessions.start({ task: 'Again', settings: {} })).ending;
    expect([api.received.length, other.received.length]).toEqual([1, 1]);
  });
});
