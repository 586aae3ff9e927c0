import { expect, it } from 'vitest';
import { serveApp } from '../support/app';
import { button, dragOver, keepSlider, openWindow, row } from '../support/browser';
import { requires } from '../support/requires';

const describeChromium = await requires('chromium');
const numbersOf = (tiles) => tiles.evaluateAll((all) => all.map((tile) => Number(tile.dataset.image)));

describeChromium('the sample', () => {
  it('pins by mouse and keyboard, names a pin that has no room, and clears them', async () => {
    const page = await openWindow((await serveApp()).url);
    const last = page.getByRole('option', { selected: true });
    const [newest] = (await numbersOf(await last.waitFor().then(() => last.locator('.tile')))).slice(-1);
    const tile = last.locator(`[data-image="${newest - 3}"]`);
    await tile.hover();
    await tile.getByTitle(`Pin image ${newest - 3}`).click();
    expect(await numbersOf(last.locator('.tile.sent'))).toEqual([newest - 3, newest - 1, newest]);
    expect(await page.getByRole('dialog').count()).toBe(0);

    const turns = page.getByRole('listbox', { name: 'Turns' });
    for (const key of ['ArrowLeft', 'Shift+ArrowLeft', ' ', 'Shift+ArrowLeft', ' ']) await turns.press(key);
    await page.getByText(`Image ${newest - 20}: pinned, sent.`).waitFor();
    expect(await numbersOf(last.locator('[data-pinned]'))).toEqual([newest - 20, newest - 10, newest - 3]);
    expect(await last.innerText()).toContain(`Pin ${newest - 3} left out`);

    await button(page, `Unpin image ${newest - 20}`).click();
    expect(await numbersOf(last.locator('.tile.sent'))).toEqual([newest - 10, newest - 3, newest]);
    await button(page, 'Clear pins').click();
    expect(await page.locator('[data-pinned]').count()).toBe(0);
  });

  it('offers a cheaper range at the slider, and has a thumb for M that N leaves alone', async () => {
    const page = await openWindow((await serveApp()).url);
    const least = page.getByRole('slider', { name: 'and at least M' });
    const thumbs = () =>
      Promise.all([least, keepSlider(page)].map((each) => each.getAttribute('aria-valuenow')));
    await button(page, 'Use 3 to 10').click();
    expect(await thumbs()).toEqual(['3', '10']);
    await page.getByRole('img', { name: /one at a time and in batches/ }).waitFor();

    await dragOver(page, '1', 'All', '5');
    await page.mouse.up();
    expect(await thumbs()).toEqual(['3', '5']);
    await least.getByText('and at least 3').hover();
    await page.mouse.down();
    await keepSlider(page).getByText('10', { exact: true }).hover();
    await page.mouse.up();
    expect(await thumbs()).toEqual(['5', '5']);
    await least.press('Home');
    expect(await thumbs()).toEqual(['1', '5']);
    expect(await row(page, 118).getAttribute('aria-label')).toMatch(/sends 111–114 of/);
  });
});
