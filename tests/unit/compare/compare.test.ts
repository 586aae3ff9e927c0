import fc from 'fast-check';
import { expect, it } from 'vitest';
import { compare, isMoreAlike } from '#shared/compare/compare';
import { FIGURE_ROWS } from '#shared/compare/figures';
import { withPictures } from '#shared/compare/shown';
import { detailsOf, headlineOf, spellCall } from '#shared/compare/words';
import { text } from '#shared/log/content';
import { Conversation } from '#shared/log/conversation';
import { NO_USAGE } from '#shared/models/cost';
import { anyLog, MODEL, SEED } from '../../support/arbitraries';
import { click, LOOK, played, type } from '../../support/sessions/played';

const run = (conversation, isHeld = false) => ({ conversation, model: MODEL, models: {}, isHeld });
const between = (a, b) => compare(run(a), run(b));
const OPENING = [
  [LOOK, 1],
  [click(10), 2],
  [click(20), 3],
  [click(30), 4],
];
const budget = (options) => ({ type: 'budget', budget: options });

it('takes ids, thinking, narration and pixels for no difference, and says that pixels were not read', () => {
  const comparison = between(
    played([...OPENING, 'Done.']),
    played([...OPENING.with(1, [click(10), 9]), ' Done.\n']),
  );
  expect(comparison).toMatchObject({ firstDifference: null, difference: null, sentDifferences: [] });
  expect(comparison.caveats).toEqual([expect.stringContaining('not the same file came with turn 3')]);
});

it('names the turn of a fork whose pin changed the action, and counts only its own turns', () => {
  const original = played([...OPENING, [type('0000'), 5], 'Done.']);
  const header = { fork: { session: original.header.id, turn: 5 } };
  const fork = played(
    [...OPENING, { type: 'forked' }, budget({ keep: 3, pins: [1] }), [type('4821'), 6], 'Done.'],
    { header },
  );
  const comparison = between(original, fork);
  expect(comparison).toMatchObject({
    firstDifference: 5,
    difference: 'action',
    sentDifferences: [{ input: 'images', turn: 5, a: '2–4', b: '1, 3–4' }],
    a: { outcome: 'finished', turns: 6, tokens: 6120, basis: 'reported', at: { elided: [[1, 1]], pins: [] } },
    b: { turns: 6, inheritedTurns: 4, tokens: 2040, at: { elided: [[2, 2]], pins: [1] } },
  });
  expect(comparison.b.cost).toBeCloseTo(comparison.a.cost / 3, 8);
  expect(detailsOf(comparison)).toContain(
    'Where they part, only A was sent image 2, and only B was sent image 1.',
  );
  const cost = Object.fromEntries(FIGURE_ROWS).Cost;
  expect([comparison.a, comparison.b].map((run) => cost(run).includes('since the fork'))).toEqual([
    false,
    true,
  ]);
  const { tiles } = withPictures(comparison, original, fork).pictures.b;
  expect(tiles.map(({ isSent, differs }) => [isSent, differs])).toEqual([
    [true, true],
    [false, true],
    [true, false],
    [true, false],
  ]);
});

it('names the tools of two runs that have different ones', () => {
  const { sentDifferences } = between(played(['Done.']), played(['Done.'], { settings: { recall: true } }));
  const { a, b } = sentDifferences.find(({ input }) => input === 'tools');
  expect(b).toBe(`${a}, recall_image`);
});

it('says where what they were sent began to differ, even if they never part', () => {
  const settings = { model: 'claude-haiku-4-5', systemPrompt: 'Be brief.' };
  const message = { type: 'message', from: 'user', parts: [text('Hurry')] };
  const other = (ending) => played([budget({ keep: 1 }), ...OPENING, message, ending], { settings });
  const ours = played([...OPENING, 'It is 4821.']);
  const comparison = between(ours, other('I forgot.'));
  const firsts = Object.fromEntries(comparison.sentDifferences.map(({ input, turn }) => [input, turn]));
  expect(firsts).toMatchObject({ model: 1, system: 1, images: 3, message: 5 });
  expect(comparison.sentDifferences.find(({ input }) => input === 'system').b).toMatch(/^….*Be brief\.$/);
  expect(headlineOf(comparison)).toBe('The runs part at turn 5: they answer in different words.');
  expect(detailsOf(comparison)[0]).toContain('earlier, at turn 1');
  expect([comparison.a.answer, comparison.b.answer]).toEqual(['It is 4821.', 'I forgot.']);
  expect(between(ours, other('It is 4821.')).firstDifference).toBeNull();
});

it('parts where one has ended, but not where it is still running', () => {
  const [short, long] = [played(OPENING.slice(0, 2)), played(OPENING)];
  expect(between(short, long)).toMatchObject({
    firstDifference: 3,
    difference: 'ended',
    a: { at: null, outcome: 'interrupted' },
  });
  expect(compare(run(short, true), run(long))).toMatchObject({
    firstDifference: null,
    caveats: [expect.stringContaining('A is still running')],
  });
});

it('pairs turns past a failed request', () => {
  const failed = { type: 'request_failed', reason: 'Overloaded' };
  expect(between(played([failed, ...OPENING, 'Yes']), played([...OPENING, 'No']))).toMatchObject({
    firstDifference: 5,
    sentDifferences: [],
    a: { at: { turn: 6 } },
    caveats: [expect.stringContaining('A has 1 turn with no usable reply')],
  });
});

it('forgives an aim a few pixels off only if the same screenshot follows', () => {
  const against = (turn) => between(played([[click(10), 1]]), played([turn])).firstDifference;
  const reordered = { text: null, coordinate: [10, 10], action: 'left_click' };
  expect(
    [
      [click(13), 1],
      [click(13), 2],
      [click(14), 1],
      [reordered, 2],
    ].map(against),
  ).toEqual([null, 1, 1, null]);
});

it('marks figures that were not reported', () => {
  const origin = { via: 'import', format: 'messages', name: 'log.json' };
  const { a, b } = between(
    played(OPENING, { header: { origin }, usage: NO_USAGE }),
    played(OPENING, { header: { replay: { session: 'x', screenshots: 4 } } }),
  );
  expect(a).toMatchObject({ basis: 'estimated', outcome: null });
  expect(a.cost).toBeGreaterThan(0);
  expect(b).toMatchObject({ basis: 'none', tokens: 0, cost: 0 });
});

it('prefers the run that parts latest', () => {
  const ours = played([...OPENING, 'No']);
  const [late, early] = [[...OPENING, 'Yes'], ['Yes']].map((turns) => between(ours, played(turns)));
  expect([isMoreAlike(late, early), isMoreAlike(early, late)]).toEqual([true, false]);
});

it('spells a call out where its label would hide the difference', () => {
  const typing = (end) => ({
    type: 'tool_use',
    id: end,
    name: 'computer',
    input: type(`${'x'.repeat(80)}${end}`),
  });
  expect(spellCall(typing('4821'), [typing('0000')])).toContain('4821');
});

it('finds no difference between any log and itself', () => {
  const check = (events) => {
    expect(between(new Conversation(events), new Conversation(events))).toMatchObject({
      firstDifference: null,
      sentDifferences: [],
    });
  };
  fc.assert(fc.property(anyLog, check), { ...SEED, numRuns: 50 });
});

it('gives the same answer either way round', () => {
  const check = (events, others, cut) => {
    const whole = new Conversation(events);
    for (const other of [others, events.slice(0, 3 + cut)].map((log) => new Conversation(log))) {
      const { a, b, sentDifferences, firstDifference, difference } = between(whole, other);
      const swapped = sentDifferences.map((each) => ({ ...each, a: each.b, b: each.a }));
      expect(between(other, whole)).toMatchObject({
        a: b,
        b: a,
        sentDifferences: swapped,
        firstDifference,
        difference,
      });
    }
  };
  fc.assert(fc.property(anyLog, anyLog, fc.nat(40), check), { ...SEED, numRuns: 40 });
});

it('names whichever turn was changed', () => {
  const check = (xs, place, keep) => {
    const turns = xs.map((x) => [click(x), x]);
    const changed = turns.with(place % xs.length, [type('other'), 0]);
    expect(between(played(turns), played([budget({ keep }), ...changed])).firstDifference).toBe(
      (place % xs.length) + 1,
    );
  };
  fc.assert(fc.property(fc.array(fc.nat(5), { minLength: 1 }), fc.nat(), fc.nat(5), check), {
    ...SEED,
    numRuns: 40,
  });
});
