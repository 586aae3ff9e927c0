import { type Command, Option } from 'commander';
import { SWEEP_LIMITS } from '#shared/sweeps/order';
import { parseLeasts, parsePinSets } from '#shared/sweeps/variants';
import { amountOption, wholeNumberOption } from './common';

export interface SweepFlags {
  repeat?: number;
  parallel?: number;
  cap?: number;
  least?: number[];
  varyPins?: number[][];
  varyRecall?: boolean;
  estimate?: boolean;
}

export function addPaceOptions(command: Command, unlessSet: string): Command {
  const { parallel } = SWEEP_LIMITS;
  return command
    .addOption(
      wholeNumberOption(
        '--parallel <P>',
        `run P of a sweep's desktops at once, up to ${parallel} (${unlessSet} unless set)`,
        1,
        parallel,
      ),
    )
    .addOption(
      amountOption('--cap <dollars>', 'stop the sweep once all its runs together have spent this much'),
    );
}

export function addSweepOptions(command: Command): Command {
  return addPaceOptions(command, '1')
    .addOption(wholeNumberOption('--repeat <R>', 'with --tasks, run each combination R times (1 unless set)'))
    .addOption(
      new Option('--least <1,3>', 'with --tasks, try sending at least M images and at most N, for each M')
        .argParser((input) => parseLeasts(input, '--least'))
        .conflicts('batch'),
    )
    .addOption(
      new Option('--vary-pins <none/first/2,5>', 'with --tasks, try each of these sets of pins')
        .argParser((input) => parsePinSets(input, '--vary-pins'))
        .conflicts('pin'),
    )
    .addOption(new Option('--vary-recall', 'with --tasks, try recall off and on').conflicts('recall'))
    .option('--estimate', 'with --tasks, print the likely cost and run nothing');
}
