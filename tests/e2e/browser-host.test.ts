import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from 'vitest';
import { Service } from '../../electron/service/service';
import { startWebServer } from '../../electron/web/server';
import { openWindow } from '../support/browser';
import { requires } from '../support/requires';
import { writeSession } from '../support/sessions/session-folder';

const describeChromium = await requires('chromium');

describeChromium('the browser host', () => {
  let home: string;
  let service: Service;

  beforeAll(async () => {
    home = mkdtempSync(join(tmpdir(), 'afterimage-browser-'));
    vi.stubEnv('AFTERIMAGE_HOME', home);
    vi.stubEnv('DOCKER_HOST', `unix://${join(home, 'no-docker.sock')}`);
    vi.stubEnv('ANTHROPIC_BASE_URL', 'http://127.0.0.1:0');
    await writeSession(home, 'written');
    service = await Service.create({});
  });

  afterAll(async () => {
    await service?.dispose();
    rmSync(home, { recursive: true });
  });

  async function serve(port?: number) {
    const server = await startWebServer(service, { port });
    onTestFinished(server.close);
    return server;
  }

  it('takes the token out of the address, sets no cookie, and survives a reload', async () => {
    const { url } = await serve();
    const page = await openWindow(url, { isFirstStart: true });
    await page.getByText('Look', { exact: true }).first().waitFor();
    expect(page.url()).toBe(`${new URL(url).origin}/`);
    expect(await page.context().cookies()).toEqual([]);
    await page.reload();
    await page.getByText('Look', { exact: true }).first().waitFor();
  });

  it('links up with a new launch once its address is opened in the same tab', async () => {
    const first = await serve();
    const page = await openWindow(first.url);
    await page.getByText('Look', { exact: true }).first().waitFor();
    await first.close();

    const connect = vi.spyOn(service, 'connect');
    const second = await serve(Number(new URL(first.url).port));
    await (await page.waitForEvent('websocket')).waitForEvent('socketerror');
    expect(connect).not.toHaveBeenCalled();
    await page.goto(second.url);
    await vi.waitFor(() => expect(connect).toHaveBeenCalledOnce(), 10_000);
  });

  it('blocks inline script and images from any other origin', async () => {
    const [server, other] = [await serve(), await serve()];
    const page = await openWindow(server.url);
    await page.evaluate((src) => {
      window.blocked = [];
      addEventListener('securitypolicyviolation', (event) => window.blocked.push(event.effectiveDirective));
      document.body.insertAdjacentHTML('beforeend', `<img src="${src}" onerror="window.ran = true">`);
    }, new URL(other.url).origin);
    await expect
      .poll(() => page.evaluate('blocked'), { timeout: 10_000 })
      .toEqual(expect.arrayContaining(['img-src', 'script-src-attr']));
    expect(await page.evaluate('window.ran')).toBeUndefined();
  });
});
