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
import { PinsField } from '../context/options/PinsField';
import { changesIn, draftAfter, draftReachesOut } from '../network/draft';
import { NetworkFields } from '../network/NetworkFields';
import { askToNotify } from '../notices/permission';
import { Commands, Gaps } from '../replay/ReplayDialog';
import { KeepField, OptionsFold, SystemPromptField } from '../sessions/fields';
import { ModelField } from '../settings/ModelField';
import { NeedsSetup } from '../setup/NeedsSetup';
import { missingFrom, useApp } from '../state/app';
import { openSession, service } from '../state/link';
import { useConversation } from '../state/log';
import { Dialog, DialogActions, RefusalDialog } from '../ui/Dialog';
import { Fold } from '../ui/forms/Fold';
import { Field, Problem, useSubmit } from '../ui/forms/fields';
import { KEEPS } from '../ui/forms/number-kinds';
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
    <RefusalDialog title="This session cannot be forked" onClose={closeFork}>
      {refusal}
    </RefusalDialog>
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
  const missing = useApp((app) => missingFrom(app.readiness).join(' and '));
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
            <KeepField text={keep} onText={setKeep} />
            <PinsField images={past.history.images.length} text={pins} onText={setPins} />
          </div>
          <Field label={`Message to send with turn ${turn}`}>
            {(control) => (
              <textarea
                {...control}
                className="fork-words"
                placeholder="Optional"
                value={message}
                onChange={(event) => setMessage(event.target.value)}
              />
            )}
          </Field>
        </>
      )}
      <NetworkFields draft={reach} onChange={setReach} />
      <OptionsFold
        budget={answer ? undefined : { ...budget, keep: KEEPS.read(keep) ?? budget.keep }}
        onBudget={setBudget}
        canClear={!plainTools}
        recall={recall}
        onRecall={setRecall}
      />
      {!answer && (
        <Fold title="Model and prompt" chosen={[model, ...(system.trim() ? ['an added prompt'] : [])]}>
          <ModelField model={model} onChange={setModel} />
          <SystemPromptField text={system} onText={setSystem} />
        </Fold>
      )}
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
      {missing ? (
        <NeedsSetup onClose={closeFork}>A fork needs {missing}.</NeedsSetup>
      ) : (
        <DialogActions submit={repeatsOutThere ? 'Repeat them and fork' : 'Fork'} busy={busy} />
      )}
    </form>
  );
}
