import type { Readiness } from '#shared/contract';
import { messageOf } from '#shared/errors';
import { connectEngine, type Engine } from '../sandbox/engine';
import { isDefaultImageBuilt } from './sandbox-image';

/** The engine that every session uses. */
export function findEngine(): Promise<Engine> {
  return connectEngine();
}

export async function checkDocker(): Promise<Readiness['docker']> {
  try {
    const engine = await findEngine();
    const imageBuilt = await isDefaultImageBuilt(engine);
    return { ready: true, address: engine.address, version: engine.version, imageBuilt };
  } catch (error) {
    return { ready: false, problem: messageOf(error) };
  }
}
