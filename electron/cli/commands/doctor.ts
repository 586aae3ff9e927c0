import { constants, existsSync } from 'node:fs';
import { access } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { Command } from 'commander';
import { messageOf } from '#shared/errors';
import { plural } from '#shared/format';
import { type Cloud, PROVIDERS, SIGN_IN } from '#shared/providers';
import { DEFAULT_SETTINGS, type Settings } from '#shared/settings';
import { CLOUDS } from '../../agent/clouds';
import type { Engine } from '../../sandbox/engine';
import { hasImage } from '../../sandbox/image';
import { findEngine } from '../../service/desktops';
import { Keys } from '../../service/keys';
import { ORPHAN_MINUTES, type SurveyedContainer, surveyContainers } from '../../service/orphans';
import { isDefaultImageBuilt } from '../../service/sandbox-image';
import { findHome, type Home } from '../../store/home';
import { loadSettings } from '../../store/settings';
import type { Finding } from '../finding';
import { checkLive } from '../live-check';
import { jsonOption } from '../options';
import { EXIT, print, printJson } from '../output';

interface Subject {
  home: Home;
  /** Absent when there is none to be had, which the engine's own check reports. */
  engine?: Engine;
  engineProblem?: unknown;
}

/** A check that throws has failed, with that message. */
type Check = (subject: Subject) => Promise<Finding>;

const NO_ENGINE: Finding = { status: 'skipped', message: 'This needs an engine.' };

async function checkData({ home }: Subject): Promise<Finding> {
  await loadSettings(home);
  let existing = home.sessions;
  while (!existsSync(existing)) existing = dirname(existing);
  try {
    await access(`${existing}/`, constants.W_OK);
    return { status: 'ok', message: home.root };
  } catch (error) {
    throw new Error(
      `${home.root} cannot be written (${messageOf(error)}). Correct that, or point AFTERIMAGE_HOME at another folder.`,
    );
  }
}

function checkCloud(provider: Cloud, settings: Settings): Finding {
  const { credentials } = CLOUDS[provider].access();
  const { region, project } = CLOUDS[provider].locate(settings);
  const where = `${PROVIDERS[provider].name} in ${region}${project ? `, project ${project}` : ''}`;
  const details = { provider, region, project, credentials };
  if (credentials)
    return {
      status: 'ok',
      message: `${where}, with credentials from ${credentials}. They have not been tried.`,
      details,
    };
  const message = `${where}. No credentials were found, which will do only on a machine in that cloud. ${SIGN_IN[provider]}`;
  return { status: 'warning', message, details };
}

async function checkKey({ home }: Subject): Promise<Finding> {
  // Settings that cannot be read are the data check's to report.
  const settings = await loadSettings(home).catch(() => DEFAULT_SETTINGS);
  if (settings.provider !== 'anthropic') return checkCloud(settings.provider, settings);
  const { source } = (await Keys.load(home)).status;
  if (source) return { status: 'ok', message: `From the ${source}. It has not been tried.` };
  if (!existsSync(home.key)) {
    throw new Error("There is no API key. Set ANTHROPIC_API_KEY, or enter a key in the app's Settings.");
  }
  return { status: 'warning', message: 'The desktop app has a key. Commands need ANTHROPIC_API_KEY.' };
}

async function checkEngine({ engine, engineProblem }: Subject): Promise<Finding> {
  if (!engine) throw engineProblem;
  const { product, version, address, source } = engine;
  const message = `${product} ${version} at ${address}, from ${source}`;
  return { status: 'ok', message, details: { product, version, address, source } };
}

async function checkImage({ home, engine }: Subject): Promise<Finding> {
  if (!engine) return NO_ENGINE;
  const { image } = await loadSettings(home);
  if (image) {
    if (await hasImage(engine, image)) {
      return { status: 'ok', message: `${image} is there. \`afterimage sandbox check\` looks inside it.` };
    }
    throw new Error(`The engine has no image named ${image}. Build or pull it, or clear the image setting.`);
  }
  if (await isDefaultImageBuilt(engine)) return { status: 'ok', message: 'The default image is built.' };
  return {
    status: 'warning',
    message:
      'The default image is not built. The first session builds it, as does `afterimage sandbox build`.',
  };
}

function fateOf(container: SurveyedContainer): string {
  const removal = `Remove it with: docker rm -f ${container.id.slice(0, 12)}`;
  switch (container.standing) {
    case 'in use':
      return 'in use by a running Afterimage';
    case 'kept':
      return `kept by --keep-sandbox. ${removal}`;
    case 'foreign':
      return 'from another data folder or machine, and left alone';
    case 'unknown session':
      return `its session is not in the data folder, so it is left alone. ${removal}`;
    case 'orphan': {
      const minutes = Math.ceil((container.removeAt - Date.now()) / 60_000);
      return `left behind, and ${minutes > 0 ? `kept for ${plural(minutes, 'minute')} more` : 'due for removal'}`;
    }
  }
}

async function checkContainers({ home, engine }: Subject): Promise<Finding> {
  if (!engine) return NO_ENGINE;
  const containers = await surveyContainers(engine, home);
  const isStray = ({ standing }: SurveyedContainer): boolean =>
    standing === 'orphan' || standing === 'unknown session';
  const lines = [
    `${plural(containers.length, 'container')}. One left by a crash is kept for ${ORPHAN_MINUTES} minutes.`,
    ...containers.map((each) => `${each.id.slice(0, 12)} (${each.session}): ${fateOf(each)}`),
  ];
  const status = containers.some(isStray) ? 'warning' : 'ok';
  return { status, message: lines.join('\n'), details: { containers } };
}

/** Looks on disk only, because importing 'electron' starts a download. */
function electronFolder(): string | undefined {
  const { resolve } = createRequire(import.meta.url);
  const installed = (resolve.paths('electron') ?? []).map((modules) => join(modules, 'electron', 'dist'));
  const override = process.env.ELECTRON_OVERRIDE_DIST_PATH;
  return (override ? [override] : installed).find((folder) => existsSync(folder));
}

async function checkElectron(): Promise<Finding> {
  const folder = electronFolder();
  const hasDisplay = process.platform !== 'linux' || process.env.DISPLAY || process.env.WAYLAND_DISPLAY;
  if (folder && hasDisplay) return { status: 'ok', message: folder };
  const problem = folder
    ? 'There is no display.'
    : 'It is not downloaded yet: `afterimage` does that on its first start.';
  return { status: 'warning', message: `${problem} \`afterimage serve\` shows the app in a browser.` };
}

const CHECKS: Record<string, Check> = {
  data: checkData,
  key: checkKey,
  engine: checkEngine,
  image: checkImage,
  containers: checkContainers,
  electron: checkElectron,
};

async function doctor({ json, live }: { json?: boolean; live?: boolean }): Promise<void> {
  const home = findHome();
  const subject: Subject = await findEngine(home).then(
    (engine) => ({ home, engine }),
    (engineProblem: unknown) => ({ home, engineProblem }),
  );
  const checks: Record<string, Finding> = {};
  const chosen: Record<string, Check> = live ? { ...CHECKS, live: () => checkLive(home) } : CHECKS;
  for (const [name, check] of Object.entries(chosen)) {
    const finding = await check(subject).catch(
      (error: unknown): Finding => ({ status: 'failed', message: messageOf(error) }),
    );
    checks[name] = finding;
    const heading = `${finding.status.padEnd(9)}${name.padEnd(12)}`;
    if (!json) print(heading + finding.message.replaceAll('\n', `\n${' '.repeat(heading.length)}`));
  }
  const ok = Object.values(checks).every(({ status }) => status !== 'failed');
  if (json) printJson({ ok, checks });
  process.exitCode = ok ? EXIT.ok : EXIT.failed;
}

export function addDoctor(program: Command): void {
  program
    .command('doctor')
    .description('check the data folder, key, engine, image, containers and Electron')
    .option('--live', 'also pay for a few small turns, and compare the cache and reasoning with the forecast')
    .addOption(jsonOption())
    .action(doctor);
}
