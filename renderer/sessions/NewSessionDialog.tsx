import { type ReactNode, useState } from 'react';
import { formatPercent } from '#shared/format';
import { Budget, formatKeep, parseKeep } from '#shared/log/options';
import { Rules } from '#shared/log/rules';
import { chosenModel } from '#shared/models/models';
import { AttachButton, AttachDrop, AttachTray, pasteInto } from '../attach/Attach';
import { useUnsentImages } from '../attach/unsent-images';
import { useCopies } from '../files/copies';
import { networkDraftOf, readDraft } from '../network/draft';
import { NetworkFields } from '../network/NetworkFields';
import { ModelField } from '../settings/ModelField';
import { closeDialog, useApp, useLacksKey } from '../state/app';
import { startSession } from '../state/commands';
import { useUnsent } from '../state/unsent';
import { Dialog, DialogActions } from '../ui/Dialog';
import { Field, Problem, Switch, submitOnEnter, useSubmit } from '../ui/forms/fields';
import { KEEPS } from '../ui/forms/number-kinds';
import { KeepField, OptionsFold } from './fields';
import { RuleFields } from './RuleFields';
import { type From, StartFields } from './start/StartFields';

const NO_TASK =
  'Log in or arrange things, and give it a task later. Until then it needs no key. What you type, passwords included, is kept on this computer for replays.';

export function NewSessionDialog(): ReactNode {
  const defaults = useApp((app) => app.settings);
  const needsBuild = useApp(({ readiness }) => readiness?.docker.ready && !readiness.docker.imageBuilt);
  const [task, setTask] = useUnsent('task');
  const [hasNoTask, setHasNoTask] = useState(useLacksKey());
  const unsent = useUnsentImages('task');
  const [keep, setKeep] = useState(formatKeep(defaults.keep));
  const [options, setOptions] = useState(() => Budget.parse(defaults));
  const [model, setModel] = useState(defaults.model);
  const [reach, setReach] = useState(() => networkDraftOf({ network: defaults.network }));
  const [rules, setRules] = useState(() => Rules.parse(defaults));
  const [judge, setJudge] = useUnsent('judge', rules.judge);
  const [systemPrompt, setSystemPrompt] = useUnsent('session-prompt', defaults.systemPrompt);
  const [from, setFrom] = useState<From>({});
  const changeFrom = (changes: From): void => setFrom((before) => ({ ...before, ...changes }));
  const { copies, setCopies, progress, upload } = useCopies();
  const action = hasNoTask ? 'Open desktop' : 'Start';
  const changeRules = (changes: Partial<Rules>): void => {
    if (changes.judge === undefined) setRules({ ...rules, ...changes });
    else setJudge(changes.judge);
  };
  const { submit, busy, problem } = useSubmit(async () => {
    const { network, forward, allow } = readDraft(reach);
    const desktop = {
      from: { ...from, forward, allow },
      settings: { ...options, ...rules, judge, keep: parseKeep(keep, 'N'), model, network, systemPrompt },
      withCopies: await upload(),
    };
    if (hasNoTask) await startSession({ ...desktop, task: null });
    else {
      await unsent.sendWith((attach) => startSession({ ...desktop, task, attach }));
      setTask(undefined);
    }
    setJudge(undefined);
    setSystemPrompt(undefined);
  });

  return (
    <Dialog title="New session" onClose={closeDialog}>
      <form className="form" onSubmit={submit}>
        {!hasNoTask && (
          <div className="with-attachments">
            <Field label="Task">
              {(control) => (
                <textarea
                  {...control}
                  required
                  placeholder="What should Claude do on the desktop?"
                  value={task}
                  onChange={(event) => setTask(event.target.value)}
                  onKeyDown={submitOnEnter}
                  onPaste={pasteInto(unsent)}
                />
              )}
            </Field>
            <AttachButton unsent={unsent}>Attach images</AttachButton>
            <AttachTray unsent={unsent} keep={KEEPS.read(keep) ?? options.keep} pins={0} />
            <AttachDrop unsent={unsent} takesStrays />
          </div>
        )}
        <Switch
          label="Just open a desktop"
          hint={hasNoTask ? NO_TASK : ''}
          on={hasNoTask}
          onChange={setHasNoTask}
        />
        <div className="field-pair">
          <KeepField text={keep} onText={setKeep} />
          <ModelField model={model} onChange={setModel} />
        </div>
        <NetworkFields draft={reach} onChange={setReach} />
        <Switch
          label="Ask before each action"
          on={rules.approve}
          onChange={(approve) => changeRules({ approve })}
        />
        <StartFields
          from={from}
          onChange={changeFrom}
          copies={copies}
          onCopies={setCopies}
          hasTask={!hasNoTask}
        />
        <OptionsFold
          budget={{ ...options, keep: KEEPS.read(keep) ?? options.keep }}
          onBudget={setOptions}
          canClear={!chosenModel({ ...defaults, model }, defaults.models).plainTools}
          recall={rules.recall}
          onRecall={(recall) => changeRules({ recall })}
        />
        <RuleFields
          rules={{ ...rules, judge }}
          onChange={changeRules}
          systemPrompt={systemPrompt}
          onSystemPrompt={setSystemPrompt}
        />
        {needsBuild && (
          <p className="note tone-neutral">
            The first session builds the desktop’s image, which takes a few minutes.
          </p>
        )}
        <Problem text={problem} />
        <DialogActions
          submit={progress === undefined ? action : `Copying ${formatPercent(progress)}`}
          busy={busy}
        />
      </form>
    </Dialog>
  );
}
