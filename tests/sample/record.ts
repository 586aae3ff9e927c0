/** `npm run sample [story] [puzzle]`: records the samples on the real sandbox, with a script in the model's place. */
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Service } from '../../electron/service/service';
import { startFakeApi } from '../support/fake-api';
import { publish, type Recording } from './publish';
import { puzzle } from './puzzle/record';
import { story } from './story/record';

const RECORDINGS: Record<string, Recording> = { story, puzzle };

async function record({ script, run }: Recording): Promise<void> {
  const home = await mkdtemp(join(tmpdir(), 'afterimage-sample-'));
  const api = await startFakeApi({
    keepBodies: false,
    async script(request) {
      const step = await script(request);
      console.error(`${request.index + 1} ${step?.text}`);
      return step;
    },
  });
  Object.assign(process.env, {
    AFTERIMAGE_HOME: home,
    ANTHROPIC_BASE_URL: api.url,
    ANTHROPIC_API_KEY: api.key,
  });

  const service = await Service.create();
  try {
    await publish(await run(service.sessions));
  } catch (error) {
    console.error(`The failed recording is in ${home}.`);
    throw error;
  } finally {
    await service.dispose();
    await api.close();
  }
  await rm(home, { recursive: true });
}

const asked = process.argv.slice(2);
for (const name of asked.length > 0 ? asked : Object.keys(RECORDINGS)) {
  const recording = RECORDINGS[name];
  if (!recording) throw new Error(`There is no recording named "${name}". Give story, puzzle or nothing.`);
  await record(recording);
  console.error(`Recorded the ${name}.`);
}
