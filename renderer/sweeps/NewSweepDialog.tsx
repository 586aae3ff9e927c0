import { type ReactNode, useEffect, useMemo, useState } from 'react';
import { messageOf } from '#shared/errors';
import { formatDollars, formatPercent, plural } from '#shared/format';
import { describeEstimate, type SweepEstimate, type SweepOrder } from '#shared/sweeps/order';
import { matchUploads } from '#shared/sweeps/task-files';
import { parseKeeps, parseLeasts, parsePinSets } from '#shared/sweeps/variants';
import { type Copy, useCopies } from '../files/copies';
import { type NetworkDraft, networkDraftOf, readDraft } from '../network/draft';
import { NetworkFields } from '../network/NetworkFields';
import { CopiesField } from '../sessions/start/CopiesField';
import { ModelField } from '../settings/ModelField';
import { useApp } from '../state/app';
import { service } from '../state/link';
import { useUnsent } from '../state/unsent';
import { Dialog, DialogActions } from '../ui/Dialog';
import { Fold } from '../ui/forms/Fold';
import { Field, NumberInput, Problem, Switch, useSubmit } from '../ui/forms/fields';
import { takeAnswer, useAtRest } from '../ui/hooks';
import { PaceFields, type PaceTexts, readPace } from './PaceFields';
import { PASTED, TaskFileField } from './TaskFileField';

interface Form extends Pick<SweepOrder, 'file' | 'source' | 'model' | 'repeat'>, PaceTexts {
  reach: NetworkDraft;
  keeps: string;
  leasts: string;
  pinSets: string;
  variesRecall: boolean;
}

/** Throws what is wrong with a field. */
function orderOf({ keeps, leasts, pinSets, parallel, cap, reach, ...form }: Form): SweepOrder {
  return {
    ...form,
    ...readDraft(reach),
    ...readPace({ parallel, cap }),
    keeps: parseKeeps(keeps, 'N'),
    leasts: leasts.trim() ? parseLeasts(leasts, 'M') : undefined,
    pinSets: pinSets.trim() ? parsePinSets(pinSets, 'A set of pins') : undefined,
  };
}

interface Answer {
  form: Form;
  estimate?: SweepEstimate;
  problem?: string;
}

/** The latest, which may be about an earlier state of the form. */
function useEstimate(form: Form): Answer | undefined {
  const rested = useAtRest(form);
  const [answer, setAnswer] = useState<Answer>();
  useEffect(() => {
    if (!rested.source.trim()) return setAnswer(undefined);
    const ask = async (): Promise<SweepEstimate> => service.call('estimateSweep', orderOf(rested));
    const asked = ask().then(
      (estimate) => ({ estimate }),
      (error: unknown) => ({ problem: messageOf(error) }),
    );
    return takeAnswer(asked, (found) => setAnswer({ form: rested, ...found }));
  }, [rested]);
  return answer;
}

function Estimate({ answer }: { answer: Answer | undefined }): ReactNode {
  const { estimate, problem } = answer ?? {};
  const details = estimate && [...estimate.assumptions, ...estimate.leftOut];
  return (
    <div className={`note sweep-estimate tone-${problem ? 'error' : 'neutral'}`} role="status">
      {estimate ? (
        <strong>{describeEstimate(estimate)}</strong>
      ) : (
        (problem ?? 'Add tasks to see the likely cost.')
      )}
      {details && (
        <ul className="hint">
          {details.map((line) => (
            <li key={line}>{line}</li>
          ))}
        </ul>
      )}
    </div>
  );
}

function gistOf({ estimate, problem }: Answer): string | undefined {
  if (!estimate) return problem;
  const { runs, cost } = estimate;
  return `${plural(runs, 'run')}, ${cost === null ? 'at an unknown cost' : `about ${formatDollars(cost)}`}`;
}

function whyUnmatched(paths: string[], copies: Copy[]): string | undefined {
  const added = copies.flatMap(({ entries }) => entries.map(({ path }) => path));
  try {
    matchUploads(paths, added);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

export function NewSweepDialog({ onClose }: { onClose(): void }): ReactNode {
  const { model, network } = useApp((app) => app.settings);
  const [source, setSource] = useUnsent('tasks');
  const [choices, setChoices] = useState<Omit<Form, 'source'>>({
    file: PASTED,
    keeps: '1, 3, all',
    leasts: '',
    pinSets: '',
    variesRecall: false,
    repeat: 1,
    parallel: '1',
    cap: '',
    model,
    reach: networkDraftOf({ network }),
  });
  const form = useMemo(() => ({ ...choices, source }), [choices, source]);
  const change = (changes: Partial<Form>): void => setChoices((last) => ({ ...last, ...changes }));
  const answer = useEstimate(form);
  const { copies, setCopies, progress, upload } = useCopies();
  const paths = answer?.estimate?.paths;
  const unmatched = useMemo(() => paths && whyUnmatched(paths, copies), [paths, copies]);
  const { submit, busy, problem } = useSubmit(async () => {
    if (paths?.length) await upload();
    await service.call('startSweep', orderOf(form));
    setSource(undefined);
    onClose();
  });
  const listField = (name: 'keeps' | 'leasts' | 'pinSets', label: string, hint: string): ReactNode => (
    <Field label={label} hint={hint}>
      {(control) => (
        <input
          {...control}
          autoComplete="off"
          value={form[name]}
          onChange={({ target }) => change({ [name]: target.value })}
        />
      )}
    </Field>
  );

  return (
    <Dialog title="New sweep" onClose={onClose}>
      <form className="form" onSubmit={submit}>
        <TaskFileField source={source} onSource={setSource} onName={(file) => change({ file })}>
          {(paths?.length || copies.length) > 0 && (
            <CopiesField copies={copies} onChange={setCopies} leavesImages={false} />
          )}
          {unmatched && <p className="note tone-warning">{unmatched}</p>}
        </TaskFileField>
        <div className="field-pair">
          {listField('keeps', 'Values of N', 'The most images to send.')}
          <ModelField model={form.model} onChange={(chosen) => change({ model: chosen })} />
        </div>
        <NetworkFields draft={form.reach} onChange={(reach) => change({ reach })} />
        <Fold title="Vary more than N">
          <div className="field-pair">
            {listField('leasts', 'At least M', 'The fewest to send, such as 1, 3.')}
            {listField('pinSets', 'Sets of pins', 'Such as none / first / 2,5.')}
          </div>
          <Switch
            label="Try recall off and on"
            on={form.variesRecall}
            onChange={(variesRecall) => change({ variesRecall })}
          />
        </Fold>
        <Fold title="Repeats, pace and spend cap" chosen={[form.cap ? `$${form.cap}` : 'no cap']}>
          <Field label="Repeats" hint="Runs of each combination.">
            {(control) => (
              <NumberInput {...control} initial={1} min={1} onChange={(repeat) => change({ repeat })} />
            )}
          </Field>
          <PaceFields texts={form} onChange={change} />
        </Fold>
        <Estimate answer={answer} />
        <Problem text={problem} />
        <DialogActions
          note={answer && gistOf(answer)}
          submit={progress === undefined ? 'Start sweep' : `Copying ${formatPercent(progress)}`}
          busy={busy || answer?.form !== form || !answer.estimate || unmatched !== undefined}
        />
      </form>
    </Dialog>
  );
}
