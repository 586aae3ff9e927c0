import { expect, it } from 'vitest';
import { noticesBetween } from '#shared/app/notices';

const running = (id) => ({ id, title: id, turns: 1, state: 'running', inSweep: true });
const ended = (id) => ({ ...running(id), state: 'idle', outcome: 'finished' });

it("tells of a sweep's run only once no other goes on", () => {
  expect(noticesBetween([running('a'), running('b')], [ended('a'), running('b')])).toEqual([]);
  expect(noticesBetween([ended('a'), running('b')], [ended('a'), ended('b')])).toMatchObject([
    { session: 'b' },
  ]);
});
