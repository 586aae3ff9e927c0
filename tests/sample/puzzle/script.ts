import { bash, type Call, computer, editor, type Step } from '../../support/fake-api';
import { narrate } from './narration';
import { centreOf, PAGE, type Pixel } from './puzzle';
import { type Stroke, solve } from './solver';

const PAGE_PATH = '/home/user/Documents/harbour.html';
export const REPORT_PATH = '/home/user/Documents/playtest.txt';
const LAUNCHERS = { firefox: [26, 776], terminal: [74, 776], editor: [122, 776] } satisfies Record<
  string,
  Pixel
>;
const SAVE_BUTTON: Pixel = [1183, 728];
const SCORE = [0, 405, 280, 475];

export const TASK =
  'Build a nonogram of a harbour at night and playtest it in Firefox. Solve it from the clues alone, ' +
  'to prove that it needs no guessing, then save a short report in Documents.';

const STROKES = solve();

/** The page's title once every stroke has landed. */
export const SOLVED_TITLE = `Solved in ${STROKES.length} strokes with 0 mistakes`;

export const REPORT = `Playtest: Night Harbour

Puzzle:    22 x 16 nonogram, harbour.html
Result:    solved in ${STROKES.length} strokes, 0 mistakes
Guesses:   none, each stroke followed from one line's clue
Picture:   a lighthouse and a sailing boat under the moon
Verdict:   ready to publish
`;

const click = (coordinate: Pixel) => computer('left_click', { coordinate });
const type = (text: string) => computer('type', { text });
const key = (text: string) => computer('key', { text });
const wait = (duration: number) => computer('wait', { duration });
const zoom = (...region: number[]) => computer('zoom', { region });

function perform({ first, last, paints }: Stroke): Call {
  const holding = paints ? {} : { text: 'shift' };
  const end = { coordinate: centreOf(last), ...holding };
  return first === last
    ? computer('left_click', end)
    : computer('left_click_drag', { start_coordinate: centreOf(first), ...end });
}

const BUILD: Step[] = [
  {
    thinking:
      'Three parts: write the puzzle, solve it in the browser, write it up. First I want to see the desktop.',
    text: "I'll start with a look at the desktop.",
    calls: [computer('screenshot')],
  },
  {
    thinking:
      'An empty desktop with four launchers. Before writing anything I should know what is in Documents.',
    text: 'Checking the Documents folder and the browser.',
    calls: [bash('ls -A ~/Documents | wc -l; which firefox-esr')],
  },
  {
    thinking:
      'The folder is empty and Firefox is there. One self-contained page will do: clues computed from the picture, ' +
      'drag to paint, and a count of mistakes so that the playtest proves something.',
    text: 'Writing the puzzle as a single HTML file.',
    calls: [editor({ command: 'create', path: PAGE_PATH, file_text: PAGE })],
  },
  {
    thinking: 'The file is written. Firefox is the first launcher on the bar.',
    text: 'Now to open it in Firefox.',
    calls: [click(LAUNCHERS.firefox), wait(10)],
  },
  {
    thinking:
      'Firefox is up with a blank tab. I can focus the address bar, type the path and load it in one go.',
    text: 'Loading the page.',
    calls: [key('ctrl+l'), type(`file://${PAGE_PATH}`), key('Return'), wait(2)],
  },
  {
    thinking: 'The page works: an empty grid of 22 by 16, at 0%. Its last rows are cut off by the window.',
    text: 'The puzzle renders. Switching to full screen to see all of it.',
    calls: [key('F11'), wait(3)],
  },
  {
    thinking:
      'Now the whole board is in view. The column clues are small, and one misread digit would spoil the run.',
    text: "I'll zoom in to read the column clues.",
    calls: [zoom(430, 50, 1240, 175)],
  },
  {
    thinking: 'Those are clear. Long runs are the way in, so I also want to be sure of the bottom rows.',
    text: 'And the clues of the lower rows.',
    calls: [zoom(300, 456, 440, 748)],
  },
  {
    thinking:
      'I have the clues. From here I use only what the board shows, starting with the longest forced run.',
    text: 'Back to the whole board before the first stroke.',
    calls: [computer('screenshot')],
  },
];

const PLAY = STROKES.map(
  (stroke, number): Step => ({ ...narrate(stroke, number), calls: [perform(stroke)] }),
);

/** Two turns, because a zoom leaves the model without a view of the whole board. */
const HALF_TIME: Step[] = [
  {
    thinking:
      'The long runs are used up and the picture is taking shape. A wrong stroke would undermine everything after it, so I should check the counter.',
    text: 'A quick check of the score before the fine detail.',
    calls: [zoom(...SCORE)],
  },
  {
    thinking:
      'No mistakes so far. I do not need the earlier screenshots: the board as it stands holds everything I have worked out.',
    text: 'Still no mistakes. Carrying on.',
    calls: [computer('screenshot')],
  },
];

const WRITE_UP: Step[] = [
  {
    thinking:
      'The clues are all gone and the panel says Solved: a lighthouse, a sailing boat and the moon. I want the exact figures for the report.',
    text: 'Solved. Reading the final score.',
    calls: [zoom(...SCORE)],
  },
  {
    thinking: `${STROKES.length} strokes and 0 mistakes, with no guess anywhere. For the report I need the launcher bar back.`,
    text: 'A clean run. Leaving full screen.',
    calls: [key('F11'), wait(2)],
  },
  {
    thinking:
      'The bar is showing again, and the text editor is its third launcher. Its save dialog lists when each ' +
      'folder changed, so I will pin those dates to keep this playtest repeatable.',
    text: 'Opening the text editor for the report.',
    calls: [bash('touch -d 2025-01-01 ~/Documents ~/Downloads'), click(LAUNCHERS.editor), wait(2)],
  },
  {
    thinking: 'Mousepad has an empty document ready. A few lines are enough.',
    text: 'Typing the report.',
    calls: [type(REPORT)],
  },
  {
    thinking: 'The text is all there. I can open the save dialog and give it the path in one batch.',
    text: 'Saving it to Documents.',
    // Fails on purpose, to show an error and the halt of a batch.
    calls: [key('ctrl-s'), type(REPORT_PATH)],
  },
  {
    thinking:
      'The key name was refused: combinations are joined with a plus. The typing after it was skipped, so the document is untouched.',
    text: 'I wrote the shortcut wrongly. Trying again with ctrl+s.',
    calls: [key('ctrl+s'), wait(2)],
  },
  {
    thinking: 'The Save As dialog is open. A full path in the name field saves browsing to the folder.',
    text: 'Entering the file name.',
    calls: [key('ctrl+a'), type(REPORT_PATH), wait(1)],
  },
  {
    thinking: 'The path is in the name field, and the Save button is enabled.',
    text: 'Clicking Save.',
    calls: [click(SAVE_BUTTON), wait(2)],
  },
  {
    thinking: 'The title bar now shows playtest.txt. I would still like to see the file on disk.',
    text: "Saved. I'll confirm it from a terminal.",
    calls: [click(LAUNCHERS.terminal), wait(1)],
  },
  {
    thinking: 'The prompt is ready.',
    text: 'Listing the folder and printing the report.',
    calls: [type('ls Documents && cat Documents/playtest.txt\n')],
  },
  {
    thinking: 'Both files are there, and the report reads as I typed it. I can close the terminal.',
    text: 'The report is on disk. Tidying up.',
    calls: [type('exit\n')],
  },
  {
    thinking: 'That leaves the editor in front of the puzzle. It has nothing unsaved.',
    text: 'Closing the editor and leaving the finished picture in full screen.',
    calls: [key('ctrl+q'), wait(1), key('F11'), wait(3)],
  },
  {
    text:
      `Night Harbour is built and playtested. I solved it in ${STROKES.length} strokes with no mistakes, and each ` +
      'stroke followed from the clue of a single row or column, so it needs no guessing.\n\n' +
      `The puzzle is ${PAGE_PATH} and the report is ${REPORT_PATH}.`,
  },
];

const HALF_TIME_AFTER = 40;

export const SCRIPT: Step[] = [...BUILD, ...PLAY.toSpliced(HALF_TIME_AFTER, 0, ...HALF_TIME), ...WRITE_UP];
