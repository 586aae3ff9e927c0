import { expect, it, vi } from 'vitest';
import { cropFrame } from '../../../electron/sandbox/frame';
import { requires } from '../../support/requires';
import { colourAt, PATIENT, useDesktop } from './desktop';

vi.setConfig({ testTimeout: 120_000 });
const describeDocker = await requires('docker');

const range = (first: number, length: number) =>
  String.fromCodePoint(...Array.from({ length }, (_, i) => first + i));
const TEXT = [
  ...Array(40).fill(range(0x20, 95)),
  'Ærøskøbing ÉCOLE école ß Привет Ωμέγα 한글 かな € “quoted” 😀',
  'e\u0301 שלום مرحبا हिन्दी ไทย 👩\u200d💻 𠮷 no\u00a0break',
  range(0x4e00, 400),
  '',
].join('\n');

describeDocker("the desktop's programs", () => {
  const { act, rest, read, sh, launch } = useDesktop();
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

  it('opens Firefox on one blank tab, with no welcome page or dialog', async () => {
    await act('left_click', { coordinate: [26, 776] });
    const page = cropFrame(await rest(), { x: 0, y: 115, width: 1280, height: 620 });
    expect(colourAt(page, 0, 0)).not.toBe('33475b');
    expect(page.pixels.every((byte, index) => byte === page.pixels[index % 4])).toBe(true);
    await act('key', { text: 'ctrl+w' });
    await expect.poll(() => sh('pgrep -cx firefox-esr || true'), PATIENT).toBe('0');
  });

  it('types exactly into Firefox', async () => {
    await launch('server.py', '/tmp/serving');
    await act('left_click', { coordinate: [26, 776] });
    await rest();
    await act('type', { text: '127.0.0.1:8000/\n' });
    await rest();
    await act('type', { text: `${TEXT}\t` });
    await saved('/tmp/posted').toBe(TEXT);
  });
});
