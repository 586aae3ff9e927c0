import './sweeps.css';
import { type ReactNode, useCallback, useEffect, useState } from 'react';
import { messageOf } from '#shared/errors';
import type { SweepList } from '#shared/sweeps/sweep';
import { PageHeader } from '../header/PageHeader';
import { missingFrom, showSetup, useApp } from '../state/app';
import { service } from '../state/link';
import { Problem } from '../ui/forms/fields';
import { Loading } from '../ui/PaneState';
import { NewSweepDialog } from './NewSweepDialog';
import { SweepCard } from './SweepCard';
import { EXAMPLE_TASK } from './TaskFileField';

export function SweepsPage(): ReactNode {
  const [list, refresh] = useSweeps();
  const [isStarting, setStarting] = useState(false);
  const isReady = useApp(({ readiness }) => missingFrom(readiness).length === 0);
  function close(): void {
    setStarting(false);
    refresh();
  }
  return (
    <>
      <PageHeader title="Sweeps" hint="The same tasks at several N, to find the smallest that still works.">
        <button
          type="button"
          className="button primary"
          onClick={() => (isReady ? setStarting(true) : showSetup())}
        >
          New sweep…
        </button>
      </PageHeader>
      <div className="page-body">
        {isStarting && <NewSweepDialog onClose={close} />}
        {!list && <Loading>Looking for sweeps…</Loading>}
        {list?.problems.map((problem) => (
          <Problem key={problem} text={problem} />
        ))}
        {list?.sweeps.map((sweep) => (
          <SweepCard key={sweep.id} sweep={sweep} onChange={refresh} />
        ))}
        {list?.sweeps.length === 0 && <NoSweeps />}
      </div>
    </>
  );
}

function NoSweeps(): ReactNode {
  return (
    <section className="sweep no-sweeps">
      <h2>No sweeps yet</h2>
      <ol>
        <li>
          Describe a task, and how to tell that it is done, in <code>task.yaml</code>.
          <pre>{EXAMPLE_TASK}</pre>
        </li>
        <li>
          Run it at each N, with <strong>New sweep…</strong> or from a terminal. Every run gets a fresh
          desktop.
          <pre>afterimage run --tasks task.yaml --keep 1,3,all --repeat 3</pre>
        </li>
        <li>Success and cost for each N appear here as the runs end.</li>
      </ol>
    </section>
  );
}

/** A sweep may run in another process, which does not tell us of a result. */
const POLL_MS = 1000;

/** A sweep that reads as before stays the same object, so that its card is not drawn again. */
function updated(last: SweepList | undefined, { sweeps, problems }: SweepList): SweepList {
  const known = new Map(last?.sweeps.map((sweep) => [JSON.stringify(sweep), sweep]));
  return { sweeps: sweeps.map((sweep) => known.get(JSON.stringify(sweep)) ?? sweep), problems };
}

/** The list is undefined until the first answer. */
function useSweeps(): [list: SweepList | undefined, refresh: () => void] {
  const [list, setList] = useState<SweepList>();
  const refresh = useCallback((): void => {
    service.call('listSweeps', {}).then(
      (found) => setList((last) => updated(last, found)),
      (error: unknown) => setList((last) => last ?? { sweeps: [], problems: [messageOf(error)] }),
    );
  }, []);
  useEffect(() => {
    refresh();
    const timer = setInterval(refresh, POLL_MS);
    return () => clearInterval(timer);
  }, [refresh]);
  return [list, refresh];
}
