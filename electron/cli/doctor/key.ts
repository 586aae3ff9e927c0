import { existsSync } from 'node:fs';
import { DEFAULT_SETTINGS, type Settings } from '#shared/app/settings';
import { describeKeyRoute } from '#shared/models/base-url';
import { chosenModel } from '#shared/models/models';
import { type Cloud, NO_KEY, PROVIDERS, SIGN_IN } from '#shared/models/providers';
import { CLOUDS } from '../../claude/clouds';
import { Keys } from '../../service/keys';
import { serverOf } from '../../service/model-server';
import { loadSettings } from '../../store/settings';
import type { Diagnosis, Subject } from './diagnosis';

function checkCloud(provider: Cloud, settings: Settings): Diagnosis {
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

export async function checkKey({ home, chosen }: Subject): Promise<Diagnosis> {
  // Settings that cannot be read are the data check's to report.
  const settings = await loadSettings(home, chosen).catch(() => ({ ...DEFAULT_SETTINGS, ...chosen }));
  if (settings.provider !== 'anthropic') return checkCloud(settings.provider, settings);
  const { source } = (await Keys.load(home)).status;
  const { baseUrl, getsKey, needsKey } = serverOf(settings, chosenModel(settings, settings.models));
  const route = baseUrl ? ` ${describeKeyRoute(baseUrl, getsKey && source !== null)}` : '';
  if (source) return { status: 'ok', message: `From the ${source}. It has not been tried.${route}` };
  if (!needsKey)
    return { status: 'ok', message: `There is none, which a local server may not mind.${route}` };
  if (!existsSync(home.key)) {
    throw new Error(NO_KEY);
  }
  return { status: 'warning', message: 'The desktop app has a key. Commands need ANTHROPIC_API_KEY.' };
}
