import { type ReactNode, useEffect, useMemo, useState } from 'react';
import { describeEstimate, type SweepEstimate, type SweepOrder } from '#shared/app/sweep-order';
import { parseKeeps, parseLeasts, parsePinSets } from '#shared/app/sweep-variants';
import { matchUploads } from '#shared/app/task-files';
import { messageOf } from '#shared/errors';
import { formatPercent } from '#shared/format';
import { CopiesField } from '../sessions/start/CopiesField';
import { type Copy, useCopies } from '../sessions/start/copies';
import { ModelField } from '../settings/ModelField';
import { useApp } from '../state/app';
import { service } from '../state/link';
import { useUnsent } from '../state/unsent';
import { Dialog, DialogActions } from '../ui/Dialog';
import { Field, NumberInput, Problem, Switch, useSubmit } from '../ui/form';
import { useAtRest } from '../ui/hooks';
import { PaceFields, type PaceTexts, readPace } from './PaceFields';
import { PASTED, TaskFileField } from './TaskFileField';

interface Form extends Pick<SweepOrder, 'file' | 'source' | 'model' | 'network' | 'repeat'>, PaceTexts {
  keeps: string;
  leasts: string;
  pinSets: string;
  variesRecall: boolean;
}

/** Throws what is wrong with a field. */
function orderOf({ keeps, leasts, pinSets, parallel, cap, ...form }: Form): SweepOrder {
  return {
    ...form,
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
    let isWanted = true;
    const ask = async (): Promise<SweepEstimate> => service.call('estimateSweep', orderOf(rested));
    void ask()
      .then(
        (estimate) => ({ estimate }),
        (error: unknown) => ({ problem: messageOf(error) }),
      )
      .then((found) => isWanted && setAnswer({ form: rested, ...found }));
    return () => {
      isWanted = false;
    };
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
    network,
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
    <Dialog title="New sweep" className="new-sweep" onClose={onClose}>
      <form className="form" onSubmit={submit}>
        <div className="new-sweep-columns">
          <TaskFileField source={source} onSource={setSource} onName={(file) => change({ file })}>
            {(paths?.length || copies.length) > 0 && (
              <CopiesField copies={copies} onChange={setCopies} leavesImages={false} />
            )}
            {unmatched && <p className="note tone-warning">{unmatched}</p>}
          </TaskFileField>
          <div className="form">
            <div className="field-pair">
              {listField('keeps', 'Values of N', 'The most images to send.')}
              {listField('leasts', 'At least M', 'Optional, such as 1, 3.')}
            </div>
            <div className="field-pair">
              {listField('pinSets', 'Sets of pins', 'Optional: none / first / 2,5.')}
              <Field label="Repeats" hint="Runs of each combination.">
                {(control) => (
                  <NumberInput {...control} initial={1} min={1} onChange={(repeat) => change({ repeat })} />
                )}
              </Field>
            </div>
            <PaceFields texts={form} onChange={change} />
            <div className="field-pair">
              <ModelField model={form.model} onChange={(chosen) => change({ model: chosen })} />
              <div className="new-sweep-switches">
                <Switch
                  label="Try recall off and on"
                  on={form.variesRecall}
                  onChange={(variesRecall) => change({ variesRecall })}
                />
                <Switch
                  label="Network, with your LAN"
                  on={form.network}
                  onChange={(on) => change({ network: on })}
                />
              </div>
            </div>
          </div>
        </div>
        <Estimate answer={answer} />
        <Problem text={problem} />
        <DialogActions
          submit={progress === undefined ? 'Start sweep' : `Copying ${formatPercent(progress)}`}
          busy={busy || answer?.form !== form || !answer.estimate || unmatched !== undefined}
        />
      </form>
    </Dialog>
  );
}
