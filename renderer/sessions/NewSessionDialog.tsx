import { type ReactNode, useState } from 'react';
import { formatPercent } from '#shared/format';
import { Budget, formatKeep, parseKeep } from '#shared/log/options';
import { Rules } from '#shared/log/rules';
import { chosenModel } from '#shared/models/models';
import { AttachButton, AttachDrop, AttachTray, pasteInto } from '../attach/Attach';
import { useUnsentImages } from '../attach/unsent-images';
import { OptionFields } from '../context/options/OptionFields';
import { draftOf, readDraft } from '../network/draft';
import { NetworkFields } from '../network/NetworkFields';
import { ModelField } from '../settings/ModelField';
import { closeDialog, useApp, useLacksKey } from '../state/app';
import { startSession } from '../state/commands';
import { useUnsent } from '../state/unsent';
import { Dialog, DialogActions } from '../ui/Dialog';
import { Field, Problem, Switch, submitOnEnter, unfold, useSubmit } from '../ui/form';
import { NumberText } from '../ui/NumberField';
import { KEEPS } from '../ui/number-kinds';
import { RuleFields } from './RuleFields';
import { useCopies } from './start/copies';
import { type From, StartFields } from './start/StartFields';

export function NewSessionDialog(): ReactNode {
  const defaults = useApp((app) => app.settings);
  const needsBuild = useApp(({ readiness }) => readiness?.docker.ready && !readiness.docker.imageBuilt);
  const [task, setTask] = useUnsent('task');
  const [hasNoTask, setHasNoTask] = useState(useLacksKey());
  const unsent = useUnsentImages('task');
  const [keep, setKeep] = useState(formatKeep(defaults.keep));
  const [options, setOptions] = useState(() => Budget.parse(defaults));
  const [model, setModel] = useState(defaults.model);
  const [reach, setReach] = useState(() => draftOf({ network: defaults.network }));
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
        <div className="field">
          <Switch label="Just open a desktop" on={hasNoTask} onChange={setHasNoTask} />
          {hasNoTask && (
            <p className="hint">
              Log in or arrange things, and give it a task later. Until then it needs no key. What you type,
              passwords included, is kept on this computer for replays.
            </p>
          )}
        </div>
        <div className="field-pair">
          <Field label="Only send N most recent images" hint="A number, or All. Change it any time.">
            {(control) => <NumberText {...control} required kind={KEEPS} text={keep} onText={setKeep} />}
          </Field>
          <ModelField model={model} onChange={setModel} />
        </div>
        <div className="field">
          <Switch
            label="Recall elided images"
            on={rules.recall}
            onChange={(recall) => changeRules({ recall })}
          />
          <p className="hint">Claude may ask for one again by its number. It counts towards N.</p>
        </div>
        <Switch
          label="Ask before each action"
          on={rules.approve}
          onChange={(approve) => changeRules({ approve })}
        />
        <NetworkFields draft={reach} onChange={setReach} />
        <div className="folds">
          <StartFields
            from={from}
            onChange={changeFrom}
            copies={copies}
            onCopies={setCopies}
            hasTask={!hasNoTask}
          />
          <details className="new-session-options" onInvalid={unfold}>
            <summary>Options</summary>
            <OptionFields
              budget={{ ...options, keep: KEEPS.read(keep) ?? options.keep }}
              onChange={setOptions}
              canClear={!chosenModel({ ...defaults, model }, defaults.models).plainTools}
            />
          </details>
          <details className="new-session-options">
            <summary>System prompt{systemPrompt.trim() && ', with an addition'}</summary>
            <Field
              label="Add to the system prompt"
              hint="For this session. It starts as the one in Settings."
            >
              {(control) => (
                <textarea
                  {...control}
                  value={systemPrompt}
                  onChange={(event) => setSystemPrompt(event.target.value)}
                />
              )}
            </Field>
          </details>
          <RuleFields rules={{ ...rules, judge }} onChange={changeRules} />
        </div>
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
