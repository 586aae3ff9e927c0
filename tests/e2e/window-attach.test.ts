import { readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { sha256 } from '../../electron/store/content/images';
import { serveApp } from '../support/app';
import { button, openWindow, row } from '../support/browser';
import { cli } from '../support/cli';
import { call, computer, imagesIn } from '../support/fake-api';
import { requires } from '../support/requires';
import { lastBlocks } from '../support/service';
import { picture } from '../support/sessions/image-files';
import { saved } from '../support/temp';

const describeLive = await requires('docker', 'chromium');

/** Fires a drag or paste event that carries one file. */
function offer(target, type, name, data) {
  return target.evaluate(
    (element, [type, name, bytes]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([Uint8Array.from(bytes)], name, { type: 'image/png' }));
      const init = { bubbles: true, cancelable: true, dataTransfer: transfer, clipboardData: transfer };
      element.dispatchEvent(type === 'paste' ? new ClipboardEvent(type, init) : new DragEvent(type, init));
    },
    [type, name, [...data]],
  );
}

const view = (path) => call('str_replace_based_edit_tool', { command: 'view', path });

describeLive('attached images', () => {
  it('are picked, pasted, dropped and sent from the command line, and the editor views one', async () => {
    const [red, green, blue] = await Promise.all(
      [
        [200, 40, 40],
        [40, 160, 90],
        [50, 90, 220],
      ].map((colour) => picture(120, 80, colour).png()),
    );
    const command = `cd /tmp; echo ${blue.toString('base64')} | base64 -d >logo; head -c 60 logo >cut.png; cp logo big.png; truncate -s 40M big.png; cp logo long; truncate -s 3M long`;
    const files = ['logo', 'cut.png', 'big.png', 'gone.png', 'long'].map((name) => view(`/tmp/${name}`));
    const script = [
      { calls: [computer('screenshot'), call('bash', { command }), ...files] },
      ...Array(3).fill({ text: 'Done' }),
    ];
    const prepare = (home) => writeFile(join(home, 'settings.json'), '{ "network": false }');
    const { url, home, api } = await serveApp({ script, docker: true, key: true, prepare });
    const page = await openWindow(url);
    const tray = page.getByRole('list', { name: 'Images to send' });

    await button(page, 'New session').click();
    const dialog = page.getByRole('dialog');
    const task = dialog.getByLabel('Task', { exact: true });
    await task.fill('Match the mock-up');
    await dialog.getByLabel('Only send N most recent images').fill('6');
    const [picker] = await Promise.all([
      page.waitForEvent('filechooser'),
      dialog.getByRole('button', { name: 'Attach images' }).click(),
    ]);
    await picker.setFiles([saved(red, 'mock-up.png'), saved('Hello', 'notes.png')]);
    await dialog.getByText('notes.png is not a PNG, JPEG, GIF or WebP image').waitFor();
    await offer(task, 'paste', 'pasted.png', green);
    await expect.poll(() => tray.locator('img').count()).toBe(2);
    await button(page, 'Remove pasted.png').click();
    await button(page, 'Start').click();

    await expect.poll(() => api.received.length, { timeout: 120_000 }).toBe(2);
    expect(imagesIn(api.received[0].body)).toEqual([sha256(red)]);
    expect(
      lastBlocks(api)
        .slice(2)
        .map(({ content }) => content.map((part) => part.text ?? part.source.media_type).join()),
    ).toEqual([
      expect.stringMatching(/^The image in \/tmp\/logo .*image\/png$/),
      expect.stringContaining('/tmp/cut.png is damaged'),
      expect.stringContaining('an image may be 30 MB'),
      expect.stringContaining('No such file'),
      expect.stringMatching(/image\/png$/),
    ]);
    await page.getByRole('img', { name: 'Attached: mock-up.png' }).waitFor();
    await row(page, 2).locator('.tile[data-pinned]').hover();
    await page.locator('.magnified').getByText('attachment “mock-up.png”').waitFor();

    // The live desktop takes every other drop.
    await page.getByText('Live · view only').waitFor();
    const message = page.getByRole('textbox', { name: 'Message' });
    await offer(page.getByRole('application'), 'dragover', 'dropped.png', green);
    await page.getByText('Or drop here, to attach it').waitFor();
    await offer(message, 'drop', 'dropped.png', green);
    await tray.locator('img').waitFor();
    await page.reload();
    await button(page, 'Pin dropped.png').click();
    await expect.poll(() => tray.locator('img').evaluate((image) => image.naturalWidth)).toBeGreaterThan(0);
    await button(page, 'Send').click();
    await page.getByRole('img', { name: 'Attached: dropped.png' }).waitFor();
    await expect.poll(() => api.received.length).toBe(3);
    expect(imagesIn(api.received[2].body).at(-1)).toBe(sha256(green));
    await tray.waitFor({ state: 'detached' });

    const [session] = await readdir(join(home, 'sessions'));
    const refused = await cli(home, ['send', session, 'This', '--attach', saved('Hello', 'a.png')]);
    expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining('a.png is not a PNG') });
    expect((await cli(home, ['send', session, 'This', '--attach', saved(blue, 'b.png')])).code).toBe(0);
    await button(page, 'Unpin image 6').waitFor();
    expect(
      await page.getByRole('list', { name: 'Pinned images' }).getByRole('button').allInnerTexts(),
    ).toEqual(['#1 ×', '#6 ×']);
  });
});
