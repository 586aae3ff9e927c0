import { describe, expect, it } from 'vitest';
import { figuresOf } from '#shared/compare/figures';
import { Preview } from '#shared/forecast/preview';
import { advanceOverview, startOverview } from '#shared/log/overview';
import {
  contrastOfBudget,
  contrastOfRuns,
  everyImage,
  project,
} from '../../../renderer/present/results/projection';
import { MODEL } from '../../support/arbitraries';
import { click, played } from '../../support/sessions/played';

const costing = (ours, theirs, more = {}) => ({
  ours: { name: 'N = 3', cost: ours },
  baseline: { name: 'sending every image', cost: theirs },
  isSimulated: true,
  ...more,
});
const STEPS = Array.from({ length: 8 }, (_, index) => [click(index + 1), index + 1]);
const FAILED_CHECK = { type: 'checked', command: 'x', verdict: { result: 'fail', reason: '' }, output: '' };

describe('a month of runs', () => {
  it.each([
    [1, 1.5, 1000, '$15,000 a month less', 'than'],
    [1.5, 1, 1000, '$15,000 a month more', 'than'],
    [1, 1.41234, 1000, '$12,000 a month less', 'than'],
    [1, 1.41234, 7, '$87 a month less', 'than'],
    [1, 1.01, 1, 'under $1 a month less', 'than'],
    [1, 1.00001, 1e6, 'the same', 'as'],
  ])('at $%d against $%d, %d times a day, is %s', (ours, theirs, runs, amount, word) => {
    expect(project(costing(ours, theirs), runs)).toMatchObject({
      amount,
      against: `${word} sending every image`,
      isSaving: amount.endsWith('less'),
      basis: expect.stringMatching(/^Simulated, for 30 days/),
    });
  });

  it('is not told without both prices', () => {
    expect([project(costing(null, 1), 1), project(costing(1, null), 1)]).toEqual([undefined, undefined]);
  });

  it('is no saving when the run failed', () => {
    expect(project(costing(1, 2, { shortfall: 'failed its check' }), 1)).toMatchObject({
      isSaving: false,
      warning: 'This run failed its check, so that is not a saving to count on.',
    });
  });
});

describe('a budget', () => {
  function contrast(conversation, change) {
    const session = conversation.events.reduce(
      (so, event) => advanceOverview(so, event, {}),
      startOverview(conversation.header),
    );
    const preview = new Preview(conversation, MODEL);
    const whatIf = change && { ...conversation.budget, ...change };
    const shown = whatIf ? preview.whatIf(whatIf) : preview.asSent;
    return contrastOfBudget(session, preview, { whatIf, shown }, everyImage(preview, false));
  }
  const run = played([...STEPS, 'Done.']);

  it('is set against every image, and All against the run as it was sent', () => {
    const [asSent, all] = [contrast(run), contrast(run, { keep: 'all' })];
    expect(asSent).toMatchObject({ ours: { name: 'N = 3' }, isSimulated: true, shortfall: undefined });
    expect(asSent.baseline).toEqual({ name: 'sending every image', cost: all.ours.cost });
    expect(all.baseline).toEqual({ name: 'the run as it was sent', cost: asSent.ours.cost });
    expect(all.ours.cost).not.toBe(asSent.ours.cost);
  });

  it('is untried unless the run used it', () => {
    expect([1, 3].map((keep) => contrast(run, { keep }).isUntried)).toEqual([true, false]);
    expect(contrast(run, { pins: [1] })).toMatchObject({
      ours: { name: 'N = 3 with 1 pinned' },
      isUntried: true,
    });
  });

  it('is no saving while untried, least of all with no images', () => {
    expect(project(costing(1, 2, { isUntried: true }), 1).isSaving).toBe(false);
    expect(project(contrast(run, { keep: 0, pins: [1] }), 1000)).toMatchObject({
      subject: 'N = 0',
      isSaving: false,
      warning: 'Not tried: the model would never see the screen.',
    });
  });

  it('has only its own reported cost where the run sent every image', () => {
    const whole = played([{ type: 'budget', budget: { keep: 'all' } }, ...STEPS, 'Done.']);
    expect(project(contrast(whole), 1000)).toMatchObject({
      amount: expect.stringMatching(/^\$[\d,]+ a month$/),
      isSaving: false,
      basis: expect.stringContaining('reported'),
    });
  });

  it('carries a failed check, and has nothing to say before a reply', () => {
    expect(contrast(played([...STEPS, 'Done.', FAILED_CHECK])).shortfall).toBe('failed its check');
    expect(contrast(played([]))).toBeUndefined();
  });
});

it('counts a fork from turn 1, so that its inherited turns pass for no saving', () => {
  const figures = (conversation) => figuresOf({ conversation, model: MODEL, models: {}, isHeld: false });
  const original = played([...STEPS, 'Done.', FAILED_CHECK]);
  const header = { fork: { session: original.header.id, turn: 9 } };
  const [fork, theirs] = [
    figures(played([...STEPS, { type: 'forked' }, 'Done.'], { header })),
    figures(original),
  ];
  expect(fork.cost).toBeCloseTo(theirs.cost / 9, 8);
  expect(project(contrastOfRuns(fork, theirs, 'the original'), 1000)).toMatchObject({
    amount: 'the same',
    warning: 'Note that the original failed its check.',
  });
});
