import { expect, it, vi } from 'vitest';
import { requires } from '../../support/requires';
import { colourAt, PATIENT, useDesktop } from './desktop';

vi.setConfig({ testTimeout: 120_000 });
const describeDocker = await requires('docker');

const range = (first: number, length: number) =>
  String.fromCodePoint(...Array.from({ length }, (_, i) => first + i));
const TEXT = [
  ...Array(20).fill(range(0x20, 95)),
  'Ærøskøbing ÉCOLE école ß Привет Ωμέγα 한글 かな € “quoted” 😀',
  range(0x4e00, 400),
  '',
].join('\n');

describeDocker("the desktop's programs", () => {
  const { act, look, read, sh, launch } = useDesktop();
  const saved = (path: string) => expect.poll(() => read(path), PATIENT);

  it('types exactly into a terminal that the same batch opened, despite Caps Lock', async () => {
    await act('left_click', { coordinate: [74, 776] });
    await act('type', { text: 'cat > /tmp/terminal\n' });
    await act('key', { text: 'capslock' });
    await act('type', { text: TEXT });
    await act('key', { text: 'capslock' });
    await saved('/tmp/terminal').toBe(TEXT);
    await act('key', { text: 'alt+F4' });
  });

  it('types exactly into the editor', async () => {
    await sh('touch /tmp/editor; mousepad /tmp/editor &');
    await act('type', { text: `\t${TEXT}` });
    await act('key', { text: 'ctrl+s' });
    await saved('/tmp/editor').toBe(`\t${TEXT}`);
    await act('key', { text: 'alt+F4' });
  });

  it('opens Firefox ready for an address, types exactly into it, and waits for a slow page', async () => {
    await launch('server.py', '/tmp/serving');
    await act('left_click', { coordinate: [26, 776] });
    // On a loaded machine Firefox outlasts the cap, and then the result says so.
    await expect.poll(async () => (await look()).text, { timeout: 60_000 }).toBeUndefined();
    expect(colourAt((await look()).frame, 20, 600)).not.toBe('33475b');

    await act('type', { text: '127.0.0.1:8000/\n' });
    await act('type', { text: `${TEXT}\t` });
    await saved('/tmp/posted').toBe(TEXT);

    await act('key', { text: 'ctrl+l' });
    await act('type', { text: '127.0.0.1:8000/slow' });
    await act('key', { text: 'Return' });
    expect(colourAt((await look()).frame, 640, 600)).toBe('00ff00');
  });
});
