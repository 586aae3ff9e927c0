import { type ReactNode, useState } from 'react';
import { formatCount, plural } from '#shared/format';
import { describeSpent, isResumable, plannedRuns, runsLeft, type SweepListing } from '#shared/sweeps/sweep';
import { showPage } from '../state/app';
import { service } from '../state/link';
import { Dialog, DialogActions } from '../ui/Dialog';
import { Problem, useSubmit } from '../ui/forms/fields';
import { PaceFields, readPace } from './PaceFields';

interface SweepProps {
  sweep: SweepListing;
  onChange(): void;
}

function ResumeDialog({ sweep, onChange }: SweepProps): ReactNode {
  const [texts, setTexts] = useState({ parallel: String(sweep.parallel), cap: String(sweep.cap ?? '') });
  const spent = describeSpent(sweep);
  const { submit, busy, problem } = useSubmit(async () => {
    const { parallel, cap = null } = readPace(texts);
    await service.call('resumeSweep', { sweep: sweep.id, parallel, cap });
    onChange();
  });
  return (
    <Dialog title="Resume sweep" onClose={onChange}>
      <form className="form" onSubmit={submit}>
        <p>
          {plural(runsLeft(sweep), 'run')} to do, on {sweep.model}, with the tasks and settings that the sweep
          began with.
          {spent && ` It has spent ${spent}, which counts towards the cap.`}
        </p>
        <PaceFields texts={texts} onChange={(changes) => setTexts({ ...texts, ...changes })} />
        <Problem text={problem} />
        <DialogActions submit="Resume" busy={busy} />
      </form>
    </Dialog>
  );
}

function StopButton({ sweep }: Pick<SweepProps, 'sweep'>): ReactNode {
  const [isAsked, setAsked] = useState(false);
  const { submit, problem } = useSubmit(async () => {
    await service.call('stopSweep', { sweep: sweep.id });
    setAsked(true);
  });
  return (
    <>
      <button type="button" className="button" disabled={isAsked} onClick={submit}>
        {isAsked ? 'Stopping…' : 'Stop'}
      </button>
      <Problem text={problem} />
    </>
  );
}

/** How far a sweep that has runs left has come, and the way to stop it or go on. */
export function SweepProgress({ sweep, onChange }: SweepProps): ReactNode {
  const [isResuming, setResuming] = useState(false);
  const { running, underWay, halted } = sweep;
  if (!running && !isResumable(sweep)) return null;
  const planned = plannedRuns(sweep);
  const done = planned - runsLeft(sweep);
  const trouble = running ? underWay?.waiting && `Waiting for room. ${underWay.waiting}` : halted;
  function close(): void {
    setResuming(false);
    onChange();
  }
  return (
    <>
      <div className="sweep-progress">
        <progress aria-label="Runs done" max={planned} value={done} />
        <span>
          {formatCount(done)} of {formatCount(planned)} done
        </span>
        {running && underWay && underWay.runs > 0 && (
          <button type="button" className="link" onClick={() => showPage('monitor')}>
            {formatCount(underWay.runs)} running
          </button>
        )}
        {running ? (
          <StopButton sweep={sweep} />
        ) : (
          <button type="button" className="button" onClick={() => setResuming(true)}>
            Resume…
          </button>
        )}
      </div>
      {trouble && <p className="note tone-warning">{trouble}</p>}
      {isResuming && <ResumeDialog sweep={sweep} onChange={close} />}
    </>
  );
}
