import './finding.css';
import { type ReactNode, useDeferredValue, useId, useMemo } from 'react';
import { type Finding, findingOf, takesMarks, usesCache } from '#shared/findings/finding';
import type { Loss } from '#shared/fixes/fix';
import type { Ranking } from '#shared/fixes/ranking';
import { formatCount, formatPercent, formatSum, plural } from '#shared/format';
import type { Budget } from '#shared/log/options';
import { useRecord } from '../../context/usePlans';
import { useLog } from '../../state/log';
import { usePreview } from '../../state/preview';
import { selectTurn, useSelection } from '../../state/selection';
import { FixList } from './FixList';
import { useRanking } from './useRanking';

/** The rest are one click deeper, so that the bar keeps its height. */
const SHOWN = { breaks: 8, alerts: 1, breaksInDetails: 200 };

const LOSSES: Record<Loss, string> = {
  images: 'older images',
  'first-image': 'the first image',
  reasoning: 'reasoning',
  resolution: 'resolution',
  results: 'old tool results',
  text: 'encoded data',
};
const LIST = new Intl.ListFormat('en-GB');

/** What another agent's requests show, above everything else about its session. */
export function FindingBar(): ReactNode {
  const { preview, conversation, model } = useDeferredValue(useRecord(false));
  const standsIn = useLog((log) => log.setup?.standsInFor !== undefined);
  const finding = useMemo(() => findingOf(preview), [preview]);
  const ranking = useRanking(preview, finding);
  const [details, fixes] = [useId(), useId()];
  if (conversation.turns.length === 0) return null;

  const { headline, cacheBreaks, cost, costIfCached, cachedShare, alerts, caveats } = finding;
  const [best] = ranking?.fixes ?? [];
  const [verdict, ...rest] = [...leadOf(ranking), ...headline.split(/(?<=\.) /)];
  const isCached = usesCache(preview.asSent) || !takesMarks(preview);
  const show = (budget: Budget): void => {
    document.getElementById(fixes)?.hidePopover();
    usePreview.setState({ mode: 'what-if', draft: budget });
  };
  // It takes two requests to tell whether the cache breaks.
  const seen = conversation.turns.filter(({ request }) => request?.foreign?.evidence === 'seen');
  return (
    <section className="finding" aria-label="Finding" aria-busy={!ranking}>
      <div className="finding-words">
        <h2 title={[verdict, ...rest].join(' ')}>
          <strong>{verdict}</strong> {rest.join(' ')}
        </h2>
        {isCached && cacheBreaks.length > 0 && <Breaks turns={cacheBreaks} most={SHOWN.breaks} />}
        {(!isCached || cacheBreaks.length === 0) && seen.length > 1 && (
          <p className="finding-breaks hint">{describeUnbroken(isCached, cachedShare)}</p>
        )}
      </div>
      {cost !== null && (
        <dl className="finding-costs" title={standsIn ? `As if sent to ${model.id}` : undefined}>
          <Cost name={standsIn ? 'As if sent to Claude' : 'The run cost'}>
            {!preview.isReported && '≈ '}
            {costIfCached !== undefined && `${formatSum(costIfCached)} to `}
            {formatSum(cost)}
          </Cost>
          {best?.saving && (
            <Cost name="This would save">
              <span className="finding-saving" title="Simulated">
                ≈ {formatSum(best.saving)}
              </span>
            </Cost>
          )}
        </dl>
      )}
      <div className="finding-openers">
        {best && (
          <button type="button" className="button small primary" popoverTarget={fixes}>
            {ranking?.fixes.length === 1 ? 'How to fix it' : `${ranking?.fixes.length} fixes`}
          </button>
        )}
        <button type="button" className="button small" popoverTarget={details}>
          Details
          {caveats.length > 0 && <span className="hint"> · {plural(caveats.length, 'caveat')}</span>}
        </button>
      </div>
      {alerts.slice(0, SHOWN.alerts).map((alert) => (
        <button key={alert} type="button" className="note tone-warning finding-alert" popoverTarget={details}>
          <span className="truncated">{alert}</span>
          {alerts.length > SHOWN.alerts && <strong>+{alerts.length - SHOWN.alerts} more</strong>}
        </button>
      ))}
      <div id={details} className="finding-details floating" popover="auto">
        <Details finding={finding} isCached={isCached} verdict={best ? undefined : ranking?.verdict} />
      </div>
      <div id={fixes} className="finding-details floating" popover="auto">
        {ranking && best && <FixList ranking={ranking} onPreview={show} />}
      </div>
    </section>
  );
}

/** The best fix, or that none is worth making. Where savings cannot be told, the agent's policy leads. */
function leadOf(ranking: Ranking | undefined): string[] {
  const [best] = ranking?.fixes ?? [];
  const lost = best?.losses.map((loss) => LOSSES[loss]) ?? [];
  if (best) return [`${best.title}.`, ...(lost.length > 0 ? [`That loses ${LIST.format(lost)}.`] : [])];
  return ranking?.threshold ? ['Nothing worth changing.'] : [];
}

/** A cache that nothing breaks may still be one that nothing reads. */
function describeUnbroken(isMarked: boolean, cachedShare: number | undefined): string {
  if (!isMarked) return 'It does not ask for caching, so nothing is cached.';
  if (cachedShare === undefined)
    return 'No request edits the one before. The log does not say what was cached.';
  return `No request edits the one before, and ${formatPercent(cachedShare)} of the input was cached.`;
}

function Breaks({ turns, most }: { turns: number[]; most: number }): ReactNode {
  const selected = useSelection((selection) => selection.turn);
  return (
    <p className="finding-breaks hint">
      The cache breaks at {turns.length === 1 ? 'turn' : 'turns'}
      {turns.slice(0, most).map((turn) => (
        <button
          key={turn}
          type="button"
          className="chip"
          aria-label={`Cache break at turn ${turn}`}
          aria-pressed={turn === selected}
          onClick={() => selectTurn(turn)}
        >
          {turn}
        </button>
      ))}
      {turns.length > most && `and ${formatCount(turns.length - most)} more`}
    </p>
  );
}

function Cost({ name, children }: { name: string; children: ReactNode }): ReactNode {
  return (
    <div>
      <dt className="hint">{name}</dt>
      <dd className="total">{children}</dd>
    </div>
  );
}

interface DetailsProps {
  finding: Finding;
  isCached: boolean;
  /** Why there is no list of fixes. */
  verdict: string | undefined;
}

function Details({
  finding: { headline, cacheBreaks, details, alerts, caveats },
  isCached,
  verdict,
}: DetailsProps): ReactNode {
  return (
    <>
      <Sentences title="What to change" sentences={verdict ? [verdict] : []} />
      <Sentences title="What the requests show" sentences={[headline, ...details]} />
      {isCached && cacheBreaks.length > SHOWN.breaks && (
        <Breaks turns={cacheBreaks} most={SHOWN.breaksInDetails} />
      )}
      <Sentences title="What went wrong" sentences={alerts} />
      <Sentences title="What the log cannot tell" sentences={caveats} />
    </>
  );
}

function Sentences({ title, sentences }: { title: string; sentences: string[] }): ReactNode {
  if (sentences.length === 0) return null;
  return (
    <div>
      <h3>{title}</h3>
      <ul>
        {sentences.map((sentence) => (
          <li key={sentence}>{sentence}</li>
        ))}
      </ul>
    </div>
  );
}
