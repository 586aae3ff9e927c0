import { arch, cpus, loadavg, totalmem, type } from 'node:os';

export interface Result {
  /** What was measured. */
  name: string;
  /** With its unit, as it is printed. */
  value: string;
  target?: { text: string; met: boolean };
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

/** How many milliseconds the work takes. */
export async function timed(work: () => Promise<unknown>): Promise<number> {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

/** Measures several times, one after another. */
export async function repeat<T>(times: number, measure: (round: number) => Promise<T>): Promise<T[]> {
  const samples: T[] = [];
  for (let round = 0; round < times; round++) samples.push(await measure(round));
  return samples;
}

export function formatMs(ms: number): string {
  return `${ms.toLocaleString('en-US', { maximumFractionDigits: ms < 10 ? 1 : 0 })} ms`;
}

/** A time, held to a limit if there is one. */
export function duration(name: string, ms: number, limitMs?: number): Result {
  const result = { name, value: formatMs(ms) };
  if (limitMs === undefined) return result;
  return { ...result, target: { text: `at most ${formatMs(limitMs)}`, met: ms <= limitMs } };
}

/** In Markdown. docs/benchmarks.md takes its figures from this. */
export function table(results: Result[]): string {
  const header = ['Measured', 'Result', 'Target'];
  const rows = results.map(({ name, value, target }) => [
    name,
    value,
    target ? `${target.text}: ${target.met ? 'met' : 'MISSED'}` : '',
  ]);
  const widths = header.map((_, column) => Math.max(...[header, ...rows].map((row) => row[column].length)));
  return [header, widths.map((width) => '-'.repeat(width)), ...rows]
    .map((row) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`)
    .join('\n');
}

export function hardware(): string {
  const cores = cpus();
  const memory = `${Math.round(totalmem() / 2 ** 30)} GB`;
  const software = `${type()} ${arch()}, Node ${process.versions.node}`;
  return `${cores.length} × ${cores[0]?.model}, ${memory}, ${software}, load ${loadavg()[0].toFixed(1)} at the start`;
}
