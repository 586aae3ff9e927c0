import { expect, it, onTestFinished, vi } from 'vitest';
import { computer } from '../../../electron/agent/tools/computer';
import { ToolError } from '../../../electron/agent/tools/tool';
import { cropFrame } from '../../../electron/sandbox/frame';
import { requires } from '../../support/requires';
import { colourAt, PATIENT } from './desktop';
import { useProbe } from './probe';

vi.setConfig({ testTimeout: 60_000, hookTimeout: 60_000 });
const describeDocker = await requires('docker');

/** Prints what the X server has down: its keys, then its buttons and modifiers. */
const HELD_DOWN = `python3 -c 'from Xlib.display import Display
x = Display()
print(sum(x.query_keymap()), x.screen().root.query_pointer().mask)'`;

describeDocker('the computer tool', () => {
  const { act, use, look, sh, seen, events } = useProbe();

  it.each([
    ['left_click', 1, 1],
    ['middle_click', 2, 1],
    ['right_click', 3, 1],
    ['double_click', 1, 2],
    ['triple_click', 1, 3],
  ])('does a %s', async (name, button, count) => {
    expect(await act(name, { coordinate: [600, 83], text: null })).toEqual({ text: 'OK' });
    await seen('up').toEqual(Array(count).fill(`up ${button} 600 83 0`));
  });

  it('serves the older call shape, with modifiers in key', async () => {
    await use(computer, {
      name: 'computer',
      input: { action: 'left_click', coordinate: [5, 6], key: 'Ctrl+SHIFT' },
    });
    await act('left_click');
    await seen('down').toEqual(['down 1 5 6 5', 'down 1 5 6 0']);
  });

  it('does not stall when the pointer is already in place', async () => {
    for (let click = 0; click < 10; click++) await act('left_click', { coordinate: [40, 41] });
    await seen('down').toEqual(Array(10).fill('down 1 40 41 0'));
  });

  it('shows the pointer where it is, and no trace of where it was', async () => {
    const inkAt = async (x: number, y: number) =>
      cropFrame((await look()).frame, { x, y, width: 16, height: 16 }).pixels.some((byte) => byte < 255);
    await act('mouse_move', { coordinate: [700, 500] });
    expect([await inkAt(700, 500), await inkAt(900, 400)]).toEqual([true, false]);
    await act('mouse_move', { coordinate: [900, 400] });
    expect([await inkAt(700, 500), await inkAt(900, 400)]).toEqual([false, true]);
  });

  it('drags and scrolls', async () => {
    await act('left_click_drag', { start_coordinate: [10, 20], coordinate: [300, 400] });
    await act('left_mouse_down');
    await act('mouse_move', { coordinate: [7, 8] });
    await act('left_mouse_up');
    await act('scroll', { scroll_direction: 'left', scroll_amount: 2, text: 'shift' });
    await seen('down').toEqual(['down 1 10 20 0', 'down 1 300 400 0', 'down 6 7 8 1', 'down 6 7 8 1']);
    await seen('up 1').toEqual(['up 1 300 400 0', 'up 1 7 8 0']);
  });

  it.each([
    ['ENTER', ['0xff0d']],
    ['page_down', ['0xff56']],
    ['PgDn', ['0xff56']],
    ['f5', ['0xffc2']],
    ['Control+S', ['0xffe3', '0x73']],
    ['S', ['0xffe1', '0x73']],
    ['ctrl++', ['0xffe3', '0xffe1', '0x3d']],
    ['cmd + ArrowLeft', ['0xffeb', '0xff51']],
  ])('presses %s', async (text, keysyms) => {
    await act('key', { text });
    await seen('key').toEqual(keysyms.map((keysym) => `key ${keysym}`));
  });

  it('repeats a key', async () => {
    await act('key', { text: 'Tab', repeat: 3 });
    await seen('key').toEqual(Array(3).fill('key 0xff09'));
  });

  it.each([
    ['key', { text: 'ctrl+$(reboot)' }, 'Unknown key "$(reboot)"'],
    ['left_click', { coordinate: [1280, 0] }, 'x from 0 to 1279'],
    ['left_click', { coordinate: '1, 2' }, 'coordinate:'],
    ['left_click', { text: 'hyperspace' }, 'Unknown key'],
    ['zoom', { region: [0, 0, 1281, 10] }, 'reaches off'],
    ['type', { text: 'a\0' }, 'U+0000'],
    ['mouse_move', { coordinate: [0, -1] }, 'off the 1280×800 screen'],
    ['left_click_drag', { start_coordinate: [1, 1], coordinate: [1, 800] }, 'y from 0 to 799'],
    ['scroll', { scroll_direction: 'sideways', scroll_amount: 1 }, 'scroll_direction:'],
    ['key', { text: 'ctrl+' }, 'Unknown key'],
    ['type', {}, 'text:'],
    ['wait', { duration: 301 }, 'duration:'],
    ['teleport', {}, 'action:'],
  ])('refuses %s %j and does nothing', async (name, input, message) => {
    const error = await act(name, input).catch((error) => error);
    expect(error).toBeInstanceOf(ToolError);
    expect(error.message).toContain(message);
    expect(await events()).toEqual([]);
  });

  it('leaves nothing down after Stop', async () => {
    const stop = new AbortController();
    await act('left_mouse_down', { coordinate: [9, 9] }, stop.signal);
    const holding = act('hold_key', { text: 'shift', duration: 300 }, stop.signal);
    const waiting = act('wait', { duration: 300 }, stop.signal);
    await seen('key').toEqual(['key 0xffe1']);
    stop.abort();
    await Promise.all([holding, waiting].map((action) => expect(action).rejects.toThrow(/abort/)));
    await seen('release').toEqual(['release 0xffe1']);
    await seen('up').toEqual(['up 1 9 9 0']);
  });

  it.each([
    ['scroll', { scroll_direction: 'down', scroll_amount: 100, text: 'ctrl+shift' }],
    ['left_click_drag', { start_coordinate: [1, 1], coordinate: [900, 700], text: 'ctrl' }],
    ['hold_key', { text: 'ctrl+shift+z', duration: 300 }],
  ])('leaves nothing down when Stop comes during %s', async (name, input) => {
    const stop = new AbortController();
    const acting = Promise.allSettled([act(name, input, stop.signal)]);
    await expect.poll(() => events('key'), { ...PATIENT, interval: 5 }).not.toEqual([]);
    stop.abort();
    await acting;
    await act('cursor_position');
    expect(await sh(HELD_DOWN)).toBe('0 0');
  });

  it('stops waiting for the screen at Stop', async () => {
    await sh('yes > /dev/null &');
    onTestFinished(async () => void (await sh('pkill -x yes')));
    await expect(act('screenshot', {}, AbortSignal.timeout(100))).rejects.toThrow(/abort/);
  });

  it('stops typing at Stop', async () => {
    const stop = new AbortController();
    const typing = act('type', { text: 'x'.repeat(500_000) }, stop.signal);
    await seen('key').not.toEqual([]);
    stop.abort();
    await expect(typing).rejects.toThrow(/abort/);
    await act('key', { text: 'End' });
    await seen('release').toContain('release 0xff57');
    expect((await events('key')).length).toBeLessThan(500_000);
  });

  it('waits for a program that computes before it paints', async () => {
    await act('key', { text: 'c' });
    expect(colourAt((await look()).frame, 280, 280)).toBe('00ff00');
  });

  it('does not wait for a caret', async () => {
    await act('key', { text: 'b' });
    expect((await look()).text).toBeUndefined();
  });

  it('gives up on a process that spins, and says so', async () => {
    await act('key', { text: 'x' });
    await look();
    await sh('yes > /dev/null &');
    onTestFinished(async () => void (await sh('pkill -x yes')));
    expect((await look()).text).toBe('A program was still busy after 6 s, so this picture may not be final.');
  });

  it('gives up on a video, and says so', async () => {
    await act('key', { text: 'v' });
    expect((await look()).text).toMatch(/still changing after \d+ s/);
    await sh('pkill -f /tmp/probe.py');
  });
});
