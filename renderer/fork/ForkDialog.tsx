import './fork.css';
import '../replay/replay.css';
import { type ReactNode, useMemo, useState } from 'react';
import type { SessionListing } from '#shared/app/contract';
import { plural } from '#shared/format';
import type { Conversation } from '#shared/log/conversation';
import { formatKeep, parseKeep, parsePins } from '#shared/log/options';
import { conversationBefore, SCRIPTED_THINKING, whyNoFork } from '#shared/replay/fork';
import { gapsInRebuild } from '#shared/replay/gaps';
import { commandOf, isDeed, planRebuild } from '#shared/replay/rebuild';
import { otherModel } from '#shared/variant/edits';
import { OptionFields } from '../context/options/OptionFields';
import { PinsField } from '../context/options/PinsField';
import { changesIn, draftAfter, draftReachesOut } from '../network/draft';
import { NetworkFields } from '../network/NetworkFields';
import { askToNotify } from '../notices/permission';
import { Commands, Gaps } from '../replay/ReplayDialog';
import { ModelField } from '../settings/ModelField';
import { missingFrom, showSetup, useApp } from '../state/app';
import { openSession, service } from '../state/link';
import { useConversation } from '../state/log';
import { CloseButton, Dialog, DialogActions } from '../ui/Dialog';
import { Field, Problem, Switch, unfold, useSubmit } from '../ui/form';
import { NumberText } from '../ui/NumberField';
import { KEEPS } from '../ui/number-kinds';
import { closeFork, type ForkStart, useForking } from './open';

export function ForkDialog({ session }: { session: SessionListing }): ReactNode {
  const start = useForking((forking) => forking.start);
  return start?.session === session.id && <Checked session={session} start={start} />;
}

interface ForkProps {
  session: SessionListing;
  start: ForkStart;
}

function Checked({ session, start }: ForkProps): ReactNode {
  const conversation = useConversation();
  const refusal = whyNoFork(conversation, start.turn);
  return refusal ? (
    <Dialog title="This session cannot be forked" onClose={closeFork}>
      <p>{refusal}</p>
      <div className="dialog-actions">
        <CloseButton primary>Close</CloseButton>
      </div>
    </Dialog>
  ) : (
    <Dialog title={`Fork from turn ${start.turn}`} onClose={closeFork}>
      <Form session={session} start={start} conversation={conversation} />
    </Dialog>
  );
}

function Form({ session, start, conversation }: ForkProps & { conversation: Conversation }): ReactNode {
  const { session: id, turn, budget: tried, answer, ...edits } = start;
  const past = useMemo(() => conversationBefore(conversation, turn), [conversation, turn]);
  const deeds = useMemo(() => planRebuild(past).filter(isDeed), [past]);
  const recordedModel = past.next.envelope.setup.model;
  const [budget, setBudget] = useState(tried ?? conversation.turns[turn - 1]?.request?.budget ?? past.budget);
  const [keep, setKeep] = useState(formatKeep(budget.keep));
  const [pins, setPins] = useState(budget.pins?.join(', ') ?? '');
  const [model, setModel] = useState(edits.model ?? recordedModel);
  const [system, setSystem] = useState(edits.system ?? '');
  const [message, setMessage] = useState(edits.message ?? '');
  const [reach, setReach] = useState(() => draftAfter(session.sandbox));
  const [recall, setRecall] = useState(past.next.envelope.setup.numberAt !== undefined);
  const models = useApp((app) => app.settings.models);
  const { setup } = past.next.envelope;
  const { plainTools } = otherModel(setup, { model }, models) ?? setup;
  const repeatsOutThere = draftReachesOut(reach) && deeds.length > 0;

  const { submit, busy, problem } = useSubmit(async () => {
    void askToNotify();
    const variant = answer
      ? { budget: tried, edits, answer }
      : {
          budget: {
            ...budget,
            keep: parseKeep(keep, 'N'),
            pins: pins.trim() ? parsePins(pins, 'Pinned images') : undefined,
          },
          edits: {
            ...edits,
            model,
            system: system.trim() || undefined,
            message: message.trim() || undefined,
          },
        };
    const forked = await service.call('fork', {
      ...variant,
      session: id,
      turn,
      ...changesIn(reach, session.sandbox),
      rules: { recall },
    });
    closeFork();
    openSession(forked.session);
  });

  return (
    <form className="form" onSubmit={submit}>
      <div>
        <p>
          {deeds.length > 0
            ? `A new desktop is rebuilt by repeating ${plural(deeds.length, 'action')}, with no model and at no cost. `
            : 'It starts on a new desktop, with no action to repeat. '}
          {answer
            ? `The answer then stands as turn ${turn}’s reply, and is not paid for again.`
            : 'The model then goes on as a new session, and this one stays as it is.'}
        </p>
        <Commands commands={deeds.flatMap((deed) => commandOf(deed) ?? [])} />
      </div>
      {!answer && (
        <>
          <div className="field-pair">
            <Field label="Only send N most recent images" hint="A number, or All.">
              {(control) => <NumberText {...control} required kind={KEEPS} text={keep} onText={setKeep} />}
            </Field>
            <PinsField images={past.history.images.length} text={pins} onText={setPins} />
          </div>
          <ModelField model={model} onChange={setModel} />
          <Words label="Add to the system prompt" words={system} onChange={setSystem} />
          <Words label={`Message to send with turn ${turn}`} words={message} onChange={setMessage} />
          <details className="new-session-options" onInvalid={unfold}>
            <summary>Options</summary>
            <OptionFields
              budget={{ ...budget, keep: KEEPS.read(keep) ?? budget.keep }}
              onChange={setBudget}
              canClear={!plainTools}
            />
          </details>
        </>
      )}
      <Switch label="Recall elided images" on={recall} onChange={setRecall} />
      <NetworkFields draft={reach} onChange={setReach} />
      {repeatsOutThere && (
        <p className="note tone-warning">
          <strong>The actions will be done again out there.</strong> A form may be sent twice, or an order
          placed twice.
        </p>
      )}
      {session.scripted && model === recordedModel && (
        <p className="note tone-neutral">{SCRIPTED_THINKING}</p>
      )}
      <Gaps title="What cannot be repeated" gaps={gapsInRebuild(past)} />
      <Problem text={problem} />
      <Actions submit={repeatsOutThere ? 'Repeat them and fork' : 'Fork'} busy={busy} />
    </form>
  );
}

function Words({
  label,
  words,
  onChange,
}: {
  label: string;
  words: string;
  onChange(words: string): void;
}): ReactNode {
  return (
    <Field label={label}>
      {(control) => (
        <textarea
          {...control}
          className="fork-words"
          placeholder="Optional"
          value={words}
          onChange={(event) => onChange(event.target.value)}
        />
      )}
    </Field>
  );
}

function Actions({ submit, busy }: { submit: string; busy: boolean }): ReactNode {
  const missing = useApp((app) => missingFrom(app.readiness).join(' and '));
  if (!missing) return <DialogActions submit={submit} busy={busy} />;
  const setUp = (): void => {
    closeFork();
    showSetup();
  };
  return (
    <>
      <p className="note tone-warning">A fork needs {missing}.</p>
      <div className="dialog-actions">
        <CloseButton>Cancel</CloseButton>
        <button type="button" className="button primary" onClick={setUp}>
          Set up
        </button>
      </div>
    </>
  );
}
