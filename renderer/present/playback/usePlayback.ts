import { useEffect, useEffectEvent, useLayoutEffect, useState } from 'react';
import type { SessionListing } from '#shared/app/contract';
import type { Conversation } from '#shared/log/conversation';
import { useLog } from '../../state/log';
import { selectTurn, useSelection } from '../../state/selection';
import { usePresenting } from '../presenting';

/** Long enough to read a sentence and find the click. */
const TURN_MS = 2500;
const SPEEDS = [0.5, 1, 2, 4, 8];

/** With this many images to choose from, the slider has room to move both ways. */
const ENOUGH_IMAGES = 8;

/**
 * A turn on which the slider changes the picture: the selected one if it has two images to choose from,
 * and otherwise the first with enough, so as not to give away the end.
 */
function openingTurn({ turns, budget: { keep } }: Conversation, selected: number | null): number {
  const choices = turns.map(({ start, extent }) => extent.images - start.images);
  const most = choices.reduce((so, count) => Math.max(so, count), 0);
  if (most < 2) return selected ?? 1;
  if (selected !== null && (choices[selected - 1] ?? most) >= 2) return selected;
  const enough = Math.min(most, Math.max(ENOUGH_IMAGES, keep === 'all' ? 0 : keep + 1));
  return choices.findIndex((count) => count >= enough) + 1;
}

export interface Playback {
  /** Counts from 1, and is 0 until there is a turn. */
  turn: number;
  turns: number;
  /** Whether the session has a present to follow. */
  canFollow: boolean;
  isFollowing: boolean;
  /** Following a run counts as playing, so that Pause holds the picture. */
  isPlaying: boolean;
  speed: number;
  toggle(): void;
  /** Pauses at the nearest turn that there is. */
  seek(turn: number): void;
  step(by: 1 | -1): void;
  follow(): void;
  changeSpeed(by: 1 | -1): void;
  cycleSpeed(): void;
}

/** The place is the window's selected turn, which is how it carries in and out. */
export function usePlayback({ state, hasDesktop }: SessionListing): Playback {
  const turns = useLog((log) => log.conversation.turns.length);
  const selected = useSelection((selection) => selection.turn);
  const [isAdvancing, setAdvancing] = useState(false);
  const [speed, setSpeed] = useState(1);
  const canFollow = hasDesktop || state === 'running';
  const isFollowing = canFollow && selected === null;
  const isPlaying = isAdvancing || (isFollowing && state === 'running');
  const turn = Math.min(selected ?? turns, turns);

  function seek(wanted: number): void {
    setAdvancing(false);
    if (turns > 0) selectTurn(Math.max(1, Math.min(wanted, turns)));
  }

  function follow(): void {
    if (!canFollow) return;
    setAdvancing(false);
    selectTurn(null);
  }

  function step(by: 1 | -1): void {
    if (canFollow && turn + by > turns) follow();
    else seek(isFollowing ? turns : turn + by);
  }

  function toggle(): void {
    if (isPlaying) seek(turn);
    else if (turns > 0) {
      if (turn === turns && state !== 'running') selectTurn(1);
      setAdvancing(true);
    }
  }

  const advance = useEffectEvent(() => (turn < turns ? selectTurn(turn + 1) : step(1)));
  useEffect(() => {
    if (!isAdvancing) return undefined;
    const timer = setInterval(advance, TURN_MS / speed);
    return () => clearInterval(timer);
  }, [isAdvancing, speed]);

  const open = useEffectEvent(() => {
    if (usePresenting.getState().playsAtOnce) toggle();
    else if (!isFollowing) seek(openingTurn(useLog.getState().conversation, selected));
  });
  useLayoutEffect(() => open(), []);

  const place = SPEEDS.indexOf(speed);
  return {
    turn,
    turns,
    canFollow,
    isFollowing,
    isPlaying,
    speed,
    toggle,
    seek,
    step,
    follow,
    changeSpeed: (by) => setSpeed(SPEEDS[place + by] ?? speed),
    cycleSpeed: () => setSpeed(SPEEDS[(place + 1) % SPEEDS.length] ?? speed),
  };
}
