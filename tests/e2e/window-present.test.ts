import { AxeBuilder } from '@axe-core/playwright';
import type { Page } from 'playwright';
import { beforeAll, expect, it } from 'vitest';
import { STORY } from '#shared/log/samples';
import { serveApp } from '../support/app';
import { seriousViolations } from '../support/axe';
import { button, openWindow, row, sentIn } from '../support/browser';
import { BUILD_TIMEOUT_MS, ensureImage } from '../support/docker';
import { bash, computer } from '../support/fake-api';
import { requires } from '../support/requires';
import { held, logIn, startSession } from './live-session';
import { requestLog } from './other-agent';
import { writeTurns } from './written-session';

const describeWindow = await requires('chromium');
const describeLive = await requires('chromium', 'docker');

const region = (page: Page, name: string) => page.getByRole('region', { name, exact: true });
const scrubber = (page: Page) => page.getByRole('slider', { name: 'Turn' });
const place = (page: Page) => scrubber(page).getAttribute('aria-valuetext');
const keep = (page: Page) => page.getByRole('slider', { name: /most recent/ }).getAttribute('aria-valuetext');
const isFullScreen = (page: Page) => page.evaluate('document.fullscreenElement !== null');

async function press(page: Page, ...keys: string[]) {
  for (const key of keys) await page.keyboard.press(key);
}

async function present(page: Page) {
  await button(page, 'Present').press('Enter');
  await region(page, 'Presentation').waitFor();
}

async function openWritten(turns: number, words?: string) {
  let images: string[] = [];
  const { url } = await serveApp({
    prepare: async (home) => {
      images = await writeTurns(home, turns, words);
    },
  });
  return { page: await openWindow(url), hashes: images.map((path) => path.match(/[0-9a-f]{64}/)?.[0]) };
}

describeWindow('presenting a recording', () => {
  it('steps, plays, tries another N and leaves, by keyboard alone', async () => {
    const { page, hashes } = await openWritten(12, '<b>Look</b> around');
    const sight = region(page, 'Images of this turn');
    await row(page, 12).waitFor();
    await present(page);
    // The first turn with eight images.
    expect(await place(page)).toBe('Turn 9 of 12');
    await press(page, 'Home');
    await region(page, 'Desktop').getByText('<b>Look</b> around').waitFor();

    await press(page, 'ArrowLeft', 'End', 'ArrowLeft', 'PageUp', 'PageUp', 'ArrowRight');
    expect(await place(page)).toBe('Turn 10 of 12');
    expect(await region(page, 'Caption').innerText()).toMatch(/^Clicks\s+<b>Look<\/b> around$/);
    expect(await region(page, 'Desktop').getByRole('img').getAttribute('src')).toContain(hashes[8]);
    expect(await page.locator('.mark').getAttribute('x')).toBe('25%');
    await expect.poll(() => sentIn(sight)).toEqual(hashes.slice(6, 9));

    await press(page, 'ArrowUp', 'ArrowUp');
    await page.getByText('It would see 5 of 9 images').waitFor();
    await sight.getByText('4 elided').waitFor();
    await expect.poll(() => sentIn(sight)).toEqual(hashes.slice(4, 9));
    await press(page, 'w');
    await expect.poll(() => sentIn(sight)).toEqual(hashes.slice(6, 9));

    await press(page, '+', '+', '+', '+', '-', 'Space');
    await button(page, 'Speed 4×').waitFor();
    await expect.poll(() => place(page)).toBe('Turn 12 of 12, an action failed');
    await region(page, 'Caption').getByText('Failed', { exact: true }).waitFor();
    await button(page, 'Play').waitFor();
    await press(page, '-', '-', '-', 'Space', 'Space');
    expect(await place(page)).toBe('Turn 1 of 12');

    await press(page, 'ArrowRight', 'Escape');
    expect(await row(page, 2).getAttribute('aria-selected')).toBe('true');
    await expect.poll(() => isFullScreen(page)).toBe(false);
    // With one image the slider has nothing to show, and with two it has.
    await press(page, 'Enter');
    expect(await place(page)).toBe('Turn 9 of 12');
    await press(page, 'Home', 'ArrowRight', 'ArrowRight', 'Escape');
    await expect.poll(() => isFullScreen(page)).toBe(false);
    await press(page, 'Enter');
    expect(await place(page)).toBe('Turn 3 of 12');
  });

  it('leaves a key to the control that has the focus', async () => {
    const { page } = await openWritten(30);
    await present(page);
    await press(page, 'Home');
    await page.getByRole('slider', { name: /most recent/ }).press('ArrowRight');
    expect([await keep(page), await place(page)]).toEqual(['4', 'Turn 1 of 30']);

    await scrubber(page).focus();
    await press(page, 'ArrowRight', 'ArrowUp');
    expect([await keep(page), await place(page)]).toEqual(['4', 'Turn 3 of 30']);

    await button(page, 'Next turn').press('Space');
    await page.getByRole('radio', { name: 'What if' }).press('ArrowLeft');
    expect([await keep(page), await place(page)]).toEqual(['3', 'Turn 4 of 30']);
    expect(await button(page, 'Play').count()).toBe(1);

    await page.getByRole('textbox', { name: 'N', exact: true }).press('Home');
    expect(await place(page)).toBe('Turn 4 of 30');
  });

  it('ends with the full screen, unless F gave it up, and fills a window that is refused it', async () => {
    const { page } = await openWritten(3);
    await present(page);
    await expect.poll(() => isFullScreen(page)).toBe(true);
    await press(page, 'f');
    await expect.poll(() => isFullScreen(page)).toBe(false);
    await press(page, 'f');
    await expect.poll(() => isFullScreen(page)).toBe(true);
    // What a browser does with Escape, which it keeps from the page.
    await page.evaluate('document.exitFullscreen()');
    await row(page, 1).waitFor();

    await page.evaluate('void (Element.prototype.requestFullscreen = () => Promise.reject(new TypeError()))');
    await present(page);
    expect(await region(page, 'Presentation').boundingBox()).toEqual({ x: 0, y: 0, ...page.viewportSize() });
  });

  it('goes on when F is pressed again before the page has heard that the full screen ended', async () => {
    const { page } = await openWritten(3);
    await present(page);
    await expect.poll(() => isFullScreen(page)).toBe(true);
    // Listening first, this gets its key in just ahead of the app's own listener.
    await page.evaluate(() => {
      const again = () => {
        if (document.fullscreenElement) return;
        window.removeEventListener('fullscreenchange', again, true);
        document.body.dispatchEvent(new KeyboardEvent('keydown', { key: 'f', bubbles: true }));
        document.body.dataset.pressedAgain = '';
      };
      window.addEventListener('fullscreenchange', again, true);
    });
    await press(page, 'f');
    await page.locator('body[data-pressed-again]').waitFor();
    expect(await region(page, 'Presentation').isVisible()).toBe(true);
    await expect.poll(() => isFullScreen(page)).toBe(true);
  });

  it('scrubs 2,000 turns at N = All with a few dozen pictures, and fetches the next ahead', async () => {
    const { page, hashes } = await openWritten(2000);
    await present(page);
    await page.getByRole('slider', { name: /most recent/ }).press('End');
    await scrubber(page).press('End');
    await page.getByText('600 of 1,999 images (API limit)').waitFor();
    expect(await page.locator('img').count()).toBeLessThanOrEqual(50);
    expect(await page.locator('.marker').getAttribute('title')).toBe('Turn 2000: an action failed');

    await scrubber(page).click();
    const turn = Number(await scrubber(page).getAttribute('aria-valuenow'));
    expect(Math.abs(turn - 1000)).toBeLessThan(5);
    // Turn n shows image n − 1, so this is the screen of the turn after the one reached.
    const ahead = page.waitForRequest((request) => request.url().includes(`${hashes[turn + 9]}/full`));
    await press(page, ...Array(10).fill('PageDown'));
    await ahead;
  });

  it('plays another agent’s log', async () => {
    const page = await openWindow((await serveApp()).url);
    await button(page, 'Open log…').waitFor();
    await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
    await page.evaluate((log) => navigator.clipboard.writeText(log), (await requestLog(5, 2)).join('\n'));
    await press(page, 'ControlOrMeta+V');
    await region(page, 'Finding').waitFor();
    await present(page);
    await press(page, 'End');
    await region(page, 'Caption').getByText('The log has no reply').waitFor();
    await page.getByText('2 of 5 images').waitFor();
    await press(page, 'ArrowUp', 'ArrowUp');
    await page.getByText('4 of 5 images').waitFor();
  });

  it('tells the story: the pin, the costs, the comparison and a month of runs', async () => {
    const page = await openWindow((await serveApp({ source: STORY.remembers })).url);
    const scale = region(page, 'At scale');
    await row(page, STORY.turn).waitFor();
    await present(page);
    expect(await place(page)).toMatch(new RegExp(`^Turn ${STORY.turn} of`));
    const pinned = region(page, 'Images of this turn').locator('.tile.sent[data-pinned]');
    expect(await pinned.getAttribute('data-image')).toBe(String(STORY.image));
    expect(await pinned.locator('.tile-pin').isVisible()).toBe(true);
    await scale.getByText(/^On runs of over about \d+ turns, N = 3 with 1 pinned costs less\.$/).waitFor();
    expect(await scale.innerText()).toMatch(/a month more than sending every image\..*Simulated/s);

    await press(page, '2');
    await page.getByRole('img', { name: /cost for every N/ }).waitFor();
    expect(await seriousViolations(page)).toEqual([]);

    await press(page, '3');
    await page.getByText(`turn ${STORY.turn}, where only this run was sent image ${STORY.image}`).waitFor();
    const run = (name: string) => page.getByRole('article', { name }).innerText();
    expect(await run('this run')).toMatch(new RegExp(`Passed its check.*${STORY.image} pinned`, 's'));
    expect(await run('the original')).toMatch(new RegExp(`Failed its check.*${STORY.image} elided`, 's'));
    await scale.getByText('Note that the original failed its check.').waitFor();
    expect(await seriousViolations(page)).toEqual([]);

    const dollars = async () =>
      Number((await scale.innerText()).match(/\$([\d,.]+)/)?.[1].replaceAll(',', ''));
    const before = await dollars();
    await scale.getByRole('textbox').fill('10,000');
    await press(page, 'Enter');
    await expect.poll(dollars).toBeCloseTo(10 * before);
  });

  it('shows the sample whole on every projector, with nothing for axe to find', async () => {
    const page = await openWindow((await serveApp()).url);
    await present(page);
    await expect.poll(() => isFullScreen(page)).toBe(true);
    await press(page, 'f');
    await expect.poll(() => isFullScreen(page)).toBe(false);
    await press(page, 'End', 'ArrowLeft');
    for (const colorScheme of ['light', 'dark'] as const) {
      await page.emulateMedia({ colorScheme });
      expect(await seriousViolations(page)).toEqual([]);
      await press(page, 'w');
      expect(await seriousViolations(page)).toEqual([]);
    }
    for (const [width, height] of [
      [1024, 768],
      [1100, 700],
      [1920, 1080],
    ]) {
      await page.setViewportSize({ width, height });
      const overflowing = () =>
        page
          .locator('.present, .present > *, .totals > *')
          .evaluateAll((parts) =>
            parts
              .filter(
                (part) =>
                  part.scrollWidth > part.clientWidth + 1 || part.scrollHeight > part.clientHeight + 1,
              )
              .map((part) => part.className || part.textContent),
          );
      // The images slide to their new places.
      await expect.poll(overflowing).toEqual([]);
    }
  });
});

describeLive('presenting a run', () => {
  beforeAll(ensureImage, BUILD_TIMEOUT_MS);

  it('follows the desktop, applies N, takes approvals and goes back to live', async () => {
    const first = held({ text: 'I will look first.', calls: [computer('screenshot')] });
    const { page, home } = await startSession(
      [
        first.reply,
        {
          text: 'Now the menu.',
          calls: [computer('right_click', { coordinate: [320, 200] }), bash('touch note')],
        },
        { text: 'Half a thou', hang: true },
      ],
      { approve: true },
    );
    const caption = region(page, 'Caption');
    const logged = async (wanted: string) => (await logIn(home)).filter(({ type }) => type === wanted);
    const applied = async () => (await logged('budget')).map(({ budget }) => budget.keep);
    await present(page);
    await page.locator('.present [aria-busy=false] canvas').waitFor();
    await caption.getByText('Waiting for the model').waitFor();

    const before = await applied();
    await press(page, 'e', 'ArrowDown', 'e');
    await page.keyboard.down('ArrowUp');
    await page.keyboard.down('ArrowUp');
    await page.keyboard.down('ArrowUp');
    await page.keyboard.up('ArrowUp');
    await expect.poll(applied).toEqual([...before, 5]);

    first.release();
    await caption.getByText('Right-clicks').waitFor();
    await caption.getByText('Needs approval').waitFor();
    expect(await page.locator('.overlay .mark').getAttribute('x')).toBe('25%');
    expect(await seriousViolations(page)).toEqual([]);
    await press(page, 'a');
    await caption.getByText('Right-clicks').waitFor({ state: 'detached' });
    await region(page, 'Approval').getByText('command: touch note').waitFor();
    await press(page, 'd');
    await caption.getByText('Half a thou').waitFor();
    expect((await logged('result')).map(({ isError }) => isError)).toEqual([false, false, true]);

    await press(page, 'Home', 'ArrowRight');
    expect(await place(page)).toBe('Turn 2 of 3, N 3 → 5, an action failed');
    expect(await caption.innerText()).toMatch(/Right-clicks\s+✕ Not done: Runs “touch note”\s+Now the menu/);
    expect(await page.locator('canvas').count()).toBe(0);
    await press(page, 'l');
    await page.locator('.present [aria-busy=false] canvas').waitFor();
    await press(page, 'Escape');
    await page.getByText('Live · view only').waitFor();
    const stage = await new AxeBuilder({ page }).setLegacyMode().include('.stage').analyze();
    expect(stage.violations).toEqual([]);

    const focused = () => page.evaluate('document.activeElement.tagName');
    await button(page, 'Take over').press('Enter');
    await page.getByText('You have the mouse and keyboard').waitFor();
    await press(page, 'F6', 'Tab');
    expect(await focused()).toBe('CANVAS');
    await press(page, 'F6');
    expect(await focused()).toBe('BUTTON');
  });
});
