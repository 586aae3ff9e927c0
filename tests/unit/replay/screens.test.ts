import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { beforeAll, describe, expect, it } from 'vitest';
import { differingPixels, regionsOf } from '../../../electron/agent/replay/differences';
import { ScreenMatcher } from '../../../electron/agent/replay/screen-matcher';
import { appPaths } from '../../../electron/paths';
import { decodeFrame, encodeFrame, type Frame } from '../../../electron/sandbox/frame';
import { StoredSession } from '../../../electron/service/stored/stored-session';

const EXACT = { lossy: false };
const LOSSY = { lossy: true };

/** The sample's screenshots, by the turn that took them. */
const screens = new Map();
let screen: Frame;

beforeAll(async () => {
  const { conversation, images } = await StoredSession.read(join(appPaths.resources, 'sample'), {});
  for (const number of [5, 40, 41, 111, 115]) {
    const { ref } = conversation.turns[number - 1].steps.at(-1).result.parts.at(-1);
    screens.set(number, await decodeFrame(readFileSync(images.pathOf(ref))));
  }
  screen = screens.get(111);
});

function painted(frame, rects, colour = [255, 0, 0]) {
  const pixels = Buffer.from(frame.pixels);
  for (const { x, y, width, height } of [rects].flat()) {
    for (let row = y; row < y + height; row++) {
      const start = (row * frame.width + x) * 4;
      pixels.fill(Buffer.from([...colour, 255]), start, start + width * 4);
    }
  }
  return { ...frame, pixels };
}

const differences = (a, b, fidelity) => regionsOf(differingPixels(a, b, fidelity), a);
const box = (x, y, width, height) => ({ x, y, width, height });
const asJpeg = async (frame, quality) => decodeFrame(await encodeFrame(frame, { format: 'jpeg', quality }));

describe('differences', () => {
  it('finds any box, whatever its shape and place, to the pixel', () => {
    const between = (min, max) => fc.integer({ min, max });
    const boxes = fc.tuple(between(0, 1000), between(0, 700), between(1, 200), between(1, 100));
    fc.assert(
      fc.property(boxes, (sides) => {
        expect(differences(screen, painted(screen, box(...sides)), EXACT)).toEqual([box(...sides)]);
      }),
      { seed: 7, numRuns: 15 },
    );
  });

  it.each([
    ['a stroke shaped like a caret', box(400, 300, 2, 18), 1],
    ['a word in the bottom panel', box(1200, 768, 48, 14), 1],
    ['a line near the top edge', box(600, 6, 120, 14), 1],
    ['a full stop', box(400, 300, 2, 2), 1],
    ['a word in the middle of the screen', box(600, 400, 48, 14), 1],
    ['a new button in the panel', box(620, 758, 200, 36), 1],
    ['two words in the panel', [box(700, 768, 48, 14), box(1200, 768, 48, 14)], 2],
  ])('given %s', (_, rects, count) => {
    expect(differences(screen, painted(screen, rects), EXACT)).toHaveLength(count);
  });

  it.each([75, 90])('sees through JPEG at quality %i', async (quality) => {
    for (const frame of screens.values())
      expect(differences(await asJpeg(frame, quality), frame, LOSSY)).toEqual([]);
  });

  it('finds one stroke of the puzzle, and a faint panel, under JPEG', async () => {
    expect(differences(await asJpeg(screens.get(40), 75), screens.get(41), LOSSY)).not.toEqual([]);
    const panel = box(400, 320, 160, 80);
    expect(differences(await asJpeg(screen, 75), painted(screen, panel, [225, 225, 225]), LOSSY)).toEqual([
      panel,
    ]);
  });
});

describe('the screen matcher', () => {
  const FOUR_LOOKS = { graceMs: 0, proofMs: 0, lookEveryMs: 0, fewestLooks: 4 };
  const word = box(600, 400, 48, 14);
  const expected = () => ({ frame: screen, lossy: false, imitate: async (frame) => frame });
  const watching = (frameAt) => {
    const looks = { count: 0 };
    const look = async () => frameAt(++looks.count);
    return {
      looks,
      matcher: new ScreenMatcher({ look, glance: look }, new AbortController().signal, FOUR_LOOKS),
    };
  };

  it('waits for a screen that is late, and gives the one that matched', async () => {
    const early = painted(screen, box(100, 100, 400, 300));
    const { matcher } = watching((look) => (look < 3 ? early : screen));
    const { frame, regions } = await matcher.waitFor(expected(), early);
    expect(regions).toEqual([]);
    expect(frame === screen).toBe(true);
  });

  const compare = (frameAt, recorded = expected()) => watching(frameAt).matcher.waitFor(recorded, frameAt(0));
  const ticking = (frame, rects, look) => painted(frame, rects, [look * 25, 0, 90]);
  const caret = box(649, 398, 1, 18);
  const blinking = (frame, rect, look) => (look % 2 ? frame : painted(frame, rect, [0, 0, 255]));

  it('waits for a caret to blink, and so excuses nothing', async () => {
    expect(await compare((look) => blinking(screen, caret, look))).toMatchObject({
      regions: [],
      excused: [],
    });
  });

  it.each([false, true])('finds a number beside a blinking caret (JPEG: %s)', async (lossy) => {
    const digit = box(642, 400, 6, 12);
    const imitate = async (frame) => (lossy ? asJpeg(frame, 75) : frame);
    const recorded = { frame: await imitate(screen), lossy, imitate };
    const { regions } = await compare((look) => blinking(painted(screen, digit), caret, look), recorded);
    expect(regions).toMatchObject([{ x: expect.closeTo(digit.x, -1) }]);
  });

  it('finds a digit under a blinking block', async () => {
    const [block, digit] = [box(640, 398, 10, 18), box(642, 400, 6, 12)];
    const { regions, excused } = await compare((look) => blinking(painted(screen, digit), block, look));
    expect(regions).toHaveLength(1);
    expect(excused).toEqual([]);
  });

  it('excuses two things that blink out of step', async () => {
    const other = box(300, 300, 1, 18);
    const frameAt = (look) => blinking(blinking(screen, caret, look), other, look + 1);
    expect(await compare(frameAt)).toMatchObject({ regions: [], excused: [caret] });
  });

  it('excuses what keeps moving and names it, but not what it touches or surrounds', async () => {
    const ring = [box(598, 398, 52, 2), box(598, 414, 52, 2), box(598, 400, 2, 14), box(648, 400, 2, 14)];
    const excused = [box(598, 398, 52, 18)];
    expect(await compare((look) => ticking(screen, ring, look))).toMatchObject({ regions: [], excused });
    const wrong = painted(screen, word);
    expect(await compare((look) => ticking(wrong, ring, look))).toMatchObject({ regions: [word], excused });
  });

  it('does not excuse a count that comes to rest on the wrong number', async () => {
    const frameAt = (look) => ticking(screen, word, Math.min(look, 5));
    expect(await compare(frameAt)).toMatchObject({ regions: [word], excused: [] });
  });

  it('waits only once for a difference that stays', async () => {
    const wrong = painted(screen, word);
    const { matcher, looks } = watching(() => wrong);
    await matcher.waitFor(expected(), wrong);
    expect(looks.count).toBeGreaterThan(0);
    looks.count = 0;
    expect((await matcher.waitFor(expected(), wrong)).regions).toEqual([word]);
    expect(looks.count).toBe(0);
  });
});
