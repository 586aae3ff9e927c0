// The process that is measured. It runs one sweep on in-memory desktops, with a window listening, and sends a `Reading`.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { Service } from '../../../electron/service/service';
import { startSweep } from '../../../electron/service/sweeps/open';
import { MemoryBackend } from '../../support/memory-backend';
import { MemoryScreen } from '../../support/memory-backend/screen';
import { ownPeak } from '../peak.mjs';

export interface Reading {
  successes: number;
  peakRss: number;
  /** The size of each distinct screenshot. */
  screenshots: number[];
  cpuSeconds: number;
  /** The most seen, once a second. 0 where the system does not list them. */
  descriptors: number;
}

const [picture, runs] = process.argv.slice(2);
MemoryScreen.picture = readFileSync(picture);
const service = await Service.create({ backend: new MemoryBackend() });
const window = service.connect(JSON.stringify);
await window.handlers.open({});
const screenshots = new Map<string, number>();
service.sessions.on('event', (_, event) => {
  for (const part of event.type === 'result' ? event.parts : [])
    if (part.type === 'image') screenshots.set(part.ref.id, part.ref.bytes);
});

let descriptors = 0;
if (existsSync('/proc/self/fd'))
  setInterval(() => (descriptors = Math.max(descriptors, readdirSync('/proc/self/fd').length)), 1000).unref();

const tasks = Array.from({ length: Number(runs) }, (_, index) => ({
  name: `Task ${index}`,
  instructions: 'Click',
}));
const plan = {
  file: 'bench',
  tasks,
  keeps: [3],
  repeat: 1,
  parallel: tasks.length,
  settings: { network: false },
};
const sweep = await (await startSweep(service, plan)).run();
window.dispose();
await service.dispose();
const { user, system } = process.cpuUsage();
const reading: Reading = {
  successes: sweep.runs.filter(({ result }) => result === 'success').length,
  peakRss: ownPeak(),
  descriptors,
  screenshots: [...screenshots.values()],
  cpuSeconds: (user + system) / 1e6,
};
process.send(reading, () => process.disconnect());
