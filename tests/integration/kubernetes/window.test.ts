import { randomBytes } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { containerIn, status } from '../../e2e/live-session';
import { serveApp } from '../../support/app';
import { button, openWindow } from '../../support/browser';
import { bash } from '../../support/fake-api';
import { requires } from '../../support/requires';
import { createNamespace, IMAGE } from './cluster';

const describeCluster = await requires('cluster', 'chromium');

describeCluster('the window on a cluster', () => {
  it('checks the image, shows the screen, hands it over, and moves a file both ways', async () => {
    const namespace = await createNamespace();
    const terminal = "xterm -e sh -c 'cat > /tmp/typed' & until [ -e /tmp/typed ]; do sleep 0.1; done";
    const { url, home, api } = await serveApp({
      script: [{ calls: [bash(terminal)] }],
      env: namespace.env,
      prepare: (folder) =>
        writeFile(
          join(folder, 'settings.json'),
          JSON.stringify({ engine: 'kubernetes', namespace: namespace.name, image: IMAGE }),
        ),
    });
    const page = await openWindow(url);

    await button(page, 'Set up').click();
    await page.getByRole('region', { name: 'Kubernetes' }).getByText('Ready', { exact: true }).waitFor();
    await page.getByLabel('API key', { exact: true }).fill(api.key);
    await button(page, 'Use key').click();
    await page.getByText('Afterimage is ready').waitFor();

    await button(page, 'Settings').click();
    await page.getByRole('radio', { name: 'Desktop', exact: true }).check();
    await page.getByRole('dialog').getByText(`namespace ${namespace.name})`).waitFor();
    await button(page, 'Check').click();
    await page.getByText(`${IMAGE} passed all`).waitFor({ timeout: 90_000 });
    await page.keyboard.press('Escape');

    await button(page, 'New session').click();
    await page.getByLabel('Task').fill('Open a terminal');
    await button(page, 'Start').click();
    await page.getByText('Live · view only').waitFor({ timeout: 90_000 });
    await status(page, 'Finished').waitFor({ timeout: 90_000 });

    await button(page, 'Take over').click();
    await page.getByText('You have the mouse and keyboard').waitFor();
    await page.getByRole('application', { name: 'The live desktop' }).click();
    await page.keyboard.type('by hand\n');
    const pod = await containerIn(home);
    await expect.poll(() => namespace.kubectl(`exec ${pod} -- cat /tmp/typed`)).toBe('by hand');

    const buffer = randomBytes(5_000_000);
    await page
      .locator('input[type=file]:not([accept])')
      .setInputFiles({ name: 'data.bin', mimeType: 'application/octet-stream', buffer });
    await page.getByText(/The user put a file at/).waitFor();
    await button(page, 'Save files').click();
    await page.getByRole('radio', { name: /data\.bin/ }).check();
    const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Save').click()]);
    expect(buffer.equals(await readFile(await download.path()))).toBe(true);
  });
});
