import { expect, it, vi } from 'vitest';
import { text } from '#shared/log/content';
import { afterStop, brief } from '../../../electron/agent/loop';
import { StoredSession } from '../../../electron/service/stored/stored-session';
import { computer, imagesIn } from '../../support/fake-api';
import { converse } from '../../support/journal';

const look = { thinking: 'Hm.', calls: [computer('screenshot')] };
const tooLong = { error: { status: 400, type: 'invalid_request_error', message: 'prompt is too long' } };
const say = (journal, words) => journal.append({ type: 'message', from: 'user', parts: [text(words)] });

function summarise({ journal, run }) {
  journal.append({ type: 'summary_requested' });
  return brief(run);
}

it('goes on from the task, the summary and waiting messages once text fills the window', async () => {
  const script = [look, look, { text: 'Two looks.' }, look];
  const talk = await converse({ script }, { model: 'claude-haiku-4-5' });
  const { api, journal } = talk;
  await talk.exchange(2);
  say(journal, 'Read this. '.repeat(80_000));
  await expect(talk.ask()).rejects.toMatchObject({ ending: { outcome: 'context_full' } });

  say(journal, 'Hurry');
  const spend = vi.spyOn(talk.run.allowance, 'spend');
  await summarise(talk);
  const [{ body: asked }] = api.received.splice(-1);
  expect(imagesIn(asked)).toEqual([]);
  expect(spend).toHaveBeenCalledOnce();
  expect(talk.activities).toContainEqual({ kind: 'summarising' });

  const ids = await talk.exchange(2);
  expect(api.received.at(-2).body.messages).toMatchObject([
    { content: [text(expect.stringMatching(/^Look around\n.*Two looks\.$/s)), text('Hurry')] },
  ]);
  expect(imagesIn(api.received.at(-1).body)).toEqual(ids);

  const stored = await StoredSession.read(journal.folder, {});
  for (const [index, { raw }] of api.received.entries()) {
    const { body } = await stored.rebuild(stored.turn(index + 1));
    expect(JSON.stringify(body) === raw).toBe(true);
  }
});

it('ends as context_full when a reply runs into the window', () => {
  const next = afterStop({ stopReason: 'model_context_window_exceeded' }, 1, 2);
  expect(next).toMatchObject({ action: 'discard_and_end', ending: { outcome: 'context_full' } });
});

it('halves a record that does not fit, and passes on the earlier summary', async () => {
  const talk = await converse({ script: [tooLong, { text: 'Short' }] });
  talk.journal.append({ type: 'summarised', text: 'Long ago' });
  say(talk.journal, 'So on. '.repeat(20_000));
  await summarise(talk);
  const [first, second] = talk.api.received.map(({ raw }) => raw);
  expect(second.length / first.length).toBeCloseTo(0.5, 1);
  expect(second).toContain('An earlier summary:\\nLong ago');
  expect(talk.conversation.run.wantsSummary).toBe(false);
});

it.each([
  [tooLong, /prompt is too long/],
  [{}, /empty/],
  [{ text: 'Half', stop: 'max_tokens' }, /ended early/],
])('keeps the history and the offer when the summary is %j', async (step, reason) => {
  const talk = await converse({ script: [step] });
  await expect(summarise(talk)).rejects.toMatchObject({
    ending: { outcome: 'context_full', reason: expect.stringMatching(reason) },
  });
  expect(talk.conversation.next.start.blocks).toBe(0);
});

it('gives back the N that the filling window stepped down', async () => {
  const talk = await converse({ script: [look, tooLong, look, { text: 'A look.' }] });
  await talk.exchange(2);
  expect(talk.conversation.budget.keep).toBe(0);
  await summarise(talk);
  expect(talk.conversation.budget.keep).toBe(3);
});
