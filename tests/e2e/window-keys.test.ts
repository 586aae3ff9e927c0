import { expect, it } from 'vitest';
import { serveApp } from '../support/app';
import { button, dialogsGone, openWindow, row, sentIn } from '../support/browser';
import { requires } from '../support/requires';
import { writeTurns } from './written-session';

const describeChromium = await requires('chromium');

async function openWritten() {
  const { url } = await serveApp({ prepare: (home) => writeTurns(home, 8) });
  const page = await openWindow(url);
  await row(page, 8).waitFor();
  return page;
}

describeChromium('the keyboard', () => {
  it('changes N, switches the view, and opens pages and dialogs', async () => {
    const page = await openWritten();
    await page.keyboard.press(']');
    await page.keyboard.press(']');
    await page.keyboard.press('[');
    expect(await sentIn(row(page, 8))).toHaveLength(4);
    await page.keyboard.press('i');
    expect(await sentIn(row(page, 8))).toHaveLength(3);

    for (const [key, name] of [
      ['e', /Export/],
      [',', 'Settings'],
      ['?', 'Keyboard shortcuts'],
    ]) {
      await page.keyboard.press(key);
      await page.getByRole('dialog', { name }).waitFor();
      await page.keyboard.press('Escape');
      await dialogsGone(page);
    }
    await page.keyboard.press('m');
    await page.getByText('Nothing is running').waitFor();
  });

  it('leaves alone text fields, open dialogs and chords, and can be switched off', async () => {
    const page = await openWritten();
    const message = page.getByRole('textbox', { name: 'Message' });
    await message.pressSequentially('m?[s');
    expect(await message.inputValue()).toBe('m?[s');
    await message.blur();
    await page.keyboard.press('/');
    await page.keyboard.type('sample');
    expect(await page.getByRole('searchbox').inputValue()).toBe('sample');
    await page.getByRole('searchbox').blur();
    await page.keyboard.press('Control+m');

    await page.keyboard.press('?');
    await page.keyboard.press('m');
    await page.getByRole('switch', { name: 'Single keys' }).uncheck();
    await page.reload();
    await row(page, 8).waitFor();
    await page.keyboard.press('m');
    expect(await button(page, 'Monitor').getAttribute('aria-current')).toBe('false');
  });

  it('obeys the native menu, but not over an open dialog', async () => {
    const page = await openWritten();
    let choose = (_name: string) => {};
    await page.routeWebSocket(/./, (link) => {
      link.connectToServer();
      choose = (name) =>
        link.send(JSON.stringify({ kind: 'push', push: { type: 'menu', command: { name } } }));
    });
    await page.reload();
    await row(page, 8).waitFor();
    choose('moreImages');
    await expect.poll(() => sentIn(row(page, 8))).toHaveLength(4);
    choose('settings');
    await page.getByRole('dialog', { name: 'Settings' }).waitFor();
    choose('monitor');
    await button(page, 'Cancel').click();
    expect(await button(page, 'Monitor').getAttribute('aria-current')).toBe('false');
  });

  it('reaches every pane with Tab, and always shows where it is', async () => {
    const page = await openWritten();
    const reached = [];
    while (!reached.includes('Message') && reached.length < 100) {
      await page.keyboard.press('Tab');
      const { name, isMarked } = await page.locator(':focus').evaluate((element) => ({
        name: element.ariaLabel ?? element.role ?? element.textContent,
        isMarked: [element, ...element.children].some(
          (each) => getComputedStyle(each).outlineStyle !== 'none',
        ),
      }));
      expect(isMarked, name).toBe(true);
      reached.push(name);
    }
    expect(reached).toEqual(
      expect.arrayContaining(['New session', 'Settings', 'Present', 'slider', 'Turns', 'tab', 'Message']),
    );
  });
});
