import { describe, expect, test } from 'vitest';
import { call } from '../../support/fake-api';
import { useFakeApi } from '../../support/journal';
import {
  answeringServer,
  messageOf,
  ofType,
  proxyTo,
  QUESTION,
  repliesIn,
  screenshot,
  sendJson,
} from './rig';

const TURNS = 6;
const tools = [{ name: 'look', input_schema: { type: 'object' } }];

const withResult = (content) => (step) => [
  step[0],
  { role: 'user', content: [{ ...step[1].content[0], content }] },
];
const replacingOld = (content) => (task, steps) => [
  task,
  ...steps.slice(0, -2).flatMap(withResult(content)),
  ...steps.slice(-2).flat(),
];

/** A step is a reply and its result. Each of these keeps the last two screenshots. */
const PRUNERS = {
  placeholders: replacingOld([{ type: 'text', text: '[image removed]' }]),
  'images dropped': replacingOld([]),
  'whole messages deleted': (task, steps) => [task, ...steps.slice(-2).flat()],
  'a sliding window': (task, steps) => [
    steps.length > 2 ? { role: 'user', content: `(${steps.length - 2} steps omitted)` } : task,
    ...steps.slice(-2).flat(),
  ],
};

function agent(client, task, prune, shadeAt) {
  const steps = [];
  const replies = [];
  async function turn() {
    const messages = prune({ role: 'user', content: task }, steps);
    const { content } = await client.messages.stream({ ...QUESTION, tools, messages }).finalMessage();
    const result = {
      type: 'tool_result',
      tool_use_id: content[1].id,
      content: [screenshot(shadeAt(steps.length))],
    };
    steps.push([
      { role: 'assistant', content },
      { role: 'user', content: [result] },
    ]);
    replies.push(content[0].text);
  }
  return { turn, replies };
}

const imagesSent = ({ sent }) => sent.reduce((sum, [first, last]) => sum + last - first + 1, 0);

describe.each(Object.keys(PRUNERS))('three agents that prune with %s', (pruner) => {
  test.each([
    ['in turn, with their own tasks', { concurrent: false, same: false }],
    ['in turn, with the same task and screen', { concurrent: false, same: true }],
    ['at once, with their own tasks', { concurrent: true, same: false }],
    ['at once, with the same task and screen', { concurrent: true, same: true }],
  ])('get a session each: %s', async (_, { concurrent, same }) => {
    const api = await useFakeApi({
      script: ({ index }) => ({ text: `Reply ${index}`, calls: [call('look')] }),
    });
    const proxy = await proxyTo(api.url);
    const agents = [1, 2, 3].map((number) =>
      agent(proxy.client(), `Task ${same ? '' : number}`, PRUNERS[pruner], (step) =>
        same ? 255 : number * 50 + step,
      ),
    );

    const takeTurns = async (group) => {
      for (let round = 0; round < TURNS; round++) for (const { turn } of group) await turn();
    };
    await Promise.all(concurrent ? agents.map((one) => takeTurns([one])) : [takeTurns(agents)]);

    const logs = await proxy.recorded();
    expect(proxy.problems).toEqual([]);
    expect(logs.map(repliesIn).sort()).toEqual(agents.map(({ replies }) => replies).sort());
    for (const events of logs) expect(ofType(events, 'request').map(imagesSent)).toEqual([0, 1, 2, 2, 2, 2]);
  });
});

test("each of the SDK's server-side threads is a session, whose later requests are partial", async () => {
  const upstream = await answeringServer((response, count) =>
    sendJson(response, messageOf(`Reply ${count}`, `msg_${count}`)),
  );
  const proxy = await proxyTo(upstream.url);
  const threads = [1, 2].map(() =>
    proxy.client().beta.messages.thread({ model: QUESTION.model, max_tokens: 100 }),
  );

  for (const content of ['Hello', 'Go on', 'Go on']) {
    for (const thread of threads) await thread.send({ role: 'user', content });
  }

  expect(JSON.parse(upstream.seen[2].body)).toMatchObject({ thread: { type: 'continue' }, messages: [{}] });
  const logs = await proxy.recorded();
  expect(logs.map(repliesIn)).toEqual([
    ['Reply 1', 'Reply 3', 'Reply 5'],
    ['Reply 2', 'Reply 4', 'Reply 6'],
  ]);
  for (const events of logs) {
    expect(ofType(events, 'request').map(({ foreign }) => foreign.evidence)).toEqual([
      'seen',
      'partial',
      'partial',
    ]);
  }
});
