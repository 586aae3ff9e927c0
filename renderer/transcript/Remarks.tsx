import type { ReactNode } from 'react';
import type { EventOf } from '#shared/log/events';
import { checkAfter, type Remark } from '#shared/log/transcript';
import { BlockedHost } from '../network/BlockedHost';
import { endingOf, VERDICTS } from '../sessions/status';
import { useApp } from '../state/app';
import { openSession } from '../state/link';
import { Checklist } from '../ui/Checklist';
import { Markdown } from '../ui/Markdown';
import { Folded } from './long-text';

interface RemarksProps {
  remarks: Remark[];
  /** A failure that is already shown above, and so is not repeated. */
  told?: string;
}

export function Remarks({ remarks, told }: RemarksProps): ReactNode {
  return remarks.map((remark, index) => (
    <RemarkLine key={index} remark={remark} remarks={remarks} told={told} />
  ));
}

function RemarkLine({ remark, remarks, told }: RemarksProps & { remark: Remark }): ReactNode {
  switch (remark.type) {
    case 'notice':
      return (
        <p className={`note tone-${remark.level === 'info' ? 'neutral' : remark.level}`}>{remark.text}</p>
      );
    case 'image_checked':
      return <Checklist report={remark.report} />;
    case 'image_lost':
      return (
        <p className="note tone-warning">
          An image is lost ({remark.reason}). A short note is sent in its place.
        </p>
      );
    case 'host_blocked':
      return <BlockedHost block={remark} />;
    case 'budget':
      return <p className="note tone-warning">{remark.reason}</p>;
    case 'summarised':
      return (
        <div className="message from-app">
          <span className="speaker">Later requests start from this summary</span>
          <Folded text={remark.text} isMarkdown />
        </div>
      );
    case 'agent_spawned':
      return <Spawned agent={remark.agent} />;
    case 'verdict': {
      const { label, tone } = VERDICTS[remark.verdict.result];
      return (
        <p className={`note tone-${tone}`}>
          <strong>Judge: {label}.</strong> <Markdown text={remark.verdict.reason} inline />
        </p>
      );
    }
    case 'forked':
      return <p className="run-end tone-accent">Forked here</p>;
    case 'check_started':
      return null;
    case 'checked':
      return <Checked check={remark} />;
    case 'run_ended': {
      const { label, tone } = endingOf(remark.outcome, checkAfter(remark, remarks));
      return (
        <>
          <p className={`run-end tone-${tone}`}>{label}</p>
          {remark.reason && remark.reason !== told && <p className={`note tone-${tone}`}>{remark.reason}</p>}
        </>
      );
    }
  }
}

function Checked({ check: { command, verdict, output } }: { check: EventOf<'checked'> }): ReactNode {
  const { label, tone } = VERDICTS[verdict.result];
  return (
    <div className={`note tone-${tone} task-check`}>
      <p>
        <strong>Check: {label}.</strong> {verdict.reason}
      </p>
      <Folded text={`$ ${command}\n${output}`.trimEnd()} />
    </div>
  );
}

function Spawned({ agent }: { agent: string }): ReactNode {
  const title = useApp((app) => app.sessions.find(({ id }) => id === agent)?.title);
  if (title === undefined)
    return <p className="note tone-neutral">Started a child agent that is not on disk.</p>;
  return (
    <p className="note tone-neutral spawned">
      Started a child agent:
      <button type="button" className="link truncated" onClick={() => openSession(agent)}>
        {title}
      </button>
    </p>
  );
}
