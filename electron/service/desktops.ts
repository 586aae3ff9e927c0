import { createHash } from 'node:crypto';
import { hostname } from 'node:os';
import { connectEngine, type Engine, type EngineOptions } from '../sandbox/engine';
import type { Home } from '../store/home';
import { loadSettings } from '../store/settings';

/** Hashed, because everyone who shares an engine can read its labels. */
function ownerOf({ root }: Home): string {
  return createHash('sha256').update(`${hostname()}\0${root}`).digest('hex').slice(0, 16);
}

/** The engine that every session of a data folder uses. */
export async function findEngine(home: Home, options: EngineOptions = {}): Promise<Engine> {
  const { dockerHost } = await loadSettings(home);
  return connectEngine({ dockerHost, owner: ownerOf(home), ...options });
}
