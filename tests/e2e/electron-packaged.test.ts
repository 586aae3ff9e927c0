import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromium } from 'playwright';
import { expect, it, onTestFinished } from 'vitest';

/** The executable that `npm run dist` leaves unpacked. */
const executable = process.env.AFTERIMAGE_TEST_APP;

// Its fuses keep `_electron` out, so the page is reached through Chromium's own port.
it.runIf(executable)('the packaged app shows the sample, with thumbnails from the native codec', async () => {
  const home = mkdtempSync(join(tmpdir(), 'afterimage-packaged-'));
  const app = spawn(
    executable,
    ['--remote-debugging-port=0', '--password-store=basic', '--use-mock-keychain'],
    {
      env: {
        ...process.env,
        AFTERIMAGE_HOME: home,
        DOCKER_HOST: `unix://${join(home, 'no-docker.sock')}`,
        ANTHROPIC_BASE_URL: 'http://127.0.0.1:0',
      },
    },
  );
  const closed = once(app, 'exit');
  onTestFinished(async () => {
    app.kill();
    await closed;
    rmSync(home, { recursive: true, maxRetries: 10 });
  });
  let complaints = '';
  app.stderr.on('data', (text) => {
    complaints += text;
  });
  await expect.poll(() => complaints, { timeout: 60_000 }).toMatch(/ws:\/\/\S+\s/);

  const [context] = (await chromium.connectOverCDP(/ws:\/\/\S+/.exec(complaints)[0])).contexts();
  const page = context.pages()[0] ?? (await context.waitForEvent('page'));
  const tile = page.locator('.tile.sent img').last();
  await expect
    .poll(() => tile.evaluate((image) => image.naturalWidth), { timeout: 60_000 })
    .toBeGreaterThan(0);
});
