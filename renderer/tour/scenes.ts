import type { Budget } from '#shared/log/options';
import { LONG_SAMPLE, STORY } from '#shared/log/samples';
import { useApp } from '../state/app';
import { useLog } from '../state/log';
import { resetPreview, shownBudget, usePreview } from '../state/preview';
import { selectTurn, useSelection } from '../state/selection';
import {
  describeFixCost,
  describeLongRun,
  describeLoss,
  describePin,
  describeSlider,
  describeTurn,
  type View,
} from './narration';

export const STEPS = [
  'Sent again, every turn',
  'Drag the slider',
  'What it forgot',
  'The fix, and its price',
  'Try your own agent',
] as const;

/** Something for the user to do on the real controls. */
export interface Exercise {
  asks: string;
  /** Selectors of the control, from the most exact. The first that is in the window is pointed at. */
  targets: string[];
  isDone(): boolean;
}

/** A step asks for something in one scene, and says what came of it in the next. */
export interface Scene {
  step: (typeof STEPS)[number];
  /** The session that it is about. */
  session?: string;
  /** Makes the window fit the words, also after a reload or when the exercise before was skipped. */
  arrange?(): void;
  says: string | ((view: View) => string);
  exercise?: Exercise;
}

const SLIDER = '[data-tour="slider"]';
const STRIP = '[data-tour="strip"]';
const TILE = `${STRIP} [data-image="${STORY.image}"]`;
/** For someone who leaves the slider alone. */
const OTHER_KEEP = 10;

function showAsSent(turn: number): void {
  resetPreview();
  selectTurn(turn);
}

function showWhatIf(changes: Partial<Budget>): void {
  usePreview.setState({ mode: 'what-if', draft: { ...useLog.getState().conversation.budget, ...changes } });
}

function hasSliderMoved(): boolean {
  return shownBudget().keep !== STORY.keep;
}

function isInWindow(selector: string): boolean {
  return document.querySelector(selector) !== null;
}

function opening(session: string, asks: string): Exercise {
  return {
    asks,
    targets: [`[data-session="${session}"]`],
    isDone: () => useLog.getState().session === session,
  };
}

export const SCENES: readonly Scene[] = [
  {
    step: 'Sent again, every turn',
    session: STORY.forgets,
    arrange: () => showAsSent(STORY.turn),
    says: 'An AI agent uses a computer in turns: it looks at a screenshot, then clicks or types. It remembers no picture, so every turn must send it the earlier ones again.',
    exercise: {
      asks: 'Click another turn in the list below.',
      targets: ['[data-tour="rows"]'],
      isDone: () => useSelection.getState().turn !== STORY.turn,
    },
  },
  {
    step: 'Sent again, every turn',
    session: STORY.forgets,
    says: describeTurn,
  },
  {
    step: 'Drag the slider',
    session: STORY.forgets,
    arrange: () => showAsSent(STORY.turn),
    says: `The slider sets N: how many of the newest screenshots each turn sends. This run had N = ${STORY.keep}.`,
    exercise: {
      asks: 'Drag it, and watch the pictures.',
      targets: [`${SLIDER} .slider-thumb`, SLIDER],
      isDone: hasSliderMoved,
    },
  },
  {
    step: 'Drag the slider',
    session: STORY.forgets,
    arrange(): void {
      if (!hasSliderMoved()) showWhatIf({ keep: OTHER_KEEP });
    },
    says: describeSlider,
  },
  {
    step: 'What it forgot',
    session: STORY.forgets,
    arrange: () => showAsSent(STORY.turn),
    says: `This scripted agent is paying an invoice at N = ${STORY.keep}. At turn ${STORY.turn} the bank asks for a ${STORY.factName} that it saw much earlier.`,
    exercise: {
      asks: `Click image ${STORY.image} to see what was elided.`,
      targets: [TILE, STRIP],
      isDone: () => isInWindow(`[data-viewing="${STORY.image}"]`),
    },
  },
  {
    step: 'What it forgot',
    session: STORY.forgets,
    says: `Image ${STORY.image} is the only screenshot that shows the ${STORY.factName}, and turn ${STORY.turn} did not send it.`,
    exercise: {
      asks: 'Close it to see what came of that.',
      targets: ['.viewer [method="dialog"] button'],
      isDone: () => !isInWindow('[data-viewing]'),
    },
  },
  {
    step: 'What it forgot',
    session: STORY.forgets,
    arrange: () => showAsSent(STORY.failureTurn),
    says: describeLoss,
  },
  {
    step: 'The fix, and its price',
    session: STORY.forgets,
    arrange: () => showAsSent(STORY.turn),
    says: 'A pinned screenshot is sent however old it gets. It takes one of the N places.',
    exercise: {
      asks: `Click the pin on image ${STORY.image}.`,
      targets: [`${TILE} [data-pins]`, TILE, STRIP],
      isDone: () => shownBudget().pins?.includes(STORY.image) ?? false,
    },
  },
  {
    step: 'The fix, and its price',
    session: STORY.forgets,
    arrange(): void {
      selectTurn(STORY.turn);
      showWhatIf({ pins: [STORY.image] });
    },
    says: describePin,
    exercise: opening(STORY.remembers, 'Open that run, on the left.'),
  },
  {
    step: 'The fix, and its price',
    session: STORY.remembers,
    arrange: () => selectTurn(null),
    says: describeFixCost,
    exercise: opening(LONG_SAMPLE, 'Now open the long run.'),
  },
  { step: 'The fix, and its price', session: LONG_SAMPLE, says: describeLongRun },
  {
    step: 'Try your own agent',
    says: '**Open log…** reads a run that your agent has saved, and **Record…** watches one as it happens. **New session** runs a task here, once you have Docker and an API key.',
    exercise: {
      asks: 'Choose one.',
      targets: ['[data-tour="own-agent"]'],
      isDone(): boolean {
        const { dialog, page } = useApp.getState();
        return page === 'setup' || dialog === 'open-log' || dialog === 'record' || dialog === 'new-session';
      },
    },
  },
  {
    step: 'Try your own agent',
    says: 'Your own runs get the same slider, pins and costs. To see this again, choose **Tour** in the sidebar.',
  },
];
