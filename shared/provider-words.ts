import type { Model } from './models';
import { PROVIDERS } from './providers';

export function describeComputerTool({ provider, computerTool }: Model): string {
  const beta = PROVIDERS[provider].computerTools[computerTool];
  return beta ? `${computerTool} with the beta ${beta}` : computerTool;
}
