import './compare.css';
import type { ReactNode } from 'react';
import type { SessionListing } from '#shared/app/contract';
import { FIGURE_ROWS, LAST_ANSWER } from '#shared/compare/figures';
import { INPUTS } from '#shared/compare/inputs';
import type { ShownComparison } from '#shared/compare/shown';
import { detailsOf, headlineOf } from '#shared/compare/words';
import { plural, truncate } from '#shared/format';
import { PageHeader } from '../header/PageHeader';
import { statusOf } from '../sessions/status';
import { useApp } from '../state/app';
import { Markdown } from '../ui/Markdown';
import { Empty, Failure, Loading } from '../ui/PaneState';
import { openComparison, useComparing } from './open';
import { Parting } from './Parting';
import { useComparison } from './useComparison';

const TITLE_LENGTH = 40;
const when = new Intl.DateTimeFormat(undefined, { dateStyle: 'short', timeStyle: 'short' });

export function ComparePage(): ReactNode {
  const { session, others } = useComparing();
  const { comparison, problem } = useComparison(session, others);
  const other = comparison?.b.session ?? others[0];
  return (
    <>
      <PageHeader
        title="Compare"
        hint={
          others.length > 1
            ? `B is the most alike of ${others.length} passing runs.`
            : 'Where two runs part, and what each was sent.'
        }
      />
      <div className="page-body compare">
        <div className="compare-pair">
          <Picker name="A" chosen={session} onPick={(id) => openComparison(id, other ? [other] : [])} />
          <Picker name="B" chosen={other} onPick={(id) => openComparison(session ?? id, [id])} />
        </div>
        {comparison ? (
          <Findings comparison={comparison} />
        ) : problem ? (
          <Failure title="These cannot be compared">{problem}</Failure>
        ) : other ? (
          <Loading>Comparing…</Loading>
        ) : (
          <Empty title="Choose a session to compare with">
            Another agent’s log is in the list once it has been opened.
          </Empty>
        )}
      </div>
    </>
  );
}

/** Runs of one task share a title, so the rest tells them apart. */
function labelOf(session: SessionListing): string {
  const { title, fork, replay, turns, createdAt } = session;
  return [
    truncate(title, TITLE_LENGTH),
    fork ? `fork at turn ${fork.turn}` : replay && 'replay',
    statusOf(session).label,
    plural(turns, 'turn'),
    when.format(createdAt),
  ]
    .filter(Boolean)
    .join(' · ');
}

interface PickerProps {
  name: string;
  chosen: string | undefined;
  onPick(session: string): void;
}

function Picker({ name, chosen, onPick }: PickerProps): ReactNode {
  const sessions = useApp((app) => app.sessions);
  const listed = sessions.find(({ id }) => id === chosen);
  return (
    <div className="compare-picker">
      <strong aria-hidden="true">{name}</strong>
      <select
        aria-label={`Session ${name}`}
        value={listed?.id ?? ''}
        onChange={({ target }) => onPick(target.value)}
      >
        {!listed && (
          <option value="" disabled>
            Choose a session…
          </option>
        )}
        {sessions.map((session) => (
          <option key={session.id} value={session.id}>
            {labelOf(session)}
          </option>
        ))}
      </select>
    </div>
  );
}

function Findings({ comparison }: { comparison: ShownComparison }): ReactNode {
  const { a, b, pictures, difference, sentDifferences, caveats } = comparison;
  return (
    <>
      <div role="status">
        <h2>{headlineOf(comparison)}</h2>
        <p>{detailsOf(comparison).join(' ')}</p>
      </div>
      <div className="compare-pair">
        <Parting name="A" side={a} other={b} pictures={pictures.a} haveParted={difference !== null} />
        <Parting name="B" side={b} other={a} pictures={pictures.b} haveParted={difference !== null} />
      </div>
      {sentDifferences.length > 0 && (
        <Table
          title="First sent differently"
          rows={sentDifferences.map((each) => [`${INPUTS[each.input]}, turn ${each.turn}`, each.a, each.b])}
        />
      )}
      <Table title="The whole run" rows={FIGURE_ROWS.map(([name, cell]) => [name, cell(a), cell(b)])} />
      {caveats.length > 0 && (
        <ul className="hint" aria-label="What could not be compared">
          {caveats.map((caveat) => (
            <li key={caveat}>{caveat}</li>
          ))}
        </ul>
      )}
    </>
  );
}

function Table({ title, rows }: { title: string; rows: [name: string, a: string, b: string][] }): ReactNode {
  return (
    <table aria-label={title}>
      <thead>
        <tr>
          <th scope="col">{title}</th>
          <th scope="col">A</th>
          <th scope="col">B</th>
        </tr>
      </thead>
      <tbody>
        {rows.map(([name, a, b]) => (
          <tr key={name}>
            <th scope="row">{name}</th>
            <td>{name === LAST_ANSWER ? <Markdown text={a} inline /> : a}</td>
            <td>{name === LAST_ANSWER ? <Markdown text={b} inline /> : b}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
