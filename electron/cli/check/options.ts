import type { Command } from 'commander';
import { InputError } from '#shared/errors';
import { wholeNumberOption } from '../options/common';

const BYTES_IN: Record<string, number> = {
  '': 1,
  k: 1e3,
  m: 1e6,
  g: 1e9,
  ki: 2 ** 10,
  mi: 2 ** 20,
  gi: 2 ** 30,
};

function parseBytes(input: string): number {
  const [, number, unit = ''] = /^(\d*\.?\d+) ?([kmg]i?)?b?$/.exec(input.trim().toLowerCase()) ?? [];
  const bytes = Math.round(Number(number) * (BYTES_IN[unit] ?? 1));
  if (Number.isFinite(bytes)) return bytes;
  throw new InputError(`--max-bytes is ${JSON.stringify(input)}. Give a size, such as 500000, 800kB or 2MB.`);
}

function parsePercent(input: string): number {
  const [, number, sign] = /^(\d*\.?\d+)(%)?$/.exec(input.trim()) ?? [];
  const percent = Number(number);
  // 0.8 is nearly always meant as 80%, and would let everything pass.
  const isShare = percent > 0 && percent < 1 && !sign;
  if (percent <= 100 && !isShare) return percent;
  throw new InputError(`--min-cached is ${JSON.stringify(input)}. Give a percentage up to 100, such as 40.`);
}

function parseDollars(input: string): number {
  const [, number] = /^\$?(\d*\.?\d+)$/.exec(input.trim()) ?? [];
  if (number) return Number(number);
  throw new InputError(`--max-cost is ${JSON.stringify(input)}. Give an amount in dollars, such as 2.5.`);
}

export function addLimitOptions(command: Command): Command {
  return command
    .addOption(wholeNumberOption('--max-images <N>', 'the most images in a request, with base64 in text', 0))
    .option('--max-bytes <B>', 'the largest body of a request, such as 2MB', parseBytes)
    .option(
      '--min-cached <percent>',
      "the least share of a conversation's input read from the cache",
      parsePercent,
    )
    .option('--max-cost <dollars>', 'the most that all requests cost together', parseDollars);
}
