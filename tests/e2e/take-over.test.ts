import { createHash, randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { beforeAll, expect, it } from 'vitest';
import { button, dialogsGone } from '../support/browser';
import { BUILD_TIMEOUT_MS, ensureImage, execIn } from '../support/docker';
import { bash, computer, imagesIn } from '../support/fake-api';
import { requires } from '../support/requires';
import { lastBlocks, until } from '../support/service';
import { containerIn, startSession, status } from './live-session';

const describeLive = await requires('chromium', 'docker');
const PATIENT = { timeout: 30_000 };
const desktop = (page) => page.getByRole('application', { name: 'The live desktop' });
const sha256 = (data) => createHash('sha256').update(data).digest('hex');

describeLive('the person at the window', () => {
  beforeAll(ensureImage, BUILD_TIMEOUT_MS);

  it('takes the mouse, keyboard and clipboard, and hands back with a fresh screenshot', async () => {
    const openTerminal = {
      calls: [
        bash("xterm -e sh -c 'cat > /tmp/typed' & until [ -e /tmp/typed ]; do sleep 0.1; done"),
        computer('screenshot'),
      ],
    };
    const { page, api, home } = await startSession([openTerminal, { hang: true }]);
    await until(() => api.received.length === 2);
    const container = await containerIn(home);
    const inside = (command) => execIn(container, ['sh', '-c', command]);

    await inside('printf "copied before" | xclip -selection clipboard >/dev/null 2>&1');
    await desktop(page).click();
    await page.keyboard.type('ignored\n');
    await button(page, 'Take over').click();
    await page.getByText('You have the mouse and keyboard').waitFor();
    await desktop(page).click();
    await page.keyboard.type('mine\n');
    await expect.poll(() => inside('cat /tmp/typed'), PATIENT).toBe('mine\n');

    await button(page, 'Clipboard').click();
    await expect.poll(() => page.getByLabel('Clipboard text').inputValue(), PATIENT).toBe('copied before');
    await page.getByLabel('Clipboard text').fill('naïve 漢字');
    await button(page, 'Send to the desktop').click();
    await expect.poll(() => inside('xclip -o -selection clipboard 2>&1'), PATIENT).toBe('naïve 漢字');

    await dialogsGone(page);
    await page.getByRole('textbox', { name: /Message/ }).fill('Carry on from here');
    await button(page, 'Send').click();
    await page.getByText('Carry on from here').first().waitFor();
    expect(api.received).toHaveLength(2);

    await button(page, 'Hand back').click();
    await status(page, 'Finished').waitFor();
    await page.getByText('Live · view only').waitFor();
    expect(lastBlocks(api).slice(-3)).toMatchObject([
      { text: 'Carry on from here' },
      { text: expect.stringContaining('handed them back') },
      { type: 'image' },
    ]);
    expect(new Set(imagesIn(api.received[2].body)).size).toBe(2);
  });

  it('drops files into the sandbox, never over another, and saves one out whole', async () => {
    const { page, home } = await startSession([]);
    await status(page, 'Finished').waitFor();
    const container = await containerIn(home);
    const name = `-a "b" $(id) 漢.bin`;
    const buffer = randomBytes(2_500_000);

    await page
      .locator('input[type=file]')
      .setInputFiles({ name, mimeType: 'application/octet-stream', buffer });
    await page.getByText(/The user put a file at/).waitFor();
    const dataTransfer = await page.evaluateHandle((fileName) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File(['second'], fileName));
      return transfer;
    }, name);
    await desktop(page).dispatchEvent('drop', { dataTransfer });
    await page.getByText(/ \(2\)\.bin/).waitFor();
    expect(await execIn(container, ['cat', `/home/user/Downloads/${name.replace('.bin', ' (2).bin')}`])).toBe(
      'second',
    );

    await button(page, 'Save files').click();
    await page.getByLabel('Path').fill('/no/such/file');
    await button(page, 'Save').click();
    await page.getByText('There is no file at /no/such/file').waitFor();
    await page.getByRole('radio', { name: /漢\.bin/ }).check();
    const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Save').click()]);
    expect(sha256(await readFile(await download.path()))).toBe(sha256(buffer));
  });

  it('saves nothing of a file that arrives in part', async () => {
    const { page, home } = await startSession([]);
    await status(page, 'Finished').waitFor();
    const container = await containerIn(home);
    const resize = (size) => execIn(container, ['truncate', '--size', size, '/tmp/shrinking']);
    await resize('2000');
    await page.routeWebSocket(/./, (socket) => {
      const server = socket.connectToServer();
      socket.onMessage(async (message) => {
        if (message.includes('"readFile"')) await resize('1000');
        server.send(message);
      });
    });
    await page.reload();
    const downloads = [];
    page.on('download', (download) => downloads.push(download));

    await button(page, 'Save files').click();
    await page.getByLabel('Path').fill('/tmp/shrinking');
    await button(page, 'Save').click();
    await page.getByText('Only a part of /tmp/shrinking arrived').waitFor();
    expect(downloads).toEqual([]);
  });
});
