import type { ReactNode } from 'react';
import { formatDollars } from '#shared/format';
import { formatKeep } from '#shared/log/options';
import { formatRate, orDash, type Range, type Score } from '#shared/sweeps/scores';
import { formatVariant, optionsOf } from '#shared/sweeps/variants';

interface BarsProps {
  title: string;
  tone: 'good' | 'accent';
  scores: Score[];
  measure: 'successRate' | 'cost';
  /** The value of a bar of full height. */
  top: number;
  format(value: number): string;
}

function Whisker({ range: [low, high] }: { range: Range }): ReactNode {
  return <div className="sweep-whisker" style={{ bottom: `${100 * low}%`, top: `${100 * (1 - high)}%` }} />;
}

function Bars({ title, tone, scores, measure, top, format }: BarsProps): ReactNode {
  return (
    <figure className={`tone-${tone}`}>
      <figcaption className="hint">{title}</figcaption>
      <ol>
        {scores.map(({ successRange, [measure]: value, ...variant }) => (
          <li key={formatVariant(variant)}>
            <div className="sweep-column">
              {orDash(value, format)}
              {measure === 'successRate' && successRange && <Whisker range={successRange} />}
              <div className="sweep-bar" style={{ height: `${value ? (100 * value) / top : 0}%` }} />
            </div>
            <span className="hint">N = {formatKeep(variant.keep)}</span>
            {optionsOf(variant).map((option) => (
              <span key={option} className="hint">
                {option}
              </span>
            ))}
          </li>
        ))}
      </ol>
    </figure>
  );
}

export function SweepChart({ scores }: { scores: Score[] }): ReactNode {
  const dearest = Math.max(...scores.map(({ cost }) => cost ?? 0));
  const isVaried = scores.some((score) => optionsOf(score).length > 0);
  return (
    <div className={isVaried ? 'sweep-chart varied' : 'sweep-chart'}>
      <Bars
        title="Success, with its 95% range"
        tone="good"
        scores={scores}
        measure="successRate"
        top={1}
        format={formatRate}
      />
      <Bars
        title="Cost of a run"
        tone="accent"
        scores={scores}
        measure="cost"
        top={dearest}
        format={formatDollars}
      />
    </div>
  );
}
