import type { ReactNode } from 'react';
import { countOf, formatSelection } from '#shared/budget/selection';
import type { Moment, Side } from '#shared/compare/compare';
import type { Pictures } from '#shared/compare/shown';
import { describeBudget, spellCall } from '#shared/compare/words';
import { formatCount } from '#shared/format';
import { openSession } from '../state/link';
import { selectTurn } from '../state/selection';
import { clipped } from '../ui/clipped';
import { Markdown } from '../ui/Markdown';
import { Screenshot } from '../ui/Screenshot';

interface PartingProps {
  name: string;
  side: Side;
  other: Side;
  pictures: Pictures;
  haveParted: boolean;
}

/** One run at the turn where the two part: what it was sent, and what it did. */
export function Parting({
  name,
  side: { session, at },
  other,
  pictures,
  haveParted,
}: PartingProps): ReactNode {
  const { screen, marks } = pictures;
  const open = (): void => {
    openSession(session);
    selectTurn(at?.turn ?? null);
  };
  return (
    <section className="parting" aria-label={`Run ${name}`}>
      <header>
        <h3>{at ? `${name}, turn ${at.turn}` : haveParted ? `${name} had ended` : name}</h3>
        {at && <span className="hint">{describeBudget(at)}</span>}
        <button type="button" className="link" onClick={open}>
          {at ? 'Open this turn' : 'Open'}
        </button>
      </header>
      {at && (
        <>
          <Tiles session={session} at={at} tiles={pictures.tiles} />
          <div className="parting-deed">
            <div>
              <h4>Then it {at.calls.length > 0 ? 'did' : 'said'}</h4>
              {at.calls.map((call, index) => (
                <code key={index}>{clipped(spellCall(call, other.at?.calls ?? []))}</code>
              ))}
              {at.said && <Markdown text={at.said} />}
            </div>
            {screen && (
              <Screenshot
                session={session}
                image={screen.ref}
                absence={screen.absence}
                variant="full"
                label={`The newest screenshot that ${name} was sent`}
                marks={marks}
              />
            )}
          </div>
        </>
      )}
    </section>
  );
}

function Tiles({ session, at, tiles }: { session: string; at: Moment; tiles: Pictures['tiles'] }): ReactNode {
  const unshown = countOf(at.sent) + countOf(at.elided) - tiles.length;
  return (
    <div>
      <h4>
        Sent {formatSelection(at.sent) || 'no image'}
        {at.elided.length > 0 && `; elided ${formatSelection(at.elided)}`}
        {unshown > 0 && ` (${formatCount(unshown)} not shown)`}
      </h4>
      <ol className="parting-tiles">
        {tiles.map(({ number, image, isSent, differs }) => (
          <li key={number} data-sent={isSent} data-differs={differs}>
            <Screenshot
              session={session}
              image={image.ref}
              absence={image.absence}
              variant="thumbnail"
              label={`Image ${number}`}
              marks={[]}
            />
            {number} {isSent ? (at.pins.includes(number) ? 'pinned' : 'sent') : 'elided'}
          </li>
        ))}
      </ol>
    </div>
  );
}
