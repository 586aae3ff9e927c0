import type { Service } from '../service/service';
import { startWebServer } from '../web/server';
import { note } from './output';

/** Serves the app, opening on the overview, for as long as `work` takes. */
export async function withMonitor(service: Service, work: () => Promise<void>): Promise<void> {
  service.focus = 'monitor';
  const server = await startWebServer(service);
  note(`Monitor: ${server.url}`);
  try {
    await work();
  } finally {
    await server.close();
    // The window may have started sessions of its own.
    await service.dispose();
  }
}
