import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { checksFor, readResults } from '../../../electron/sandbox/image/check-list';
import { checkCommand } from '../../../electron/sandbox/image/check-script';

const SEEDED = { seed: 20_261_225, numRuns: 300 };

const name = fc.oneof(
  fc.string({ minLength: 1, unit: 'binary' }),
  fc.constantFrom('x\nCHECK:bash:ok\n', '$(id)', "'", 'ok'),
);
const names = fc.array(name, { maxLength: 12 });
const checklists = fc.record({ programs: names, modules: names, files: names }).map(checksFor);

const linesFor = (checks) => checks.map(({ tag }) => `CHECK:${tag}:ok\n`);
const failedTags = (checks, output) =>
  readResults(checks, output, 'silence.').flatMap(({ tag, passed }) => (passed ? [] : tag));
const holds = (...args) => fc.assert(fc.property(...args), SEEDED);

describe('reading the output of an image check', () => {
  it('passes when every check reports ok, in any order and among other lines', () => {
    holds(checklists, fc.array(fc.string()), (checks, noise) => {
      const output = [...noise.map((line) => `> ${line}\n`), ...linesFor(checks).reverse()].join('');
      expect(failedTags(checks, output)).toEqual([]);
    });
  });

  it('fails exactly the checks that a cut at any character leaves without a whole line', () => {
    holds(checklists, fc.nat(), (checks, at) => {
      const whole = linesFor(checks).join('');
      const cut = whole.slice(0, at % whole.length);
      const lost = checks.slice(cut.split('\n').length - 1).map(({ tag }) => tag);
      expect(lost).not.toEqual([]);
      expect(failedTags(checks, cut)).toEqual(lost);
    });
  });

  it('fails a check that is left out, reported twice, or reported with any other status', () => {
    const status = fc.oneof(
      fc.string().filter((text) => !['ok', 'unneeded', 'untested'].includes(text)),
      fc.constantFrom('missing', 'broken', 'constructor', '__proto__', 'ok ', 'OK'),
    );
    holds(checklists, fc.nat(), status, (checks, at, other) => {
      const index = at % checks.length;
      const { tag } = checks[index];
      const [right, wrong] = [`CHECK:${tag}:ok\n`, `CHECK:${tag}:${other}\n`];
      for (const line of ['', wrong, wrong + right, right + wrong, right + right, `> ${right}`]) {
        expect(failedTags(checks, linesFor(checks).with(index, line).join(''))).toEqual([tag]);
      }
    });
  });

  it('fails every check on empty output, each with a one-line message of its own', () => {
    holds(checklists, (checks) => {
      const results = readResults(checks, '', 'silence.');
      expect(results.filter(({ passed, message }) => passed || message.includes('\n'))).toEqual([]);
      expect(new Set(results.map(({ message }) => message)).size).toBe(checks.length);
    });
  });

  it('keeps names out of the script and the tags', () => {
    holds(checklists, (checks) => {
      expect(checkCommand(checks).slice(0, 4)).toEqual(checkCommand([]));
      for (const { tag } of checks) expect(tag).toMatch(/^[a-z]+(-\d+)?$/);
    });
  });
});
