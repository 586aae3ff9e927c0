// The sessions that come with the app. A test holds what is said of them here to the recordings.

/** The long run, where cost matters. */
export const LONG_SAMPLE = 'sample';

/** Two runs of one task. Turns and images count from 1. */
export const STORY = {
  /** The run that fails, because the image is no longer sent when it is needed. */
  forgets: 'sample-forgets',
  /** Its fork at `turn`, which pins the image and passes. */
  remembers: 'sample-remembers',
  /** What the model needs, to follow "the". */
  factName: 'payment code',
  fact: '4827',
  /** The only image of `forgets` that shows the fact. */
  image: 4,
  /** The turn that needs it. */
  turn: 19,
  /** The first turn of `forgets` that is sent the screen on which the payment is refused. */
  failureTurn: 25,
  /** The N of both runs. */
  keep: 3,
  /** The smallest N with which `turn` sends the image without a pin. */
  leastKeep: 15,
} as const;

/** In the order of the list. */
export const SAMPLES: readonly string[] = [STORY.forgets, STORY.remembers, LONG_SAMPLE];

export function isSample(id: string): boolean {
  return SAMPLES.includes(id);
}

/** The story's runs open where they part. Null is the newest turn. */
export function openingTurn(id: string): number | null {
  return id === STORY.forgets || id === STORY.remembers ? STORY.turn : null;
}

type Dated = { id: string; createdAt: number };

/** Orders sessions. The samples come last, whenever they were recorded. */
export function newestFirst(a: Dated, b: Dated): number {
  return SAMPLES.indexOf(a.id) - SAMPLES.indexOf(b.id) || b.createdAt - a.createdAt;
}
