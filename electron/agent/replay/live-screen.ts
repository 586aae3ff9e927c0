import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '#shared/errors';
import type { RecordedScreen } from '#shared/replay/rebuild';
import { decodeFrame, encodeFrame, type Frame, resizeFrame } from '../../sandbox/frame';
import type { ImageStore } from '../../store/content/images';
import { toolContext, type Workplace } from '../run';
import { takeScreenshot } from '../tools/computer';
import { differingPixels } from './differences';
import { type Comparison, type Expected, ScreenMatcher } from './screen-matcher';

/** Enough to show where a screen differs. A screen of noise could have thousands. */
const LOGGED_REGIONS = 20;
const GLANCE_EVERY_MS = 150;

/** Holds a live desktop against recorded screenshots. */
export class LiveScreen {
  private readonly matcher: ScreenMatcher;

  constructor(
    private readonly recorded: ImageStore,
    private readonly place: Workplace,
  ) {
    this.matcher = new ScreenMatcher({ look: () => this.look(), glance: () => this.glance() }, place.signal);
  }

  /** Undefined, with a warning in the log, if the recorded picture cannot be read. */
  async compare(screen: RecordedScreen, first: Frame): Promise<Comparison | undefined> {
    const expected = await this.expect(screen).catch((error: unknown) => {
      const text = `The recorded screenshot cannot be compared with: ${messageOf(error)}.`;
      this.place.journal.append({ type: 'notice', level: 'warning', text });
    });
    if (!expected) return undefined;
    const { frame, regions, excused } = await this.matcher.waitFor(expected, first);
    return { frame, regions: regions.slice(0, LOGGED_REGIONS), excused: excused.slice(0, LOGGED_REGIONS) };
  }

  /** Waits this long, or only until the desktop looks like the recorded `screen`. */
  async wait(seconds: number, screen?: RecordedScreen): Promise<void> {
    const { signal } = this.place;
    const deadline = performance.now() + seconds * 1000;
    const expected = screen && (await this.expect(screen).catch(() => undefined));
    let last: Frame | undefined;
    while (performance.now() < deadline) {
      const frame = expected && (await this.glance());
      if (expected && frame && !last?.pixels.equals(frame.pixels)) {
        if (differingPixels(expected.frame, await expected.imitate(frame), expected).length === 0) return;
        last = frame;
      }
      await sleep(GLANCE_EVERY_MS, undefined, { signal });
    }
  }

  async look(): Promise<Frame> {
    return (await takeScreenshot(toolContext(this.place))).picture.frame;
  }

  private glance(): Promise<Frame> {
    const { sandbox, view } = toolContext(this.place);
    return resizeFrame(sandbox.glance(), view);
  }

  private async expect({ ref, turn }: RecordedScreen): Promise<Expected> {
    const budget = turn?.request?.budget;
    const frame = await decodeFrame(await this.recorded.read(ref));
    const lossy = ref.mediaType !== 'image/png';
    const imitate = async (live: Frame): Promise<Frame> => {
      const sized = await resizeFrame(live, frame);
      return lossy && budget?.format === 'jpeg' ? decodeFrame(await encodeFrame(sized, budget)) : sized;
    };
    return { frame, lossy, imitate };
  }
}
