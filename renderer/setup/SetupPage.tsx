import { STORY } from '#shared/log/samples';
import './setup.css';
import { type ReactNode, useState } from 'react';
import type { Readiness } from '#shared/app/contract';
import { ENGINE_NAMES, type EngineKind } from '#shared/app/settings';
import { PROVIDERS } from '#shared/models/providers';
import { OtherAgentButtons } from '../other-agents/OtherAgentButtons';
import { KeyForm } from '../settings/KeyForm';
import { missingFrom, showDialog, showNewSession, useApp } from '../state/app';
import { checkReadiness, openSession } from '../state/link';
import { Problem, useSubmit } from '../ui/forms/fields';
import { Loading } from '../ui/PaneState';

export function SetupPage(): ReactNode {
  const readiness = useApp((app) => app.readiness);
  const hasSample = useApp((app) => app.sessions.some(({ id }) => id === STORY.forgets));
  const engine = useApp((app) => app.settings.engine);
  const check = useSubmit(checkReadiness);
  if (!readiness) return <Loading>Looking for {ENGINE_NAMES[engine]}…</Loading>;

  const ready = missingFrom(readiness).length === 0;
  return (
    <div className="setup">
      <h1>{ready ? 'Afterimage is ready' : 'Set up Afterimage'}</h1>
      <p>
        Claude works on a desktop in a container, and you see which screenshots each turn sends. That takes
        two things.
      </p>
      <Requirement name={ENGINE_NAMES[engine]} met={readiness.docker.ready}>
        <EngineAdvice engine={engine} docker={readiness.docker} />
      </Requirement>
      <Credentials status={readiness.key} />
      <Problem text={check.problem} />
      <div className="control-row">
        {ready ? (
          <button type="button" className="button primary" onClick={showNewSession}>
            Start a session
          </button>
        ) : (
          <button type="button" className="button primary" disabled={check.busy} onClick={check.submit}>
            Check again
          </button>
        )}
        {hasSample && (
          <button type="button" className="button" onClick={() => openSession(STORY.forgets)}>
            Open the sample, which needs neither
          </button>
        )}
      </div>
      {!ready && readiness.docker.ready && (
        <section className="setup-aside" aria-label="No key">
          <p>
            <strong>No key yet?</strong> Call a desktop’s tools by hand, and see what Claude would get.
          </p>
          <button type="button" className="button" onClick={() => showDialog('new-session')}>
            Open a desktop
          </button>
        </section>
      )}
      <section className="setup-aside" aria-label="Another agent">
        <p>
          <strong>Debugging another agent?</strong> That needs neither. Drop or paste its log, or record its
          traffic.
        </p>
        <OtherAgentButtons />
      </section>
    </div>
  );
}

function Credentials({ status }: { status: Readiness['key'] }): ReactNode {
  const provider = useApp((app) => app.settings.provider);
  const [typedKey, setTypedKey] = useState('');
  if (status.source === 'provider') {
    return (
      <Requirement name={`${PROVIDERS[provider].name} credentials`} met>
        <p>The provider is chosen in Settings. Its credentials are first tried when a session starts.</p>
      </Requirement>
    );
  }
  return (
    <Requirement name="Anthropic API key" met={status.source !== null}>
      {!status.source && (
        <p>
          Create a key in the Claude Console, under API keys, and paste it here. Or choose Amazon Bedrock or
          Vertex AI in Settings.
        </p>
      )}
      <KeyForm status={status} typed={typedKey} onType={setTypedKey} />
    </Requirement>
  );
}

interface RequirementProps {
  name: string;
  met: boolean;
  children: ReactNode;
}

function Requirement({ name, met, children }: RequirementProps): ReactNode {
  return (
    <section className="requirement" aria-label={name}>
      <header>
        <h2>{name}</h2>
        <span className={`badge tone-${met ? 'good' : 'warning'}`}>{met ? 'Ready' : 'Missing'}</span>
      </header>
      {children}
    </section>
  );
}

function EngineAdvice({ engine, docker }: Pick<Readiness, 'docker'> & { engine: EngineKind }): ReactNode {
  if (docker.ready) {
    return (
      <dl className="engine">
        <dt>Engine</dt>
        <dd>
          {docker.product} {docker.version}
        </dd>
        <dt>Address</dt>
        <dd>
          <code>{docker.address}</code>
        </dd>
        <dt>Chosen from</dt>
        <dd>{docker.source}</dd>
      </dl>
    );
  }
  return (
    <>
      {engine === 'kubernetes' ? (
        <p>
          Desktops run as pods in your kubeconfig’s current context. Choose the namespace and image in
          Settings, or go back to Docker there.
        </p>
      ) : (
        <p>
          Install Docker Desktop or Docker Engine and start it. For an engine elsewhere, give its address in
          Settings, or set <code>DOCKER_HOST</code> before you start Afterimage.
        </p>
      )}
      <p className="note tone-neutral">{docker.problem}</p>
    </>
  );
}
