import { beforeAll, beforeEach, expect, it } from 'vitest';
import { requires } from '../../support/requires';
import { colourAt, useDesktop } from './desktop';

const describeDocker = await requires('docker');

const GREEN = '00ff00';
const TURN_GREEN = String.raw`printf '\e]11;#${GREEN}\a'`;

describeDocker('a screenshot of a terminal', () => {
  const { act, look, rest, sh, launch, closePrograms } = useDesktop();
  beforeAll(() => launch('server.py', '/tmp/serving'));
  beforeEach(async () => {
    await closePrograms();
    await sh('xterm &');
    await rest();
  });

  it.each(['sleep 1.5', 'python3 -c "import time; time.sleep(1.5)"', 'curl -s 127.0.0.1:8000/slow'])(
    'waits for %s',
    async (command) => {
      await act('type', { text: `${command}; ${TURN_GREEN}\n` });
      expect(colourAt(await rest(), 500, 500)).toBe(GREEN);
    },
  );

  it.each(['sleep 1000', 'cat', '(while sleep 1; do :; done) &'])('is not held up by %s', async (command) => {
    await act('type', { text: `${command}\n` });
    expect((await look()).text).toBeUndefined();
  });
});

describeDocker('a screenshot of Firefox', () => {
  const { act, rest, sh, launch } = useDesktop();
  beforeAll(async () => {
    await launch('server.py', '/tmp/serving');
    await sh('firefox-esr &');
    await rest();
  });

  async function visit(path: string) {
    await act('key', { text: 'ctrl+l' });
    await act('type', { text: `127.0.0.1:8000${path}\n` });
    return rest();
  }

  it.each([
    ['a slow page', '/link'],
    ['a fetch, during which nothing moves', '/fetch'],
  ])('waits for %s', async (_, path) => {
    expect(colourAt(await visit(path), 200, 600)).not.toBe(GREEN);
    await act('left_click', { coordinate: [640, 400] });
    expect(colourAt(await rest(), 200, 600)).toBe(GREEN);
  });

  it('waits for a tooltip', async () => {
    await act('mouse_move', { coordinate: [640, 780] });
    const before = await visit('/tooltip');
    await act('mouse_move', { coordinate: [300, 300] });
    expect(colourAt(await rest(), 400, 330)).not.toBe(colourAt(before, 400, 330));
  });
});
