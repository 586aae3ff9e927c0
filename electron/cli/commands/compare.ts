import type { Command } from 'commander';
import { formatSelection } from '#shared/budget/selection';
import { type Comparison, compare, type Moment } from '#shared/compare/compare';
import { FIGURE_ROWS } from '#shared/compare/figures';
import { INPUTS } from '#shared/compare/inputs';
import { describeBudget, detailsOf, headlineOf, spellCall } from '#shared/compare/words';
import { oneLine } from '#shared/format';
import { toCompared } from '../../service/stored/comparing';
import { jsonOption, sourceArgument } from '../options/common';
import { print, printJson, printTable } from '../output';
import { readSource } from '../source';

const TITLE_LENGTH = 44;

function momentLines(name: string, at: Moment | null, other: Moment | null): string[] {
  if (!at) return ['', `${name} had ended.`];
  return [
    '',
    `${name}, turn ${at.turn}, with ${describeBudget(at)}:`,
    `  Sent    ${formatSelection(at.sent) || '-'}`,
    `  Elided  ${formatSelection(at.elided) || '-'}`,
    ...(at.said ? [`  Said    ${oneLine(at.said)}`] : []),
    ...at.calls.map((call) => `  Did     ${oneLine(spellCall(call, other?.calls ?? []), 1000)}`),
  ];
}

async function printComparison(comparison: Comparison): Promise<void> {
  const { a, b, difference, sentDifferences, caveats } = comparison;
  const lines = [
    headlineOf(comparison),
    ...detailsOf(comparison),
    ...sentDifferences.flatMap((each) => [
      '',
      `${INPUTS[each.input]}, at turn ${each.turn}:`,
      `  A  ${each.a}`,
      `  B  ${each.b}`,
    ]),
    ...(difference ? [...momentLines('A', a.at, b.at), ...momentLines('B', b.at, a.at)] : []),
  ];
  print(`${lines.join('\n')}\n`);
  await printTable(
    [
      { title: '', cell: ([name]) => name },
      { title: `A: ${oneLine(a.title, TITLE_LENGTH)}`, cell: ([, cell]) => cell(a) },
      { title: `B: ${oneLine(b.title, TITLE_LENGTH)}`, cell: ([, cell]) => cell(b) },
    ],
    FIGURE_ROWS,
  );
  if (caveats.length > 0) print(['', ...caveats].join('\n'));
}

async function compareSources(a: string, b: string, { json }: { json?: boolean }): Promise<void> {
  const comparison = compare(await toCompared(await readSource(a)), await toCompared(await readSource(b)));
  if (json) printJson(comparison);
  else await printComparison(comparison);
}

export function addCompare(program: Command): void {
  program
    .command('compare')
    .description('find the first turn at which two sessions part, and what each was sent there')
    .addArgument(sourceArgument('<a>'))
    .addArgument(sourceArgument('<b>'))
    .addOption(jsonOption())
    .action(compareSources);
}
