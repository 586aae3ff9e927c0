import type { Command } from 'commander';
import { messageOf } from '#shared/errors';
import type { Provider } from '#shared/models/providers';
import { findEngine } from '../../service/engine/desktops';
import { findHome } from '../../store/home';
import { checkIsolation, checkPod } from '../doctor/cluster';
import type { Diagnosis, Subject } from '../doctor/diagnosis';
import { checkContainers, checkEngine, checkImage } from '../doctor/engine';
import { checkKey } from '../doctor/key';
import { checkLive } from '../doctor/live';
import { checkData, checkElectron } from '../doctor/machine';
import {
  addBaseUrlOption,
  addEngineOptions,
  type EngineFlags,
  jsonOption,
  providerOption,
} from '../options/common';
import { EXIT, print, printJson } from '../output';

interface Options extends EngineFlags {
  image?: string;
  provider?: Provider;
  live?: boolean;
  json?: boolean;
}

/** A check that throws has failed, with that message. */
type Check = (subject: Subject) => Promise<Diagnosis>;

const CHECKS: Record<string, Check> = {
  data: checkData,
  key: checkKey,
  engine: checkEngine,
  image: checkImage,
  containers: checkContainers,
  electron: checkElectron,
};

const CLUSTER_CHECKS: Record<string, Check> = { image: checkPod, network: checkIsolation };

async function doctor({ live, json, ...chosen }: Options): Promise<void> {
  const home = findHome();
  const subject: Subject = await findEngine(home, chosen).then(
    (engine) => ({ home, chosen, engine }),
    (engineProblem: unknown) => ({ home, chosen, engineProblem }),
  );
  const checks: Record<string, Diagnosis> = {};
  const due = { ...CHECKS, ...(subject.engine?.cluster && CLUSTER_CHECKS), ...(live && { live: checkLive }) };
  for (const [name, check] of Object.entries(due)) {
    const diagnosis = await check(subject).catch(
      (error: unknown): Diagnosis => ({ status: 'failed', message: messageOf(error) }),
    );
    checks[name] = diagnosis;
    const heading = `${diagnosis.status.padEnd(9)}${name.padEnd(12)}`;
    if (!json) print(heading + diagnosis.message.replaceAll('\n', `\n${' '.repeat(heading.length)}`));
  }
  const ok = Object.values(checks).every(({ status }) => status !== 'failed');
  if (json) printJson({ ok, checks });
  process.exitCode = ok ? EXIT.ok : EXIT.failed;
}

export function addDoctor(program: Command): void {
  addEngineOptions(addBaseUrlOption(program.command('doctor')))
    .description('check the data folder, key, engine, image, containers and Electron')
    .addOption(providerOption("check this provider's credentials (the one in the settings unless given)"))
    .option('--image <name>', 'check this image (the one in the settings unless given)')
    .option('--live', 'also pay for a few small turns, and compare the cache and reasoning with the forecast')
    .addOption(jsonOption())
    .action(doctor);
}
