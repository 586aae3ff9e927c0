import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { serveApp } from '../support/app';
import { seriousViolations } from '../support/axe';
import { button, dialogsGone, openWindow, row } from '../support/browser';
import { cli } from '../support/cli';
import { computer, startFakeApi } from '../support/fake-api';
import { requires } from '../support/requires';

const describeApp = await requires('docker', 'chromium');

describeApp('a local server', () => {
  it('is set up in Settings and runs with no key, and its unknown figures say so', async () => {
    const look = { calls: [computer('screenshot')] };
    const server = await startFakeApi({ plain: true, script: [look, look, { text: 'All done' }] });
    onTestFinished(() => server.close());
    const { url, home } = await serveApp({ docker: true, baseUrl: '' });
    const page = await openWindow(url);
    const field = (label) => page.getByRole('dialog').getByLabel(label, { exact: true });

    await button(page, 'Settings').click();
    await page.getByText('Gateway or local server').click();
    await field('Base URL').fill('localhost:8080');
    await field('Model id').fill('qwen3-vl');
    await page.getByRole('switch', { name: 'Plain tools' }).click();
    await button(page, 'Save').click();
    await page.getByText('The base URL is not an http or https address.').waitFor();
    await field('Base URL').fill(`${server.url}/v1/messages`);
    await page.getByText(`No key is sent to ${server.url}.`).waitFor();
    expect(await seriousViolations(page)).toEqual([]);
    await button(page, 'Save').click();
    await dialogsGone(page);
    expect(JSON.parse(readFileSync(join(home, 'settings.json'), 'utf8'))).toMatchObject({
      baseUrl: server.url,
      models: { 'qwen3-vl': { plainTools: true } },
    });

    const { json } = await cli(home, ['run', 'Look', '--network', 'off', '--json'], {
      ANTHROPIC_BASE_URL: '',
    });
    expect(json.status).toBe('finished');
    const { stdout, stderr } = await cli(home, ['plan', json.session]);
    expect(stdout).toContain('no spend limit holds');
    expect((stdout + stderr).match(/price/g)).toHaveLength(1);
    await page.getByText('Look', { exact: true }).first().click();
    await button(page, 'More figures').click();
    await row(page, 2).getByText('cache not known').waitFor();
    await page.getByText('Not known: price, image tokens, cache, context limit.').waitFor();

    await row(page, 2).click();
    await button(page, 'Fork from turn 2').click();
    const dialog = page.getByRole('dialog');
    await dialog.getByText('Options', { exact: true }).click();
    await dialog.getByRole('switch', { name: 'Send what changed' }).waitFor();
    expect(await dialog.getByRole('switch', { name: 'Let the API clear old results' }).count()).toBe(0);
  });
});
