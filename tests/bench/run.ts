import { readdir } from 'node:fs/promises';
import { Skipped } from './needs';
import { hardware, type Result, table } from './report';

const SUFFIX = '.bench.ts';

/** Prints the suite's table, and tells whether all is well. A skipped suite misses no target. */
async function runSuite(name: string): Promise<boolean> {
  console.log(`\n## ${name}\n`);
  try {
    const suite: { default(): Promise<Result[]> } = await import(`./${name}${SUFFIX}`);
    const results = await suite.default();
    console.log(table(results));
    return results.every(({ target }) => target?.met ?? true);
  } catch (error) {
    if (error instanceof Skipped) console.log(`Skipped. ${error.message}`);
    else console.error(error);
    return error instanceof Skipped;
  }
}

const files = await readdir(new URL('.', import.meta.url));
const suites = files.filter((file) => file.endsWith(SUFFIX)).map((file) => file.slice(0, -SUFFIX.length));
const wanted = process.argv.slice(2);
const unknown = wanted.find((name) => !suites.includes(name));
if (unknown) {
  console.error(`There is no benchmark named ${unknown}. Choose from: ${suites.join(', ')}.`);
  process.exit(2);
}

console.log(hardware());
for (const name of wanted.length > 0 ? wanted : suites) {
  if (!(await runSuite(name))) process.exitCode = 1;
}
