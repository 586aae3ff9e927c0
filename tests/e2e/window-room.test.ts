import { expect, it } from 'vitest';
import { serveApp } from '../support/app';
import { button, dragOver, openWindow, row } from '../support/browser';
import { requires } from '../support/requires';
import { writeTurns } from './written-session';

const describeChromium = await requires('chromium');
const SMALL = { width: 1100, height: 700 };

const numbersOf = (tiles) => tiles.evaluateAll((all) => all.map((tile) => Number(tile.dataset.image)));

async function openWritten() {
  const page = await openWindow((await serveApp({ prepare: (home) => writeTurns(home, 26) })).url);
  await page.emulateMedia({ reducedMotion: 'reduce' });
  await row(page, 26).waitFor();
  return { page, images: page.getByRole('region', { name: 'Images of this turn' }) };
}

async function expectInWindow(page, element) {
  const { x, y, width, height } = await element.boundingBox();
  const window = page.viewportSize();
  expect(Math.min(x, y, window.width - x - width, window.height - y - height)).toBeGreaterThanOrEqual(0);
}

describeChromium('the room that the images get', () => {
  it('moves the edge during a drag, shows ten sent tiles in a row, and pins an early image', async () => {
    const { page, images } = await openWritten();
    expect((await page.getByRole('region', { name: 'Context' }).boundingBox()).height).toBeGreaterThan(500);
    const edge = async () => (await images.locator('.turn-images-edge').boundingBox()).x;
    const atThree = await edge();
    await dragOver(page, '10');
    await images.getByText('15 elided').waitFor();
    expect(await edge()).toBeLessThan(atThree);
    expect(await row(page, 26).locator('.tile.sent').count()).toBe(10);
    await page.locator('.slider-tick', { hasText: '3' }).hover();
    await page.mouse.up();

    await images.locator('[data-image="4"]').hover();
    await page.locator('.magnified').getByText('Image 4 · elided').waitFor();
    await images.getByTitle('Pin image 4').click();
    await page.locator('.magnified').getByText('Image 4 · pinned, sent').waitFor();
    expect(await numbersOf(images.locator('.tile.sent'))).toEqual([4, 24, 25]);
  });

  it('keeps four rows, the magnified tile and the options within a small window', async () => {
    const { page, images } = await openWritten();
    await page.setViewportSize(SMALL);
    expect((await page.getByRole('listbox').boundingBox()).height).toBeGreaterThanOrEqual(4 * 38);
    // The second round is beside an enlarged tab, which takes the large images' room.
    for (const tiles of [images.getByRole('toolbar'), page.getByRole('listbox')]) {
      await tiles.press('ArrowLeft');
      await page
        .locator('.magnified')
        .getByText(/Image 2[45] · sent/)
        .waitFor();
      await expectInWindow(page, page.locator('.magnified'));
      await button(page, 'Options').click();
      await expectInWindow(page, page.getByRole('dialog', { name: 'Options' }));
      await page.keyboard.press('Escape');
      await button(page, 'Enlarge').click();
    }
  });
});
