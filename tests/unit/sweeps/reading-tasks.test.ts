import { readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { stringify } from 'yaml';
import { z } from 'zod';
import { InputError } from '#shared/errors';
import { TaskFile } from '#shared/sweeps/tasks';
import { appPaths } from '../../../electron/paths';
import { parseTasks, readTasks } from '../../../electron/service/sweeps/task-file';
import { SEED } from '../../support/arbitraries';
import { tempFolder } from '../../support/temp';

const words = fc.string({ unit: 'grapheme', maxLength: 8 }).map((text) => `${text}.`);
const anyTask = fc.record(
  {
    name: words,
    instructions: words,
    setup: fc.oneof(words, fc.array(words)),
    check: words,
    judge: words,
    limits: fc.record({ maxTurns: fc.integer({ min: 1 }) }),
  },
  { requiredKeys: ['name', 'instructions'] },
);
const anyTasks = fc.uniqueArray(anyTask, { minLength: 1, maxLength: 4, selector: ({ name }) => name });

function fileWith(content) {
  const path = join(tempFolder(), 'mine.yaml');
  writeFileSync(path, content);
  return path;
}

it('reads back any tasks, as YAML or JSON, in each shape', () => {
  fc.assert(
    fc.property(anyTasks, (tasks) => {
      for (const write of [stringify, (value) => JSON.stringify(value, null, '\t')]) {
        expect(parseTasks(write(tasks), 'f')).toEqual(tasks);
        expect(parseTasks(write({ tasks }), 'f')).toEqual(tasks);
        expect(parseTasks(write(tasks[0]), 'f')).toEqual([tasks[0]]);
      }
    }),
    SEED,
  );
});

it('answers a damaged file with tasks, or with an error that names it', () => {
  const junk = fc.string({ unit: fc.constantFrom(...'*&!:-[]{}"#|?<\n\t a1'), maxLength: 6 });
  fc.assert(
    fc.property(anyTasks, fc.nat(), fc.nat(20), junk, (tasks, seed, cut, inserted) => {
      const source = stringify({ tasks });
      const at = seed % source.length;
      let parsed = tasks;
      try {
        parsed = parseTasks(source.slice(0, at) + inserted + source.slice(at + cut), 'mine.yaml');
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
        expect(error.message).toMatch(/^mine\.yaml/);
      }
      expect(TaskFile.safeParse(parsed).success).toBe(true);
    }),
    SEED,
  );
});

it.each([
  ['', 'f, line 1: the file must hold fields, from: name, instructions'],
  ['check: ls', 'f, line 1: "instructions" is missing'],
  ['instructions: Go\nchek: ls', 'f, line 2: "chek" is not a field here. Use one of: name,'],
  ['instructions: Go\ncheck: true', 'line 2: "check" must be text. Put it in quotes'],
  ['instructions: Go\ncheck: ! grep a b', 'line 2: YAML drops a leading "!"'],
  ['instructions: Go\ncheck: a\ncheck: b', 'line 3: Map keys must be unique'],
  ['- instructions: Go\n  limits:\n    maxTurns: 0', 'line 3: "[0].limits.maxTurns" must be above 0'],
  ['instructions: Go\nlimits: {turns: 3}', 'Use one of: maxTurns, maxMinutes, maxCost'],
  ['instructions: Go\n---\ninstructions: Stay', 'line 2: "---" starts a second document'],
  ['tasks: []', '"tasks" is empty. Add a task'],
  ['tasks: [{instructions: Go}]\ncheck: ls', 'Move it into a task'],
  ['[{name: a, instructions: Go}, {name: a, instructions: Go}]', 'two tasks are named "a"'],
])('explains what is wrong with %j', (source, message) => {
  expect(() => parseTasks(source, 'f')).toThrow(message);
});

it('reads a file from Windows, and names its task after it', async () => {
  const tasks = await readTasks(fileWith('\ufeffinstructions: Café\r\nsetup: |\r\n  ls\r\n  pwd\r\n'));
  expect(tasks).toEqual([{ name: 'mine', instructions: 'Café', setup: 'ls\npwd\n' }]);
});

it('finds a path from the file, or from the home folder as a shell would', async () => {
  const file = fileWith('instructions: Go\ncopy: [site, ~/notes]');
  const [{ copy }] = await readTasks(file);
  expect(copy).toEqual([join(dirname(file), 'site'), join(homedir(), 'notes')]);
});

it('reads UTF-16 after a byte order mark', async () => {
  const bytes = Buffer.from('\ufeffinstructions: Café 😀\r\n', 'utf16le');
  for (const each of [bytes, Buffer.from(bytes).swap16()])
    expect(await readTasks(fileWith(each))).toMatchObject([{ instructions: 'Café 😀' }]);
});

it('refuses a file that is missing, too large or not UTF-8', async () => {
  await expect(readTasks(join(tempFolder(), 'none.yaml'))).rejects.toThrow('none.yaml cannot be read');
  await expect(readTasks(fileWith('#'.repeat(1_000_001)))).rejects.toThrow('is over 1 MB');
  await expect(readTasks(fileWith(Buffer.from('instructions: Café', 'latin1')))).rejects.toThrow('UTF-8');
});

it('ships the schema that the parser uses', () => {
  const shipped = readFileSync(join(appPaths.resources, 'tasks/schema.json'), 'utf8');
  expect(JSON.parse(shipped)).toEqual(z.toJSONSchema(TaskFile));
});
