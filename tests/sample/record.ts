/** `npm run sample`: records resources/sample on the real sandbox, with a script in the model's place. */
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { appPaths } from '../../electron/paths';
import { Service } from '../../electron/service/service';
import { startFakeApi } from '../support/fake-api';
import { publish } from './publish';
import { SCRIPT, TASK } from './script';
import { verify } from './verify';

const target = join(appPaths.resources, 'sample');
const home = await mkdtemp(join(tmpdir(), 'afterimage-sample-'));
const api = await startFakeApi({
  keepBodies: false,
  script: ({ index }) => {
    console.error(`${index + 1}/${SCRIPT.length} ${SCRIPT[index]?.text}`);
    return SCRIPT[index];
  },
});
Object.assign(process.env, {
  AFTERIMAGE_HOME: home,
  ANTHROPIC_BASE_URL: api.url,
  ANTHROPIC_API_KEY: api.key,
});

const service = await Service.create();
let folder: string;
try {
  const settings = { network: false, keep: 3, maxTurns: SCRIPT.length };
  const session = await service.sessions.start({ task: TASK, scripted: true, settings });
  folder = session.journal.folder;
  await verify(session);
} catch (error) {
  console.error(`The sample is unchanged. The failed recording is in ${home}.`);
  throw error;
} finally {
  await service.dispose();
  await api.close();
}
await publish(folder, target);
await rm(home, { recursive: true });
console.error(`Recorded ${SCRIPT.length} turns in ${target}.`);
