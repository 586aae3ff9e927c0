import { type ReactNode, useMemo, useState } from 'react';
import type { SessionListing } from '#shared/app/contract';
import { countOf } from '#shared/budget/selection';
import type { Moment, Side } from '#shared/compare/compare';
import type { Pictures, ShownComparison } from '#shared/compare/shown';
import { describeBudget, sentOnlyTo } from '#shared/compare/words';
import { formatCount, formatSum, oneLine, plural } from '#shared/format';
import { withoutFiller } from '#shared/log/left-out';
import { nameImages } from '#shared/plan/budget-words';
import type { RelatedRun } from '../../compare/related';
import { useComparison } from '../../compare/useComparison';
import { type Status, statusOf } from '../../sessions/status';
import { Markdown } from '../../ui/Markdown';
import { Failure, Loading } from '../../ui/PaneState';
import { Screenshot } from '../../ui/Screenshot';
import { wordCall } from '../wording';
import { AtScale } from './AtScale';
import { contrastOfRuns } from './projection';

/** Any more, and a picture says nothing from across a room. */
const MOST_TILES = 4;

interface TwoRunsProps {
  session: SessionListing;
  related: [RelatedRun, ...RelatedRun[]];
}

/** The session beside a related run: how each ended, and what each was sent where they part. */
export function TwoRuns({ session, related }: TwoRunsProps): ReactNode {
  const [chosen, setChosen] = useState<string>();
  const { session: other, role } = related.find((run) => run.session.id === chosen) ?? related[0];
  const others = useMemo(() => [other.id], [other.id]);
  const { comparison, problem } = useComparison(session.id, others);
  const isSameTask = other.task === session.task;
  return (
    <>
      <section className="two-runs" aria-label="Comparison">
        <header>
          {comparison && <h2>{headlineOf(comparison, role)}</h2>}
          {related.length > 1 && (
            <select
              aria-label="Compare with"
              value={other.id}
              onChange={({ target }) => setChosen(target.value)}
            >
              {related.map(({ session: { id, title, fork }, role }) => (
                <option key={id} value={id}>
                  {oneLine(title, 40)} ({role}
                  {role === 'the fork' && ` at turn ${fork?.turn}`})
                </option>
              ))}
            </select>
          )}
        </header>
        {comparison ? (
          <>
            <Run name="this run" session={session} side={comparison.a} pictures={comparison.pictures.a} />
            <Run name={role} session={other} side={comparison.b} pictures={comparison.pictures.b} />
            {comparison.caveats.length > 0 && (
              <details className="hint">
                <summary>What could not be compared</summary>A is this run, and B is {role}.{' '}
                {comparison.caveats.join(' ')}
              </details>
            )}
          </>
        ) : problem ? (
          <Failure title="These cannot be compared">{problem}</Failure>
        ) : (
          <Loading>Comparing…</Loading>
        )}
      </section>
      {comparison && isSameTask && <AtScale contrast={contrastOfRuns(comparison.a, comparison.b, role)} />}
    </>
  );
}

function headlineOf({ firstDifference, a, b }: ShownComparison, role: string): string {
  if (firstDifference === null) return 'No difference was found in what the two runs did.';
  // A pin also pushes a newer image out. The older one is the point.
  const [edge] = [
    { name: 'this run', images: sentOnlyTo(a.at, b.at) },
    { name: role, images: sentOnlyTo(b.at, a.at) },
  ]
    .flatMap(({ name, images }) => (images[0] ? { name, images, oldest: images[0][0] } : []))
    .sort((one, other) => one.oldest - other.oldest);
  const where = edge ? `, where only ${edge.name} was sent ${nameImages(edge.images)}` : '';
  return `The runs part at turn ${firstDifference}${where}.`;
}

/** A check or a judge knows more than the model's own word. */
function gradeOf(session: SessionListing): Status {
  const { check, verdict, state } = session;
  if (state === 'running' || (check && check.result !== 'pass')) return statusOf(session);
  if (verdict?.result === 'fail') return { label: 'Judged to have failed', tone: 'error' };
  if (check) return { label: 'Passed its check', tone: 'good' };
  return verdict?.result === 'pass' ? { label: 'Judged to have passed', tone: 'good' } : statusOf(session);
}

interface RunProps {
  name: string;
  session: SessionListing;
  side: Side;
  pictures: Pictures;
}

function Run({ name, session, side, pictures }: RunProps): ReactNode {
  const { at, turns, wholeCost, basis, answer } = side;
  const { label, tone } = gradeOf(session);
  const deed = at && (withoutFiller(at.said).trim() || at.calls.map(wordCall).join('. '));
  return (
    <article className={`compared-run tone-${tone}`} aria-label={name}>
      <header>
        <h3>{name}</h3>
        <strong className="caption-status">{label}</strong>
      </header>
      <p className="hint truncated">{session.title}</p>
      {at && <Sent session={session.id} at={at} tiles={pictures.tiles} />}
      <dl>
        {deed && (
          <Fact name="Then">
            <Markdown inline text={deed} />
          </Fact>
        )}
        {answer && answer !== deed && (
          <Fact name="In the end">
            <Markdown inline text={answer.split('\n')[0] ?? ''} />
          </Fact>
        )}
        <Fact name="Cost">
          {wholeCost === null ? (
            'Not known'
          ) : (
            <>
              <strong>{formatSum(wholeCost)}</strong> for all {plural(turns, 'turn')}, {basis}
            </>
          )}
        </Fact>
      </dl>
    </article>
  );
}

function Fact({ name, children }: { name: string; children: ReactNode }): ReactNode {
  return (
    <>
      <dt className="hint">{name}</dt>
      <dd>{children}</dd>
    </>
  );
}

/** The images that tell the runs apart come first, and then the newest that were sent. */
function Sent({ session, at, tiles }: { session: string; at: Moment; tiles: Pictures['tiles'] }): ReactNode {
  const shown = tiles
    .filter(({ isSent, differs }) => isSent || differs)
    .toSorted((a, b) => Number(b.differs) - Number(a.differs) || b.number - a.number)
    .slice(0, MOST_TILES)
    .sort((a, b) => a.number - b.number);
  const sent = countOf(at.sent);
  return (
    <>
      <h4>
        Turn {at.turn} sent {formatCount(sent)} of {plural(sent + countOf(at.elided), 'image')}{' '}
        <span className="hint">{describeBudget(at)}</span>
      </h4>
      <ol>
        {shown.map(({ number, image, isSent }) => (
          <li key={number} data-sent={isSent}>
            <Screenshot
              session={session}
              image={image.ref}
              absence={image.absence}
              variant="full"
              label={`Image ${number}`}
              marks={[]}
            />
            <span>
              {number} {isSent ? (at.pins.includes(number) ? 'pinned' : 'sent') : 'elided'}
            </span>
          </li>
        ))}
      </ol>
    </>
  );
}
