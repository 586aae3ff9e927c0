import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { seriousViolations } from '../support/axe';
import { button } from '../support/browser';
import { BUILD_TIMEOUT_MS, ensureImage } from '../support/docker';
import { bash, computer } from '../support/fake-api';
import { requires } from '../support/requires';
import { lastBlocks, until } from '../support/service';
import { tempFolder } from '../support/temp';
import { dropOn, startSession, status } from './live-session';

const describeLive = await requires('docker', 'chromium');
const TERMINAL =
  "xterm -e sh -c 'cat /proc/sys/kernel/random/uuid; cat > /tmp/typed' & until [ -e /tmp/typed ]; do sleep 0.1; done";

describeLive('a fork in the window', () => {
  beforeAll(ensureImage, BUILD_TIMEOUT_MS);

  it('repeats a take-over and what was dropped, and shows a difference before anything is spent', async () => {
    const { page, api } = await startSession([
      { calls: [bash(TERMINAL), computer('screenshot')] },
      { hang: true },
      { text: 'Done' },
      { calls: [bash('cat /tmp/typed ~/Downloads/note.txt ~/Downloads/more/deep/note.txt')] },
    ]);
    await until(() => api.received.length === 2);
    await button(page, 'Take over').click();
    await page.getByText('You have the mouse and keyboard').waitFor();
    await page.getByRole('application', { name: 'The live desktop' }).click();
    await page.keyboard.type('Mine!\n');
    const file = { name: 'note.txt', mimeType: 'text/plain', buffer: Buffer.from('dropped') };
    await page.locator('input[type=file]').setInputFiles(file);
    await page.getByText(/The user put a file at/).waitFor();
    const folder = join(tempFolder(), 'more');
    mkdirSync(join(folder, 'deep'), { recursive: true });
    writeFileSync(join(folder, 'deep', 'note.txt'), ' twice');
    await dropOn(page.locator('.stage-screen'), folder);
    await page.getByText(/The user put a folder at/).waitFor();
    await button(page, 'Hand back').click();
    await status(page, 'Finished').waitFor();

    await button(page, 'Fork from turn 3').click();
    const dialog = page.getByRole('dialog');
    await dialog.getByLabel('Pinned images').fill('first');
    await dialog.getByLabel('Message to send').fill('Read both');
    await dialog.getByRole('radio', { name: 'Everything' }).check();
    await dialog.getByText('The actions will be done again out there.').waitFor();
    await dialog.getByRole('radio', { name: 'Off', exact: true }).check();
    expect(await seriousViolations(page)).toEqual([]);
    await button(page, 'Fork').click();

    await dialog.getByRole('img', { name: 'Recorded screen', exact: true }).waitFor({ timeout: 90_000 });
    expect(api.received).toHaveLength(3);
    await button(page, 'Go on').click();
    await status(page, 'Finished').waitFor();
    expect(JSON.stringify(api.received[3].body)).toMatch(/Read both.*not the same as the one you saw/);
    expect(lastBlocks(api)[0].content).toEqual([{ type: 'text', text: 'Mine!\ndropped twice' }]);
    await page.getByRole('listitem').getByRole('listitem').getByText('Fork at turn 3').waitFor();
    expect(await seriousViolations(page)).toEqual([]);
    await page.getByRole('button', { name: /^Forked at turn 3/ }).click();
    await page.getByRole('region', { name: 'Fork' }).waitFor({ state: 'detached' });
  }, 240_000);
});
