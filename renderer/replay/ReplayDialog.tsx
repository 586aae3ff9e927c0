import './replay.css';
import { type ReactNode, useState } from 'react';
import type { SessionListing } from '#shared/app/contract';
import { ENGINE_NAMES } from '#shared/app/settings';
import { plural } from '#shared/format';
import { formatSize } from '#shared/geometry';
import type { Conversation } from '#shared/log/conversation';
import { describeGap, type Gap, gapsIn } from '#shared/replay/gaps';
import { type ActionKind, kindOf, planReplay, type ReplayPlan, shellCommand } from '#shared/replay/steps';
import { changesIn, draftAfter, draftReachesOut } from '../network/draft';
import { NetworkFields } from '../network/NetworkFields';
import { NeedsSetup } from '../setup/NeedsSetup';
import { useApp } from '../state/app';
import { openSession, service } from '../state/link';
import { useConversation } from '../state/log';
import { clipped } from '../ui/clipped';
import { Dialog, DialogActions, RefusalDialog } from '../ui/Dialog';
import { Problem, useSubmit } from '../ui/forms/fields';

const NOUNS: [ActionKind, string][] = [
  ['computer', 'desktop action'],
  ['bash', 'shell command'],
  ['editor', 'editor call'],
];

interface ReplayDialogProps {
  session: SessionListing;
  onClose(): void;
}

export function ReplayDialog({ session, onClose }: ReplayDialogProps): ReactNode {
  const conversation = useConversation();
  const docker = useApp((app) => app.readiness?.docker);
  const engine = useApp((app) => ENGINE_NAMES[app.settings.engine]);
  const plan = planReplay(conversation);
  const [reach, setReach] = useState(() => draftAfter(session.sandbox));
  const { submit, busy, problem } = useSubmit(async () => {
    const started = await service.call('replay', {
      session: session.id,
      ...changesIn(reach, session.sandbox),
    });
    onClose();
    openSession(started.session);
  });

  if (plan.refusal) {
    return (
      <RefusalDialog title="This session cannot be replayed" onClose={onClose}>
        {plan.refusal}
      </RefusalDialog>
    );
  }

  const { image, size } = session.sandbox;
  const mustBuild = !image && docker?.ready && !docker.imageBuilt;
  return (
    <Dialog title="Replay this session" onClose={onClose}>
      <form className="form" onSubmit={submit}>
        <p>
          Its actions run again in a new desktop, and each screenshot is compared with the recorded one. No
          model is asked, so it needs no key and costs nothing.
        </p>
        <dl className="replay-facts">
          <dt>Runs</dt>
          <dd>
            {describeSteps(plan)}
            <Commands commands={commandsIn(conversation, plan)} />
          </dd>
          <dt>Compares</dt>
          <dd>{plural(plan.screenshots, 'screenshot')}</dd>
          <dt>Desktop</dt>
          <dd>
            {image ? <code>{image}</code> : 'The default image'}, {formatSize(size)}
            {mustBuild && <p className="hint">It is built first, which takes a few minutes.</p>}
          </dd>
        </dl>
        <NetworkFields draft={reach} onChange={setReach} />
        {draftReachesOut(reach) && (
          <p className="note tone-warning">Whatever the actions did outside the desktop, they do again.</p>
        )}
        <Gaps title="Where the replay cannot be faithful" gaps={gapsIn(conversation)} />
        <Problem text={problem} />
        {docker?.ready === false ? (
          <NeedsSetup onClose={onClose}>
            <strong>A replay needs {engine}.</strong> {docker.problem}
          </NeedsSetup>
        ) : (
          <DialogActions submit="Replay" busy={busy} />
        )}
      </form>
    </Dialog>
  );
}

function describeSteps({ steps }: ReplayPlan): string {
  const counts = NOUNS.flatMap(([kind, noun]) => {
    const { length } = steps.filter(({ call }) => kindOf(call) === kind);
    return length > 0 ? plural(length, noun) : [];
  });
  return new Intl.ListFormat('en-GB').format(counts);
}

function commandsIn({ events }: Conversation, { steps }: ReplayPlan): string[] {
  return [
    ...events.flatMap((event) => (event.type === 'set_up' ? event.command : [])),
    ...steps.flatMap(({ call }) => shellCommand(call) ?? []),
  ];
}

export function Commands({ commands }: { commands: string[] }): ReactNode {
  if (commands.length === 0) return null;
  return (
    <details>
      <summary className="hint">Show the shell commands</summary>
      <pre className="replay-commands">{clipped(commands.map((command) => `$ ${command}`).join('\n'))}</pre>
    </details>
  );
}

export function Gaps({ title, gaps }: { title: string; gaps: Gap[] }): ReactNode {
  if (gaps.length === 0) return null;
  return (
    <div className="note tone-warning replay-gaps">
      <strong>{title}</strong>
      <ul>
        {gaps.map((gap) => (
          <li key={gap.text}>{describeGap(gap)}</li>
        ))}
      </ul>
    </div>
  );
}
