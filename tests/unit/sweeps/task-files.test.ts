import fc from 'fast-check';
import { expect, it } from 'vitest';
import { matchUploads } from '#shared/sweeps/task-files';

it.each([
  ['./site/', ['site/index.html'], 'site'],
  ['site', ['work/site/a', 'work/old/site/a'], 'work/site'],
  ['../pictures/goal.png', ['goal.png'], 'goal.png'],
  ['pictures\\goal.png', ['goal.png', 'work/pictures/goal.png'], 'work/pictures/goal.png'],
  ['.', ['work/a'], 'work'],
])('finds %s among %j', (path, uploaded, found) => {
  expect(matchUploads([path], uploaded)(path)).toBe(found);
});

it.each([
  [['a/data.csv'], ['b/data.csv'], 'The tasks need a/data.csv'],
  [['data.csv'], ['a/data.csv', 'b/data.csv'], 'could be a/data.csv or b/data.csv'],
  [['a/data.csv', 'b/data.csv'], ['data.csv'], 'cannot be both'],
])('does not guess %j from %j', (paths, uploaded, complaint) => {
  expect(() => matchUploads(paths, uploaded)).toThrow(complaint);
});

it("finds every path in the task file's own folder", () => {
  const path = fc.array(fc.constantFrom('a', 'b', 'c'), { minLength: 1, maxLength: 4 });
  const lists = fc.array(path, { minLength: 1 }).map((list) => list.map((names) => names.join('/')));
  fc.assert(
    fc.property(lists, (paths) => {
      const uploaded = paths.map((each) => `work/${each}`);
      const found = matchUploads(paths, uploaded);
      expect(paths.map((each) => found(each))).toEqual(uploaded);
    }),
    { seed: 16, numRuns: 200 },
  );
});
