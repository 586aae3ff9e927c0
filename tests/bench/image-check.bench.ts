import { NO_REQUIREMENTS } from '#shared/desktop/image-check';
import { askDesktop, runCheck } from '../../electron/sandbox/image/check';
import { type Check, checksFor } from '../../electron/sandbox/image/check-list';
import { ensureImage, startSandbox, testBackend } from '../support/docker';
import { needDocker } from './needs';
import { duration, median, type Result, repeat, timed } from './report';

const ROUNDS = 7;
const CHECKS = checksFor({
  programs: ['firefox-esr', 'xterm', 'mousepad', 'pcmanfm', 'curl', 'unzip'],
  modules: ['json', 'sqlite3'],
  files: ['/etc/passwd', '~/Documents'],
});

export default async function imageCheck(): Promise<Result[]> {
  await needDocker();
  const backend = await testBackend();
  const image = await ensureImage();
  const sandbox = await startSandbox();
  const ask = async (checks: Check[]): Promise<void> => {
    const results = await askDesktop(backend, sandbox.id, checks);
    const failure = results.find(({ passed }) => !passed);
    if (failure) throw new Error(failure.message);
  };
  try {
    await sandbox.capture();
    // The two take turns, so that a busy spell slows both.
    const rounds = await repeat(ROUNDS, async () => ({
      together: await timed(() => ask(CHECKS)),
      apart: await timed(() => repeat(CHECKS.length, (index) => ask([CHECKS[index]]))),
    }));
    const whole = await repeat(ROUNDS, () => timed(() => runCheck(backend, image, NO_REQUIREMENTS)));
    const name = `Image check, ${CHECKS.length} checks`;
    return [
      duration(`${name} in one exec`, median(rounds.map(({ together }) => together))),
      duration(`${name} in an exec each`, median(rounds.map(({ apart }) => apart))),
      duration('Image check, from creating its container to removing it', median(whole)),
    ];
  } finally {
    await sandbox.remove();
  }
}
