import { expect, it } from 'vitest';
import { STORY } from '#shared/log/samples';
import { serveApp } from '../support/app';
import { openWindow, row } from '../support/browser';
import { requires } from '../support/requires';

const describeChromium = await requires('chromium');

describeChromium('a first start', () => {
  it('opens where the sample forgets, and lists how each of its runs ended', async () => {
    const page = await openWindow((await serveApp({})).url);
    expect(await row(page, STORY.turn).getAttribute('aria-selected')).toBe('true');
    await page.getByRole('heading', { name: 'Invoice: forgets the code' }).waitFor();
    expect(await page.getByRole('navigation', { name: 'Sessions' }).innerText()).toMatch(
      /forgets the code.*failed.*remembers the code.*passed.*Puzzle/is,
    );
  });
});
