import type { CSSProperties, ReactNode } from 'react';
import { countOf, spellOut } from '#shared/budget/selection';
import type { Forecast } from '#shared/forecast/forecast';
import { formatCount } from '#shared/format';
import { type ImageStatus, ImageStatuses, reachingModel } from '../context/image-status';
import { Tile } from '../context/rows/Tile';
import type { Plans } from '../context/usePlans';
import '../context/context.css';
import '../context/rows/rows.css';
import type { SessionListing } from '#shared/app/contract';
import { sameBudget } from '#shared/log/options';
import { BudgetControl } from '../context/budget/BudgetControl';
import { Totals } from '../context/Totals';
import { isInferred } from '../other-agents/evidence';
import { setMode, usePreview } from '../state/preview';
import { useSelection } from '../state/selection';
import { Segments } from '../ui/form';

/** Three rows of three. Any smaller, and a picture says nothing from across a room. */
const MOST_CELLS = 9;

interface SentImagesProps {
  session: string;
  plans: Plans;
  plan: Forecast;
}

/** The images that reach the model, oldest first and as large as they can be. The rest are a number. */
function SentImages({ session, plans, plan }: SentImagesProps): ReactNode {
  const { conversation, turn, sent } = plan;
  if (turn.extent.images === turn.start.images)
    return (
      <p className="sent-images-empty">
        No images {turn.isFresh ? 'in this prompt' : turn.start.images > 0 ? 'since the summary' : 'yet'}
      </p>
    );

  const seen = spellOut(reachingModel(plan));
  const cleared = countOf(sent) - seen.length;
  const elided =
    turn.extent.images - turn.start.images - countOf(sent) - conversation.history.lostAt(turn).length;
  const counts = [elided, cleared].filter((count) => count > 0).length;
  const room = MOST_CELLS - counts;
  const isPinned = (number: number): boolean => plan.budget.pins?.includes(number) ?? false;
  // Where not all fit, the newest image comes first, then the pins, then the rest.
  const byClaim = new Set([...seen.slice(-1), ...seen.filter(isPinned), ...seen.toReversed()]);
  const shown = [...byClaim].slice(0, seen.length > room ? room - 1 : room).sort((a, b) => a - b);
  const more = seen.length - shown.length;
  const columns = seen.length + counts > 4 ? 3 : 2;
  const statuses = new ImageStatuses(plan, plans);
  return (
    <div className="sent-images" style={{ '--columns': columns } as CSSProperties}>
      {elided > 0 && <Count count={elided} status="elided" note={plan.limitedBy && 'API limit'} />}
      {cleared > 0 && <Count count={cleared} status="cleared" note="expected" />}
      {more > 0 && <Count count={more} status="sent" />}
      {shown.map((number) => {
        const entry = conversation.history.image(number);
        return (
          entry && (
            <Tile
              key={number}
              session={session}
              entry={entry}
              status={statuses.of(number)}
              variant="full"
              isPinned={isPinned(number)}
            />
          )
        );
      })}
    </div>
  );
}

interface CountProps {
  count: number;
  status: ImageStatus;
  note?: string;
}

function Count({ count, status, note }: CountProps): ReactNode {
  return (
    <span className={`fold ${status}`}>
      <strong>{formatCount(count)}</strong> {status === 'sent' ? 'more sent' : status}
      {note && <small>{note}</small>}
    </span>
  );
}

function headingOf(plan: Forecast | undefined, { whatIf, conversation }: Plans): string {
  const isNext = plan && !plan.turn.request;
  if (isNext && sameBudget(plan.budget, conversation.budget)) return 'It sees next';
  if (whatIf) return 'It would see';
  if (plan?.turn.failure !== undefined) return 'Not answered';
  return plan && isInferred(plan.turn) ? 'It may have seen' : 'The model sees';
}

/** The slider, the images that it lets through, and what they weigh. */
export function ModelView({ session, plans }: { session: SessionListing; plans: Plans }): ReactNode {
  const mode = usePreview((preview) => preview.mode);
  const plan = plans.shown[(useSelection((selection) => selection.turn) ?? plans.shown.length) - 1];
  const asSent = plan && isInferred(plan.turn) ? 'Inferred' : 'As sent';
  const isUnsent = Boolean(session.replay || session.awaitsTask || plan?.turn.request?.byHand);
  const modes = [
    ['as-sent', isUnsent ? 'As planned' : asSent],
    ['what-if', 'What if'],
  ] as const;
  return (
    <section className={plans.whatIf ? 'model-view imagined' : 'model-view'} aria-label="What the model sees">
      <BudgetControl session={session} />
      <div className="model-view-heading">
        <h2 className="truncated">{isUnsent ? 'It would see' : headingOf(plan, plans)}</h2>
        <Segments label="What the images and figures show" choices={modes} value={mode} onChange={setMode} />
      </div>
      <div className="model-view-images">
        {plan ? (
          <SentImages session={session.id} plans={plans} plan={plan} />
        ) : (
          <p className="sent-images-empty">Nothing has been sent yet</p>
        )}
      </div>
      <Totals session={session} plans={plans} />
    </section>
  );
}
