import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { serveApp } from '../support/app';
import { button, dialogsGone, openWindow } from '../support/browser';
import { BUILD_TIMEOUT_MS, ensureImage, execIn } from '../support/docker';
import { requires } from '../support/requires';
import { tempFolder } from '../support/temp';
import { containerIn, dropOn, status } from './live-session';

const describeLive = await requires('chromium', 'docker');

describeLive('Start from my things', () => {
  beforeAll(ensureImage, BUILD_TIMEOUT_MS);

  it('copies a folder in and sets it up, drops it, saves it out, and saves and deletes a profile', async () => {
    const site = join(tempFolder(), 'site');
    mkdirSync(join(site, 'bin'), { recursive: true });
    writeFileSync(join(site, 'bin', 'build'), '#!/bin/sh\necho built > site/out.txt');
    const { url, home } = await serveApp({ script: [], docker: true, key: true });
    const page = await openWindow(url);

    await button(page, 'New session').click();
    await page.getByLabel('Task').fill('Look at my site');
    await page.getByRole('radio', { name: 'Off', exact: true }).check();
    const notes = join(tempFolder(), 'notes');
    mkdirSync(join(notes, 'empty'), { recursive: true });
    await dropOn(page.getByLabel('Task'), notes);
    await button(page, 'Remove notes').waitFor();
    const [chooser] = await Promise.all([
      page.waitForEvent('filechooser'),
      button(page, 'Choose a folder…').click(),
    ]);
    await chooser.setFiles(site);
    await button(page, 'Remove site').waitFor();
    await page.getByLabel('Set-up command').fill('site/bin/build');
    await page.getByLabel('Page to open').fill('missing.html');
    await button(page, 'Start').click();
    await page.getByText('is neither an address nor a copied file').waitFor();
    await page.getByLabel('Page to open').fill('');
    await button(page, 'Start').click();
    await page.getByText('Live · view only').waitFor({ timeout: 90_000 });
    await status(page, 'Finished').waitFor({ timeout: 90_000 });
    expect(await execIn(await containerIn(home), ['cat', '/home/user/site/out.txt'])).toBe('built\n');
    expect(await execIn(await containerIn(home), ['ls', '/home/user/notes'])).toBe('empty\n');

    for (const name of ['site', 'site (2)']) {
      await dropOn(page.locator('.stage-screen'), site);
      await page.getByText(`The user put a folder at "/home/user/Downloads/${name}".`).waitFor();
    }
    const downloads = ['sh', '-c', 'cd ~/Downloads && find . -mindepth 1 -type f -perm -u+x | sort; ls -A'];
    const dropped = './site (2)/bin/build\n./site/bin/build\nsite\nsite (2)\n';
    expect(await execIn(await containerIn(home), downloads)).toBe(dropped);

    await button(page, 'Save files').click();
    await page.getByRole('radio', { name: 'A folder' }).check();
    await page.getByRole('radio', { name: '/home/user/site', exact: true }).check();
    const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Save').click()]);
    expect(download.suggestedFilename()).toBe('site.zip');
    expect(readFileSync(await download.path(), 'latin1')).toContain('site/bin/build');

    await button(page, 'Manage session').click();
    await button(page, 'Save as profile…').click();
    await page.getByLabel('Name', { exact: true }).fill('Built site');
    await button(page, 'Save').click();
    await button(page, 'Done').click();
    await dialogsGone(page);
    await button(page, 'New session').click();
    await page.getByText('Start from my things').click();
    const profile = page.getByLabel('Profile', { exact: true });
    await profile.selectOption('Built site');
    await page.getByRole('dialog').getByRole('button', { name: 'Delete…' }).click();
    await button(page, 'Delete for good').click();
    await expect.poll(() => profile.getByRole('option').allTextContents()).toEqual(['None']);
  });
});
