import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { spellOut } from '#shared/budget/selection';
import { symptomAt } from '#shared/findings/symptoms';
import { storePicture } from '../../../electron/agent/pictures';
import { appPaths } from '../../../electron/paths';
import { StoredSession } from '../../../electron/service/stored/stored-session';
import { SEED } from '../../support/arbitraries';
import { createJournal, frameOf } from '../../support/journal';
import { click, LOOK, played, screen, type } from '../../support/sessions/played';

const marksIn = (conversation) =>
  conversation.turns.flatMap(({ number }) => {
    const symptom = symptomAt(conversation, number);
    return symptom ? `${number}: ${symptom.label}` : [];
  });
const marks = (turns) => marksIn(played(turns));
const budget = (options) => ({ type: 'budget', budget: options });
const AWAY = [
  [LOOK, 1],
  [click(10), 2],
  [click(20), 3],
  [click(30), 4],
];
const CARET = [400, 200, 408, 224];
const CLOCK = [1232, 776, 1264, 792];

it('marks a return to a lost screen, and not to one that is still sent', () => {
  const back = [...AWAY, [click(40), 1]];
  expect(symptomAt(played(back), 5)).toMatchObject({ kind: 'went_back', image: 1, lastSentTurn: 4 });
  expect(marks([budget({ keep: 4 }), ...back])).toEqual([]);
  expect(marks([budget({ keep: 3, pins: [1] }), ...back])).toEqual([]);
  expect(marks([budget({ keep: 0 }), ...back])).toEqual([]);
});

it('takes a recalled image for one that is sent', () => {
  expect(
    marks([...AWAY, [{ image: 1 }, { ...screen(1), kind: 'zoom' }, 'recall_image'], [click(40), 1]]),
  ).toEqual([]);
});

it('marks the turn that acted, where an agent looks in a turn of its own', () => {
  expect(
    marks([...AWAY, [{ ref: 'back' }, undefined, 'browser_click'], [{}, 1, 'browser_take_screenshot']]),
  ).toEqual(['5: Back to image 1']);
});

it('marks a repeat only if the screen stays', () => {
  expect(
    marks([
      [LOOK, 1],
      [click(10), 1],
      [click(10), 1],
      [click(10), 2],
      [click(20), 2],
    ]),
  ).toEqual(['3: Repeats turn 2']);
});

it('raises no alarm on waits, looks and shell commands', () => {
  const wait = { action: 'wait', duration: 1 };
  const poll = [
    [{ command: 'ls' }, undefined, 'bash'],
    [LOOK, 1],
  ];
  expect(marks([...AWAY, [wait, 1], [wait, 1], [LOOK, 1], [LOOK, 1], ...poll, ...poll])).toEqual([]);
});

it('sees through a caret and a clock, but not through typing or a ticked box', () => {
  const twice = (action, ...regions) =>
    marks([
      [LOOK, 1],
      [action, 2],
      [action, screen(3, ...regions)],
    ]);
  expect(twice(click(10), CARET, CLOCK)).toEqual(['3: Repeats turn 2']);
  expect(twice(type('i'), CLOCK)).toEqual(['3: Repeats turn 2']);
  expect(twice(type('i'), CARET)).toEqual([]);
  expect(twice(click(10), [400, 200, 416, 216])).toEqual([]);
});

it('knows a lost screen again whose caret and clock have changed, but not one with another word', async () => {
  const journal = await createJournal();
  const shoot = async (...regions) => {
    const frame = frameOf(0, { width: 640, height: 400 });
    for (const [x, y, width, height] of regions)
      for (let row = y; row < y + height; row++)
        frame.pixels.fill(255, (row * 640 + x) * 4, (row * 640 + x + width) * 4);
    const image = await storePicture(journal, { kind: 'screenshot', frame });
    journal.append({ type: 'message', from: 'app', parts: [image] });
    return image;
  };
  const turns = [[LOOK, await shoot()]];
  for (const x of [10, 110, 210]) turns.push([click(x), await shoot([x, 100, 90, 200])]);
  const blinked = await shoot([301, 60, 1, 18], [600, 380, 20, 12]);
  await shoot([0, 0, 640, 400]);
  const reworded = await shoot([301, 60, 30, 18]);
  expect(marks([...turns, [click(1), blinked]])).toEqual(['5: Back to image 1']);
  expect(marks([...turns, [click(1), reworded]])).toEqual([]);
});

it('never matches images whose pixels the log lacks', () => {
  const blank = { ...screen(1), absence: { reason: 'snipped' } };
  expect(
    marks([
      [LOOK, blank],
      [click(10), blank],
      [click(10), blank],
    ]),
  ).toEqual([]);
});

it('finds none in the sample', async () => {
  const { conversation } = await StoredSession.read(join(appPaths.resources, 'sample'), {});
  expect(marksIn(conversation)).toEqual([]);
});

it('agrees with a search of every earlier turn', () => {
  const check = (screens, keep, batch, pin) => {
    const conversation = played([
      budget({ keep, batch, pins: [pin] }),
      ...screens.map((shown, x) => [click(x), shown]),
    ]);
    const sent = conversation.turns.map(({ request }) =>
      spellOut(request.sent).map((image) => screens[image - 1]),
    );
    const expected = screens.map(
      (shown, at) =>
        shown !== screens[at - 1] && !sent[at].includes(shown) && sent.slice(0, at).flat().includes(shown),
    );
    expect(screens.map((_, at) => symptomAt(conversation, at + 1)?.kind === 'went_back')).toEqual(expected);
  };
  const anyScreens = fc.array(fc.nat(5), { maxLength: 20, size: 'max' });
  fc.assert(
    fc.property(anyScreens, fc.nat(4), fc.integer({ min: 1, max: 3 }), fc.integer({ min: 1, max: 9 }), check),
    { ...SEED, numRuns: 60 },
  );
});
