import './find.css';
import { type ReactNode, useEffect, useMemo, useRef, useState } from 'react';
import type { SessionListing } from '#shared/app/contract';
import {
  type Hit,
  type ImageHit,
  imageHits,
  inOrder,
  matchInPicture,
  type PictureMatch,
  textHits,
} from '#shared/find/hits';
import { MAX_QUERY_LENGTH, Query } from '#shared/find/match';
import { hasPixels, NO_PROOF, picturesIn } from '#shared/find/reading';
import { formatCount, plural } from '#shared/format';
import { useRecord } from '../context/usePlans';
import { ImageViewer } from '../context/viewer/ImageViewer';
import { isExport } from '../host';
import { isLive } from '../state/commands';
import { useAtRest } from '../ui/hooks';
import { Empty } from '../ui/PaneState';
import { ImageRow, TextRow } from './HitRows';
import { closeFind, useFind } from './open';
import { type Readings, useReadings } from './useReadings';

/** Each hit in an image loads the whole picture. */
const PAGE = 20;

function takeFocus(input: HTMLInputElement | null): void {
  input?.focus();
  input?.select();
}

/** Matches each picture once for a query, however often more readings arrive. */
function usePictureMatches(
  query: Query | undefined,
  { known }: Readings,
): (id: string) => PictureMatch | undefined {
  const matches = useMemo(() => new Map<string, PictureMatch | undefined>(), [query]);
  return (id) => {
    const reading = known.get(id);
    if (query && reading && 'lines' in reading && !matches.has(id))
      matches.set(id, matchInPicture(reading.lines, query));
    return matches.get(id);
  };
}

/** A take-over, or an action to approve, needs the desktop that the pane hides. */
function useGivingWay({ takenOver, awaiting }: SessionListing): void {
  const isNeeded = Boolean(takenOver || awaiting);
  const wasNeeded = useRef(isNeeded);
  useEffect(() => {
    if (isNeeded && !wasNeeded.current) closeFind();
    wasNeeded.current = isNeeded;
  }, [isNeeded]);
}

/** Lies over the desktop, so that the rows and the transcript stay in sight. */
export function FindPane({ session }: { session: SessionListing }): ReactNode {
  const text = useFind((find) => find.text);
  const wanted = useAtRest(text.trim());
  const query = useMemo(() => (wanted === '' ? undefined : new Query(wanted)), [wanted]);
  // It is made anew whenever the conversation grows.
  const record = useRecord(isLive(session));
  const { events, history } = record.conversation;
  const pictures = useMemo(() => (isExport ? [] : picturesIn(history.images)), [record]);
  const readings = useReadings(session.id, pictures, query !== undefined);
  const matchOf = usePictureMatches(query, readings);
  const written = useMemo(() => (query ? textHits(events, query) : []), [record, query]);
  const hits = inOrder(imageHits(history.images, matchOf), written);
  const [opened, setOpened] = useState<ImageHit>();
  useGivingWay(session);

  const blind = history.images.filter((entry) => {
    const reading = readings.known.get(entry.image.ref.id);
    return !hasPixels(entry) || (reading && 'problem' in reading);
  });
  const row = (hit: Hit): ReactNode =>
    hit.kind === 'image' ? (
      <ImageRow
        key={`image ${hit.entry.number}`}
        session={session}
        record={record}
        hit={hit}
        onOpen={setOpened}
      />
    ) : (
      <TextRow key={written.indexOf(hit)} hit={hit} />
    );

  return (
    <section
      className="find"
      aria-label="Find"
      onKeyDown={({ key }) => key === 'Escape' && !opened && closeFind()}
    >
      <div className="find-bar">
        <input
          ref={takeFocus}
          type="search"
          aria-label="Find in this session"
          placeholder="A code, a name, a few words…"
          maxLength={MAX_QUERY_LENGTH}
          spellCheck={false}
          value={text}
          onChange={({ target }) => useFind.setState({ text: target.value })}
          // Escape would also empty the field.
          onKeyDown={(event) => event.key === 'Escape' && event.preventDefault()}
        />
        <output className="hint">{query && plural(hits.length, 'hit')}</output>
        <button type="button" className="button small" onClick={closeFind}>
          Close
        </button>
      </div>
      {hits.length > 0 ? (
        <HitList key={wanted} hits={hits} row={row} />
      ) : query ? (
        <Empty icon="search" title={readings.unread > 0 ? 'No match so far.' : 'No match.'} />
      ) : (
        <Empty icon="search" title="Find what the model saw.">
          {isExport
            ? 'Messages, actions and output are searched.'
            : 'Messages, actions, output and the text in screenshots are searched, all on this machine.'}
        </Empty>
      )}
      {query && history.images.length > 0 && (
        <div className="find-status hint">
          <Status readings={readings} total={pictures.length} blind={blind.length} />
        </div>
      )}
      {opened && (
        <ImageViewer
          session={session.id}
          images={history.images}
          plans={record.asSent}
          first={opened.entry.number}
          outlinesOf={(id) => matchOf(id)?.boxes}
          onClose={() => setOpened(undefined)}
        />
      )}
    </section>
  );
}

function HitList({ hits, row }: { hits: Hit[]; row(hit: Hit): ReactNode }): ReactNode {
  const [shown, setShown] = useState(PAGE);
  return (
    <ul className="find-hits" aria-label="Hits">
      {hits.slice(0, shown).map(row)}
      {hits.length > shown && (
        <li className="find-more">
          <button type="button" className="button small" onClick={() => setShown(shown + PAGE)}>
            Show more ({formatCount(hits.length - shown)} left)
          </button>
        </li>
      )}
    </ul>
  );
}

interface StatusProps {
  readings: Readings;
  total: number;
  /** How many images have no pixels that can be read. */
  blind: number;
}

/** Says how far the search of the pictures goes. */
function Status({
  readings: { unread, isStopped, failure, stop, resume },
  total,
  blind,
}: StatusProps): ReactNode {
  if (isExport) return <p>An exported page searches words only. Afterimage also reads the screenshots.</p>;
  if (unread === 0) {
    return (
      <p>
        {total > 0 && `${NO_PROOF} `}
        {blind > 0 && `${plural(blind, 'image')} could not be searched, for lack of readable pixels.`}
      </p>
    );
  }
  const count = `${formatCount(total - unread)} of ${plural(total, 'picture')}`;
  return (
    <>
      {failure ? (
        <p role="alert">{failure}</p>
      ) : (
        <p>{isStopped ? `Stopped after ${count}` : `Read ${count}…`}</p>
      )}
      <progress aria-label="Pictures read" max={total} value={total - unread} />
      <button type="button" className="button small" onClick={isStopped ? resume : stop}>
        {isStopped ? 'Read on' : 'Stop reading'}
      </button>
    </>
  );
}
