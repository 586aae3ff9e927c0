import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Reporter, TestModule, Vitest } from 'vitest/node';

const RECORD = 'node_modules/.cache/test-times.txt';
const SHOWN = 15;

/** Loading counts too: in a short file it takes longer than the tests. */
function secondsOf(file: TestModule): number {
  const { prepareDuration, collectDuration, duration } = file.diagnostic();
  return (prepareDuration + collectDuration + duration) / 1000;
}

/** Records how long each file of a run took, and prints the slowest. */
export class FileTimes implements Reporter {
  #vitest: Vitest;

  onInit(vitest: Vitest): void {
    this.#vitest = vitest;
  }

  onTestRunEnd(files: readonly TestModule[]): void {
    const lines = files
      .toSorted((a, b) => secondsOf(b) - secondsOf(a))
      .map((file) => `${secondsOf(file).toFixed(1).padStart(7)} s  ${file.relativeModuleId}\n`);
    const record = join(this.#vitest.config.root, RECORD);
    mkdirSync(dirname(record), { recursive: true });
    writeFileSync(record, lines.join(''));
    if (lines.length > 1)
      this.#vitest.logger.log(`Slowest files (all are in ${RECORD}):\n${lines.slice(0, SHOWN).join('')}`);
  }
}
