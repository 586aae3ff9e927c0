import { expect, it } from 'vitest';
import { serveApp } from '../support/app';
import { seriousViolations } from '../support/axe';
import { button, openWindow } from '../support/browser';
import { bash } from '../support/fake-api';
import { requires } from '../support/requires';
import { useSite } from '../support/site';
import { logIn, status } from './live-session';

const describeLive = await requires('docker', 'chromium');

describeLive('the network, in the window', () => {
  it('is chosen in New session, shown in the header, and widened with a click', async () => {
    const { port, seen } = await useSite();
    const script = [
      { calls: [bash(`curl -s localhost:${port} shop.test; curl -s --noproxy '' 127.0.0.1:${port}`)] },
    ];
    const { url, home } = await serveApp({ script, docker: true, key: true });
    const page = await openWindow(url);
    await button(page, 'New session').click();
    await page.getByLabel('Task').fill('Try my shop');
    await page.getByRole('radio', { name: 'Only these hosts' }).check();
    await page.getByLabel('Forwarded ports').fill(String(port));
    await page.getByLabel('Allowed hosts').fill('*');
    await button(page, 'Start').click();
    await page.getByRole('alert').getByText('turn the network on').waitFor();
    await page.getByLabel('Allowed hosts').fill('https://Docs.test/');
    expect(await seriousViolations(page)).toEqual([]);
    await button(page, 'Start').click();

    await status(page, 'Finished').waitFor();
    await page.getByText(`only docs.test, localhost:${port} forwarded`).waitFor();
    await page.getByText(`127.0.0.1:${port} is a private address`).first().waitFor();
    expect(seen).toEqual([`localhost:${port}/`]);
    expect(await page.getByRole('button', { name: /^Allow / }).count()).toBe(1);
    await button(page, 'Allow shop.test').click();
    await page.getByText('shop.test, since allowed').waitFor();
    await page.getByText('only docs.test, shop.test').waitFor();
    expect((await logIn(home)).findLast(({ type }) => type === 'sandbox').sandbox.allow).toEqual([
      'docs.test',
      'shop.test',
    ]);
  }, 120_000);
});
