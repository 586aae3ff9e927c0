import { join } from 'node:path';
import { z } from 'zod';
import type { Settings } from '#shared/app/settings';
import { InputError } from '#shared/errors';
import { withoutRoute } from '#shared/models/base-url';
import { makerOf } from '#shared/models/makers';
import type { Model } from '#shared/models/models';
import { ANTHROPIC_URL } from '#shared/models/providers';
import { writeAtomically } from '../store/files';
import { readJsonFile } from '../store/json';

// Which server gets the requests of the provider `anthropic`, and keeping a session or a sweep on its own.

export interface Server {
  /** Absent for Anthropic's own API. */
  baseUrl?: string;
  getsKey: boolean;
  needsKey: boolean;
  /** Whether work that is sent there has to stay there. */
  isBinding: boolean;
}

const Recorded = z.object({ baseUrl: z.url() });

let flagged: string | undefined;

/** For `--base-url`. It takes the place of the variable in this process, and may move work from another server. */
export function chooseServer(baseUrl: string): void {
  flagged = baseUrl;
  process.env.ANTHROPIC_BASE_URL = baseUrl;
}

export function serverOf({ baseUrl, sendKey }: Settings, { plainTools = false }): Server {
  const variable = withoutRoute(process.env.ANTHROPIC_BASE_URL ?? '');
  // The variable often names only a proxy in front of Anthropic, where a missing key is worth saying early.
  if (variable && variable !== baseUrl)
    return {
      baseUrl: variable,
      getsKey: true,
      needsKey: !plainTools,
      isBinding: plainTools || variable === flagged,
    };
  return baseUrl
    ? { baseUrl, getsKey: sendKey, needsKey: false, isBinding: true }
    : { getsKey: true, needsKey: true, isBinding: false };
}

/** Whoever swaps Claude for a model with plain tools, or the reverse, means another server too. */
export function meansAnotherServer(from: Model, to: Model): boolean {
  return to.plainTools ? !from.plainTools : from.plainTools === true && makerOf(to.id) === 'anthropic';
}

/** Without the password that the variable may hold. */
function addressOf({ baseUrl = ANTHROPIC_URL }: Server): string {
  const url = URL.parse(baseUrl);
  return url ? url.origin + withoutRoute(url.pathname) : 'an address that cannot be read';
}

/** Beside the log, so that no export has it. It only ever refuses, so a stranger's folder cannot draw the key. */
function pathIn(folder: string): string {
  return join(folder, 'server.json');
}

/** Throws if the session or sweep in `folder` began on another server. */
export async function refuseOtherServer(folder: string, server: Server): Promise<void> {
  if (flagged && server.baseUrl === flagged) return;
  const { baseUrl: own } = (await readJsonFile(pathIn(folder), Recorded)) ?? {};
  const now = addressOf(server);
  if (own && own !== now)
    throw new InputError(
      `This ran on ${own}, but requests now go to ${now}, so nothing was sent. Name its server again, in Settings or with --base-url. To move it, give --base-url ${now}`,
    );
}

export async function recordServer(folder: string, server: Server): Promise<void> {
  if (server.isBinding && /^https?:/.test(addressOf(server)))
    await writeAtomically(pathIn(folder), `${JSON.stringify({ baseUrl: addressOf(server) })}\n`);
}
