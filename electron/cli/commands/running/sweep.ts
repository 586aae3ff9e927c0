import type { Command } from 'commander';
import { oneLine } from '#shared/format';
import { describeSpent, isComplete, isFinal, plannedRuns, type SweepListing } from '#shared/sweeps/sweep';
import { Service } from '../../../service/service';
import { resumeSweep } from '../../../service/sweeps/open';
import { findHome } from '../../../store/home';
import { askToStop, listSweeps } from '../../../store/sweeps';
import { withMonitor } from '../../follow';
import { followSweep } from '../../follow-sweep';
import { addBaseUrlOption, jsonOption, monitorOption } from '../../options/common';
import { addPaceOptions } from '../../options/sweep';
import { note, print, printJson, printTable } from '../../output';
import { finalInterruption } from '../../signals';

interface ResumeOptions {
  parallel?: number;
  cap?: number | false;
  monitor?: boolean;
  json?: boolean;
}

function stateOf(sweep: SweepListing): string {
  if (sweep.running) return 'running';
  return isComplete(sweep) ? 'complete' : 'stopped';
}

async function list({ json }: { json?: boolean }): Promise<void> {
  const { sweeps, problems } = await listSweeps(findHome());
  for (const problem of problems) note(`warning: ${problem}`);
  if (json) return printJson(sweeps);
  if (sweeps.length === 0) return print('There are no sweeps. Start one with: afterimage run --tasks FILE');
  await printTable<SweepListing>(
    [
      { title: 'Sweep', cell: ({ id }) => id },
      { title: 'State', cell: stateOf },
      { title: 'Runs', cell: (sweep) => `${sweep.runs.filter(isFinal).length} of ${plannedRuns(sweep)}` },
      { title: 'Spent', cell: (sweep) => describeSpent(sweep) ?? '–', align: 'right' },
      { title: 'File', cell: ({ file }) => oneLine(file) },
    ],
    sweeps,
  );
}

async function resume(id: string, { parallel, cap, monitor, json }: ResumeOptions): Promise<void> {
  const interrupted = finalInterruption();
  const service = await Service.create();
  const work = async (): Promise<void> => {
    const sitting = await resumeSweep(service, id, { parallel, cap: cap === false ? null : cap });
    await followSweep(service, sitting, interrupted, { json });
  };
  await (monitor ? withMonitor(service, work) : work());
}

async function stop(id: string): Promise<void> {
  print((await askToStop(findHome(), id)) ? 'The sweep is stopping.' : 'The sweep is not running.');
}

export function addSweep(program: Command): void {
  const sweep = program.command('sweep').description('list, resume or stop the sweeps of `run --tasks`');
  sweep.command('list').description('list the sweeps, newest first').addOption(jsonOption()).action(list);
  const resuming = sweep
    .command('resume')
    .description(
      'do the runs that a stopped or crashed sweep has left, with the tasks and settings that it had',
    )
    .argument('<sweep>', "the sweep's id");
  addPaceOptions(addBaseUrlOption(resuming), 'as before')
    .option('--no-cap', 'lift the cap')
    .addOption(monitorOption())
    .addOption(jsonOption())
    .action(resume);
  sweep
    .command('stop')
    .description('stop a sweep, whichever process runs it')
    .argument('<sweep>', "the sweep's id")
    .action(stop);
}
