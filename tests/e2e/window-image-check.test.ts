import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { serveApp } from '../support/app';
import { button, dialogsGone, openWindow } from '../support/browser';
import { BUILD_TIMEOUT_MS, ensureImage } from '../support/docker';
import { requires } from '../support/requires';

const describeLive = await requires('chromium', 'docker');

describeLive('the image check in the window', () => {
  beforeAll(ensureImage, BUILD_TIMEOUT_MS);

  it('shows the checklist in Settings, and in the transcript of a session that fails it', async () => {
    const { url, home, api } = await serveApp({ docker: true, key: true });
    const page = await openWindow(url);
    const checklist = page.getByRole('region', { name: 'Image check' });
    await button(page, 'Settings').click();
    await page.getByRole('radio', { name: 'Desktop', exact: true }).check();
    await button(page, 'Check').click();
    expect(await checklist.innerText()).toContain('passed all');

    await page.getByLabel('Desktop image').fill(await ensureImage());
    await page.getByText('What the image must have').click();
    await page.getByLabel('Programs').fill('xterm\n\n gimp ');
    await checklist.waitFor({ state: 'detached' });
    await button(page, 'Check').click();
    expect(await checklist.getByRole('listitem').first().innerText()).toContain('gimp is missing');
    await button(page, 'Save').click();
    await dialogsGone(page);
    const saved = JSON.parse(await readFile(join(home, 'settings.json'), 'utf8'));
    expect(saved).toMatchObject({ image: await ensureImage(), requires: { programs: ['xterm', 'gimp'] } });

    await button(page, 'New session').click();
    await page.getByLabel('Task').fill('Draw');
    await page.getByRole('radio', { name: 'Off', exact: true }).check();
    await button(page, 'Start').click();
    expect(await checklist.innerText()).toContain('gimp is missing');
    expect(api.received).toEqual([]);
  });

  it('uses the engine that Settings names, and says which was chosen', async () => {
    const page = await openWindow((await serveApp()).url);
    await button(page, 'Set up').click();
    await button(page, 'Settings').click();
    await page.getByRole('radio', { name: 'Desktop', exact: true }).check();
    await page.getByLabel('Docker engine').fill(`${process.env.DOCKER_HOST}`);
    expect(await button(page, 'Check').isDisabled()).toBe(true);
    await button(page, 'Save').click();
    const chosen = page.getByRole('region', { name: 'Docker' }).locator('dl');
    expect(await chosen.innerText()).toContain(process.env.DOCKER_HOST);
    expect(await chosen.innerText()).toMatch(/setting/i);
  });
});
