import type { ReactNode } from 'react';
import type { Forecast } from '#shared/forecast/forecast';
import { formatCount } from '#shared/format';
import { Scrubber } from './Scrubber';
import type { Playback } from './usePlayback';

const SHAPES = {
  'Previous turn': 'M3 3h2v10H3zM13 3v10L6 8z',
  'Next turn': 'M11 3h2v10h-2zM3 3v10l7-5z',
  Play: 'M4.5 2.5v11L13.5 8z',
  Pause: 'M3.5 3h3v10h-3zM9.5 3h3v10h-3z',
};

export function Transport({ playback, rows }: { playback: Playback; rows: Forecast[] }): ReactNode {
  const { turn, turns, speed, isPlaying, isFollowing, canFollow } = playback;
  const control = (name: keyof typeof SHAPES, onClick: () => void, look = ''): ReactNode => (
    <button
      type="button"
      className={`button round ${look}`}
      aria-label={name}
      title={name}
      disabled={turns === 0}
      onClick={onClick}
    >
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <path d={SHAPES[name]} />
      </svg>
    </button>
  );
  return (
    <section className="transport" aria-label="Playback">
      {control('Previous turn', () => playback.step(-1))}
      {control(isPlaying ? 'Pause' : 'Play', playback.toggle, 'primary')}
      {control('Next turn', () => playback.step(1))}
      <Scrubber playback={playback} rows={rows} />
      {/* As wide as it will ever be, so that the scrubber holds still under the pointer. */}
      <span className="transport-place" style={{ minWidth: `${8 + 2 * formatCount(turns).length}ch` }}>
        {turns > 0 ? `Turn ${formatCount(turn)} of ${formatCount(turns)}` : 'No turns'}
      </span>
      <button
        type="button"
        className="button speed"
        aria-label={`Speed ${speed}×`}
        onClick={playback.cycleSpeed}
      >
        {speed}×
      </button>
      {canFollow && (
        <button type="button" className="button follow" onClick={playback.follow}>
          <span className={isFollowing ? 'dot tone-good' : 'dot tone-neutral'} />
          {isFollowing ? 'Live' : 'Go live'}
        </button>
      )}
    </section>
  );
}
