import { describe, expect, it } from 'vitest';
import { noticesBetween } from '#shared/app/notices';

const running = { id: 'a', title: 'Book a  table\n', state: 'running', turns: 2 };
const ended = (outcome, more = {}) => ({ ...running, state: 'idle', outcome, ...more });

describe('noticesBetween', () => {
  it('tells of an ending once, with the name, the turns and the verdict', () => {
    const done = ended('finished', { verdict: { result: 'fail', reason: 'No table' } });
    expect(noticesBetween([running], [done])).toEqual([
      { session: 'a', title: 'Run finished', body: 'Book a table\n2 turns, failed the judge' },
    ]);
    expect(noticesBetween([done], [{ ...done, state: 'closed' }])).toEqual([]);
    expect(noticesBetween([], [done])).toEqual([]);
  });

  it.each([
    ['the user’s own Stop', ended('stopped')],
    ['a child agent’s ending', ended('failed', { parent: 'b' })],
    ['an import', ended('finished', { origin: { via: 'import' } })],
    ['another turn', { ...running, turns: 3 }],
  ])('is silent on %s', (_, after) => {
    expect(noticesBetween([running], [after])).toEqual([]);
  });

  it('tells of each action that waits, also a child agent’s', () => {
    const waiting = (awaiting) => [{ ...running, parent: 'b', awaiting }];
    expect(noticesBetween([], waiting('one'))).toMatchObject([{ title: 'An action needs your approval' }]);
    expect(noticesBetween(waiting('one'), waiting('one'))).toEqual([]);
    expect(noticesBetween(waiting('one'), waiting('two'))).toHaveLength(1);
  });

  it('shortens a long name between whole characters', () => {
    const [{ body }] = noticesBetween([running], [ended('limit', { title: '🙂'.repeat(500) })]);
    expect(body).toBe(`${'🙂'.repeat(120)}…\n2 turns`);
  });
});
