import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { costOf } from '#shared/models/cost';
import { findModel, modelIds } from '#shared/models/models';
import { planAsSent } from '#shared/plan/plan';
import { likenessOf } from '#shared/variant/likeness';
import { planAt, priceCeiling } from '#shared/variant/price';
import { askRepeatedly, describeTries, groupAnswers, whyTooManyTries } from '#shared/variant/repeats';
import { requestToAsk } from '../../../electron/service/stored/resending';
import { StoredSession } from '../../../electron/service/stored/stored-session';
import { computer } from '../../support/fake-api';
import { converse } from '../../support/journal';
import { tempFolder } from '../../support/temp';
import { sortIntoSessions } from '../import/other-agent';

const CLICK = { thinking: 'There it is.', calls: [computer('left_click', { coordinate: [10, 20] })] };

/** Four turns at N = 2: as our own session, or as the same bodies from another agent. */
async function recorded(whose, chosen = {}) {
  const talk = await converse({ script: () => CLICK }, { keep: 2, ...chosen });
  await talk.exchange(4);
  let { folder } = talk.journal;
  if (whose === 'another agent') {
    const sessions = tempFolder();
    const bodies = talk.api.received.map(({ raw }) => ({ body: JSON.parse(raw) }));
    const [{ conversation }] = await sortIntoSessions(sessions, bodies);
    folder = `${sessions}/${conversation.header.id}`;
  }
  const stored = await StoredSession.read(folder, {});
  const turn = stored.turn(4);
  // A proxy would have recorded this header.
  turn.envelope.setup.betas = talk.conversation.next.envelope.setup.betas;
  const ask = async (edits, changes?) => {
    const budget = changes && { ...turn.request.budget, ...changes };
    const answer = await talk.run.claude.ask(await requestToAsk(stored, turn, { budget, edits }));
    return { answer, ...talk.api.received.at(-1) };
  };
  return { ...talk, stored, turn, ask };
}

const WHOSE = ['ours', 'another agent'];
const CROSSINGS = WHOSE.flatMap((whose) =>
  ['claude-sonnet-5-5', 'claude-haiku-4-5'].map((from) => [whose, from]),
);

test.each(CROSSINGS)('every model takes a turn of %s on %s, within its ceiling', async (whose, from) => {
  const { ask, stored, turn, conversation } = await recorded(whose, { model: from, effort: 'max' });
  const record = { ...planAsSent(stored.conversation, turn, stored.model), model: stored.model };
  for (const model of modelIds({}).filter((id) => id !== from)) {
    const edits = { model, system: 'Be careful. '.repeat(2000) };
    const { answer, body, raw } = await ask(edits, { keep: 3 });
    expect(body.model).toBe(model);
    expect(raw).not.toContain('"signature"');
    expect(raw.includes('"toolset_name"')).toBe(findModel(model).computerTool.includes('toolset'));
    expect(likenessOf(answer.content, conversation.turns[3].reply.content)).toBe('same');
    const { price } = findModel(model);
    if (!price) continue;
    const longest = costOf({ ...answer.usage, output: body.max_tokens }, price);
    expect(priceCeiling(planAt({ keep: 3 }, record), record, edits)).toBeGreaterThan(longest);
  }
});

test.each(WHOSE)('an edit to a turn of %s changes that and nothing else', async (whose) => {
  const { ask, api } = await recorded(whose);
  const unmarked = (json) => JSON.parse(json, (key, value) => (key === 'cache_control' ? undefined : value));
  const sent = unmarked(api.received[3].raw);
  const edited = async (edits) => unmarked((await ask(edits)).raw);
  const words = (text) => ({ type: 'text', text });

  expect((await ask({ model: sent.model })).raw).toBe(api.received[3].raw);
  const added = await edited({ system: 'Read twice.' });
  expect(added.system.map(({ text }) => text).join('\n\n')).toBe(`${sent.system[0].text}\n\nRead twice.`);
  expect({ ...added, system: sent.system }).toEqual(sent);
  expect(JSON.stringify((await edited({ wholeSystem: 'Only this.' })).system)).toMatch(
    /^[^.]*Only this\.[^.]*$/,
  );
  expect(await edited({ lastMessage: 'Find the code' })).toEqual({
    ...sent,
    messages: sent.messages.with(0, { role: 'user', content: [words('Find the code')] }),
  });
  const last = sent.messages.at(-1);
  expect(await edited({ message: 'It was 42.' })).toEqual({
    ...sent,
    messages: sent.messages.with(-1, { ...last, content: [...last.content, words('It was 42.')] }),
  });
});

test('a model that would get smaller screenshots is refused', async () => {
  const { ask } = await recorded('ours', { size: { width: 1920, height: 1080 } });
  await expect(ask({ model: 'claude-haiku-4-5' })).rejects.toThrow('its clicks would be out of place');
});

const click = (x) => ({
  content: [
    { type: 'tool_use', id: 'a', name: 'computer', input: { action: 'left_click', coordinate: [x, 5] } },
  ],
});

test('a failed repeat loses no other, and a stop sends no more', async () => {
  const results = [click(100), new Error('Overloaded'), click(300), click(305), null, click(100)];
  const ask = async () => {
    const result = results.shift();
    if (result instanceof Error) throw result;
    return result && { answer: result, warnings: [] };
  };
  const tries = await Readable.from(askRepeatedly(ask, 6, { aborted: false })).toArray();
  expect(describeTries(tries, click(100).content)).toBe(
    '1 of 3 answers acted as recorded; 2 acted alike; 1 failed; 1 cancelled.',
  );
  expect(await Readable.from(askRepeatedly(ask, 6, { aborted: true })).toArray()).toEqual([]);
  expect(results).toHaveLength(1);
});

test('an answer that is near a near one is not counted as recorded', () => {
  const groups = groupAnswers([108, 116, 92].map(click), click(100).content);
  expect(groups.map(({ isAsRecorded, answers }) => [isAsRecorded, answers.length])).toEqual([
    [true, 2],
    [false, 1],
  ]);
});

test('the limits are on values of N, and on requests in all', () => {
  expect([whyTooManyTries(5, 20), whyTooManyTries(8, 12)]).toEqual([undefined, undefined]);
  expect(whyTooManyTries(9, 1)).toContain('9 values of N');
  expect(whyTooManyTries(6, 17)).toContain('102 requests');
});
