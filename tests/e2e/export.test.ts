import { readFile, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, it } from 'vitest';
import { STORY } from '#shared/log/samples';
import { DEFAULT_MODEL } from '#shared/models/models';
import { namesIn } from '../../electron/store/files';
import { serveApp } from '../support/app';
import { seriousViolations } from '../support/axe';
import { button, dragOver, keepSlider, openWindow, row } from '../support/browser';
import { cli } from '../support/cli';
import { requires } from '../support/requires';
import { CANARY, writeFamily, writeWordy } from '../support/sessions/exported';
import { tempFolder } from '../support/temp';

const describeChromium = await requires('chromium');

async function exported(home, source, name, ...flags) {
  const { code, stderr, json } = await cli(home, [
    'export',
    source,
    '--out',
    join(tempFolder(), name),
    '--json',
    ...flags,
  ]);
  expect(code, stderr).toBe(0);
  return json;
}

/** `noise` gathers whatever the page fetches or complains of. */
async function openOffline(file, options = {}) {
  const page = await openWindow('about:blank', options);
  const noise = [];
  const url = pathToFileURL(file).href;
  await page.context().setOffline(true);
  page.on(
    'request',
    (request) => /^(blob|data):/.test(request.url()) || request.url() === url || noise.push(request.url()),
  );
  page.on('console', (message) => message.type() === 'error' && noise.push(message.text()));
  await page.goto(url);
  return { page, noise };
}

const isDrawn = (image) => image.evaluate((element) => element.decode().then(() => element.naturalWidth > 0));

it('refuses another kind of file, and plans a zip like the session in it', async () => {
  const home = tempFolder();
  const refused = await cli(home, ['export', 'sample', '--out', join(home, 'x.pdf')]);
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining('.html') });

  await writeFamily(home);
  const { file, sessions } = await exported(home, 'parent', 'Family.ZIP');
  expect(sessions).toEqual(['parent', 'child', 'grandchild']);
  const { turns } = (await cli(home, ['plan', 'parent', '--json'])).json;
  expect(turns).toHaveLength(2);
  expect((await cli(tempFolder(), ['plan', file, '--json'])).json.turns).toEqual(turns);
});

it('takes a second run only when asked, and leaves the same out of it', async () => {
  const home = tempFolder();
  await writeWordy(home, 'first', { words: 'Tidy up' });
  await writeWordy(home, 'second', { header: { fork: { session: 'first', turn: 2 } } });
  expect((await exported(home, 'first', 'x.html')).sessions).toEqual(['first']);
  const tracesWith = async (...flags) => {
    const { file, sessions } = await exported(home, 'first', 'x.html', '--compare', 'second', ...flags);
    expect(sessions).toEqual(['first', 'second']);
    const html = await readFile(file, 'utf8');
    return [CANARY, ';base64,iVBOR'].map((trace) => html.includes(trace));
  };
  expect(await tracesWith()).toEqual([true, true]);
  expect(await tracesWith('--no-text', '--no-screenshots')).toEqual([false, false]);

  for (const [name, other, advice] of [
    ['x.zip', 'second', '.html'],
    ['x.html', 'first', 'Choose another'],
  ]) {
    const refused = await cli(home, ['export', 'first', '--out', join(home, name), '--compare', other]);
    expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining(advice) });
  }
});

/** Drags a finger along the slider, from its thumb to a tick. */
async function swipeTo(page, tick) {
  const slider = keepSlider(page);
  await slider.evaluate((element) => element.scrollIntoView({ block: 'center' }));
  const from = await slider.locator('.slider-thumb').boundingBox();
  const to = await slider.getByText(tick, { exact: true }).boundingBox();
  const [start, end] = [from, to].map(({ x, width }) => x + width / 2);
  const y = from.y + from.height / 2;
  const device = await page.context().newCDPSession(page);
  const touch = (type, ...xs) =>
    device.send('Input.dispatchTouchEvent', { type, touchPoints: xs.map((x) => ({ x, y })) });
  await touch('touchStart', start);
  for (const x of [(start + end) / 2, end]) await touch('touchMove', x);
  // A finger that lifts while it moves starts a fling, and the next tap would only stop that.
  await page.waitForTimeout(200);
  await touch('touchEnd');
}

/** Whatever scrolls sideways, and any main control that is too small for a finger. */
function misfits(page) {
  return page.evaluate(`[
    ...[...document.querySelectorAll('html, .present')].filter((part) => part.scrollWidth > screen.width),
    ...[...document.querySelectorAll('.button, .slider, .scrubber, [role=tab], .present-views > *, select')]
      .filter((part) => part.checkVisibility() && Math.min(part.offsetWidth, part.offsetHeight) < 44),
  ].map((part) => part.outerHTML.slice(0, 120))`);
}

describeChromium('an exported page', () => {
  it('works by touch on a phone, either way up, and compares offline', async () => {
    const { file } = await exported(tempFolder(), STORY.forgets, 'story.html', '--compare', STORY.remembers);
    const { page, noise } = await openOffline(file, { isPhone: true });
    const sent = () => page.locator('.turn-images .tile.sent').count();
    await page.evaluate('void (Element.prototype.requestFullscreen = () => Promise.reject(new TypeError()))');
    for (const [width, height] of [
      [390, 844],
      [844, 390],
    ]) {
      await page.setViewportSize({ width, height });
      await swipeTo(page, '5');
      await expect.poll(sent).toBe(5);
      expect(await misfits(page)).toEqual([]);

      await button(page, 'Present').tap();
      await swipeTo(page, '1');
      await expect.poll(sent).toBe(1);
      await page.getByRole('region', { name: 'At scale' }).getByText('This run failed its check').waitFor();
      expect(await misfits(page)).toEqual([]);
      await button(page, 'Cost by N').tap();
      await page.getByRole('img', { name: /cost for every N/ }).waitFor();
      expect(await misfits(page)).toEqual([]);
      await button(page, 'Compare').tap();
      const pinned = page.getByRole('article', { name: 'the fork' }).getByAltText(`Image ${STORY.image}`);
      expect(await isDrawn(pinned)).toBe(true);
      expect(await misfits(page)).toEqual([]);
      await button(page, 'Leave').tap();
    }

    const needed = page.locator(`.turn-images .tile[data-image="${STORY.image}"]`);
    await swipeTo(page, '3');
    await needed.tap();
    await button(page, 'Pin').tap();
    await expect.poll(() => needed.getAttribute('class')).toBe('tile sent');
    expect(noise).toEqual([]);
  });

  it('plays the sample offline, with a slider and costs that work', async () => {
    const { file, bytes } = await exported(tempFolder(), 'sample', 'sample.html');
    expect(bytes).toBeLessThan(10e6);
    const { page, noise } = await openOffline(file);
    const last = page.getByRole('option', { selected: true });
    await expect.poll(() => last.locator('.tile.sent').count()).toBe(3);
    expect(await isDrawn(page.locator('.stage img'))).toBe(true);
    await dragOver(page, '1');
    await expect.poll(() => last.locator('.tile.sent').count()).toBe(1);
    await page.mouse.up();
    expect(await page.getByRole('tab').allTextContents()).toEqual(['Cost by N', 'Map', 'Tokens']);
    await page
      .getByRole('tabpanel')
      .getByText(/less than All/)
      .first()
      .waitFor();

    await button(page, 'Licences').click();
    expect(await page.getByRole('dialog').textContent()).toMatch(/react-dom.*Meta Platforms.*zod.*zustand/s);
    await button(page, 'Close').click();
    expect(await seriousViolations(page)).toEqual([]);

    await button(page, 'Play the session').click();
    await page.getByText(/Turn [2-9] of 118/).waitFor();
    await button(page, 'Leave').click();
    await button(page, 'Present').click();
    await button(page, 'Play').waitFor();
    expect(noise).toEqual([]);
  });

  it('holds 50 turns of noisy 1 MB screenshots in 10 MB, and reports their own bytes', async () => {
    const home = tempFolder();
    await writeWordy(home, 'noisy', { turns: 50, rows: 260, diffs: false });
    const { file, images, originalImageBytes, problems } = await exported(home, 'noisy', 'noisy.HTML');
    expect({ images, problems }).toEqual({ images: 50, problems: [] });
    expect(originalImageBytes).toBeGreaterThan(50e6);
    expect((await stat(file)).size).toBeLessThan(10e6);

    const { page } = await openOffline(file);
    const tile = row(page, 50).locator('.tile.sent');
    await tile.hover();
    expect(await page.locator('.magnified').innerText()).toMatch(/1280×800 screenshot, 1[.\d]* MB/);
    expect(await isDrawn(tile.locator('img'))).toBe(true);
  });

  it('shows text as text, the child agents, and the prices of whoever exported it', async () => {
    const home = tempFolder();
    const words = '</script><!--session--><script>throw 1</script><img src=x.png> $& <!--';
    await writeFamily(home);
    await writeWordy(home, 'parent', { words, more: [{ type: 'agent_spawned', agent: 'child' }] });
    const price = { input: 1000, output: 0, cacheRead: 1000 };
    await writeFile(join(home, 'settings.json'), JSON.stringify({ models: { [DEFAULT_MODEL]: { price } } }));
    const { page, noise } = await openOffline((await exported(home, 'parent', 'x.html')).file);
    expect(await page.getByRole('heading', { level: 1 }).textContent()).toBe(words);
    await page.getByText('$1.80').first().waitFor();
    await page.getByRole('combobox', { name: 'Agent' }).selectOption('child');
    await page.getByRole('heading', { name: 'Find the files', level: 1 }).waitFor();
    expect(noise).toEqual([]);
  });

  it('holds nothing of what was left out, and shows the same figures', async () => {
    const home = tempFolder();
    await writeWordy(home, 'wordy');
    const whole = await exported(home, 'wordy', 'whole.html');
    const bare = await exported(home, 'wordy', 'bare.html', '--no-text', '--no-screenshots');
    const traces = [CANARY, ';base64,iVBOR'];
    const tracesIn = async ({ file }) =>
      readFile(file, 'utf8').then((html) => traces.filter((each) => html.includes(each)));
    expect([await tracesIn(whole), await tracesIn(bare)]).toEqual([traces, []]);

    const { page, noise } = await openOffline(whole.file);
    const figures = await row(page, 2).textContent();
    await page.goto(pathToFileURL(bare.file).href);
    await page.getByText('Exported without screenshots or text').waitFor();
    const numbers = (text) => text.match(/\$?[\d.,]+ ?(kB|k|MB)|\$[\d.]+/g);
    expect(numbers(figures).length).toBeGreaterThan(1);
    expect(numbers(await row(page, 2).textContent())).toEqual(numbers(figures));
    expect(await page.locator('.stage img').getAttribute('src')).toContain('left%20out');
    expect(noise).toEqual([pathToFileURL(bare.file).href]);
  });
});

describeChromium('the export dialog', () => {
  it('adds the fork to a page when it is chosen, and says so', async () => {
    const page = await openWindow((await serveApp({ source: STORY.forgets })).url);
    await page.getByRole('button', { name: /^Export/ }).click();
    const dialog = page.getByRole('dialog');
    await dialog.getByRole('combobox', { name: 'Second run' }).selectOption(STORY.remembers);
    await dialog.getByText('The file holds both sessions').waitFor();
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      dialog.getByRole('button', { name: 'Export' }).click(),
    ]);
    expect(await readFile(await download.path(), 'utf8')).toContain(`"compared":"${STORY.remembers}"`);
  });

  it('downloads a zip without text, which the window then opens', async () => {
    const { url, home } = await serveApp({ prepare: (root) => writeWordy(root, 'wordy') });
    const page = await openWindow(url);
    await page.getByRole('button', { name: /^Export/ }).click();
    const dialog = page.getByRole('dialog');
    await dialog.getByRole('radio', { name: 'Archive (.zip)' }).check();
    await dialog.getByRole('switch', { name: 'Leave out text' }).click();
    await dialog.getByText('text on the screen can still be read').waitFor();
    expect(await seriousViolations(page)).toEqual([]);
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      dialog.getByRole('button', { name: 'Export' }).click(),
    ]);
    const file = join(tempFolder(), download.suggestedFilename());
    await download.saveAs(file);
    expect(download.suggestedFilename()).toBe('afterimage-wordy.zip');
    expect((await fetch(download.url())).status).toBe(404);
    await expect.poll(() => namesIn(join(home, 'staging'))).toEqual([]);
    await button(page, 'Done').click();

    await page.getByRole('button', { name: /^Open/ }).click();
    await page.locator('input[type=file]').first().setInputFiles(file);
    await page.getByText('Exported without text', { exact: true }).waitFor();
    expect(await page.locator('.transcript').textContent()).not.toContain(CANARY);
    expect(await page.getByRole('textbox', { name: 'Message' }).count()).toBe(0);
  });
});
