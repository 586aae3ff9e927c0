import { plural } from '#shared/format';
import { type Backend, POD_DAYS, POD_LEASE_MINUTES, removalCommand, shortId } from '../../sandbox/backend';
import { hasImage } from '../../sandbox/image/image';
import {
  ORPHAN_DAYS,
  ORPHAN_MINUTES,
  type SurveyedDesktop,
  surveyDesktops,
} from '../../service/engine/desktops';
import { isDefaultImageBuilt } from '../../service/engine/sandbox-image';
import { loadSettings } from '../../store/settings';
import type { Diagnosis, Subject } from './diagnosis';

const MINUTES_A_DAY = 24 * 60;
const NO_ENGINE: Diagnosis = { status: 'skipped', message: 'This needs an engine.' };

export async function checkEngine({ engine, engineProblem }: Subject): Promise<Diagnosis> {
  if (!engine) throw engineProblem;
  const { product, version, address, source } = engine.info;
  const message = `${product} ${version} at ${address}, from ${source}`;
  return { status: 'ok', message, details: engine.info };
}

export async function checkImage({ home, chosen, engine }: Subject): Promise<Diagnosis> {
  if (!engine) return NO_ENGINE;
  const { image } = await loadSettings(home, chosen);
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

function fateOf(engine: Backend, container: SurveyedDesktop): string {
  const removal = `Remove it with: ${removalCommand(engine, container.id)}`;
  switch (container.standing) {
    case 'in use':
      return 'in use by a running Afterimage';
    case 'kept':
      return `kept by --keep-sandbox, or because it would not start again. ${removal}`;
    case 'another home':
      return 'from another data folder or machine, and left alone';
    case 'unknown session':
      return `its session is not in the data folder, so it is left alone. ${removal}`;
    case 'orphan': {
      if (engine.cluster) return `left behind, for the cluster to delete. ${removal}`;
      const minutes = Math.ceil((container.removeAt - Date.now()) / 60_000);
      if (minutes <= 0) return 'left behind, and due for removal';
      const days = Math.round(minutes / MINUTES_A_DAY);
      return `left behind, and kept for ${days > 0 ? plural(days, 'day') : plural(minutes, 'minute')} more`;
    }
  }
}

export async function checkContainers({ home, engine }: Subject): Promise<Diagnosis> {
  if (!engine) return NO_ENGINE;
  const containers = await surveyDesktops(engine, home);
  const isStray = ({ standing }: SurveyedDesktop): boolean =>
    standing === 'orphan' || standing === 'unknown session';
  const lines = [
    engine.cluster
      ? `${plural(containers.length, 'pod')}. The cluster deletes one ${POD_LEASE_MINUTES} minutes after it is left behind, and any after ${POD_DAYS} days.`
      : `${plural(containers.length, 'container')}. One that is left behind is stopped after ${ORPHAN_MINUTES} minutes, and removed after ${ORPHAN_DAYS} days.`,
    ...containers.map((each) => `${shortId(engine, each.id)} (${each.session}): ${fateOf(engine, each)}`),
  ];
  const status = containers.some(isStray) ? 'warning' : 'ok';
  return { status, message: lines.join('\n'), details: { containers } };
}
