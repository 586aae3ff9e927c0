import './other-agents.css';
import { type ReactNode, useState } from 'react';
import type { ProxyStatus } from '#shared/app/contract';
import { proxyVariables } from '#shared/app/snippet';
import { plural } from '#shared/format';
import { KeepField } from '../sessions/fields';
import { closeDialog, useApp } from '../state/app';
import { service } from '../state/link';
import { CloseButton, Dialog, DialogActions } from '../ui/Dialog';
import { Fold } from '../ui/forms/Fold';
import { Field, Problem, ProblemList, useSubmit } from '../ui/forms/fields';
import { NumberText } from '../ui/forms/NumberField';
import { KEEPS, wholeNumbers } from '../ui/forms/number-kinds';
import { CopyLines } from './CopyLines';
import { OneSessionChoice } from './OneSessionChoice';
import { stopRecording } from './recording';

const PORTS = wholeNumbers(1, 65_535);

export function RecordDialog(): ReactNode {
  const proxy = useApp((app) => app.proxy);
  return (
    <Dialog title="Record another agent" onClose={closeDialog}>
      {proxy ? <Listening proxy={proxy} /> : <StartForm />}
    </Dialog>
  );
}

function StartForm(): ReactNode {
  const usual = useApp((app) => app.defaultUpstream);
  const [upstream, setUpstream] = useState(usual);
  const [port, setPort] = useState('');
  const [keepText, setKeepText] = useState('');
  const keep = KEEPS.read(keepText);
  const [oneSession, setOneSession] = useState(false);
  const { submit, busy, problem } = useSubmit(() =>
    service.call('startProxy', {
      // The page is shown the usual one without its credentials.
      upstream: upstream === usual ? undefined : upstream,
      port: PORTS.read(port),
      budget: keep === undefined ? undefined : { keep },
      oneSession,
    }),
  );
  return (
    <form className="form" onSubmit={submit}>
      <p>
        Afterimage listens on this computer, passes your agent’s requests on, and shows its run here as it
        goes. Its key is forwarded and never stored.
      </p>
      <div className="field-pair proxy-fields">
        <KeepField text={keepText} onText={setKeepText} whenEmpty="Pass requests unchanged" />
        <Field label="Port">
          {(control) => (
            <NumberText {...control} placeholder="Any free one" kind={PORTS} text={port} onText={setPort} />
          )}
        </Field>
      </div>
      <OneSessionChoice on={oneSession} onChange={setOneSession} />
      <Fold title="Destination" chosen={[upstream]}>
        <Field
          label="Send requests on to"
          hint="With Anthropic’s address, OpenAI’s and Google’s go to their own."
        >
          {(control) => (
            <input
              {...control}
              required
              value={upstream}
              onChange={(event) => setUpstream(event.target.value)}
            />
          )}
        </Field>
      </Fold>
      <Problem text={problem} />
      <DialogActions submit="Start recording" busy={busy} />
    </form>
  );
}

function Listening({ proxy: { url, upstream, sessions, problems } }: { proxy: ProxyStatus }): ReactNode {
  return (
    <>
      <p className="prose">
        Listening at <code>{url}</code>. Requests to Claude go on to <code>{upstream}</code>. Start your agent
        with the line for its client:
      </p>
      <div className="proxy-variables">
        {Object.entries(proxyVariables(url)).map(([name, address]) => (
          <CopyLines key={name} name={name} text={`${name}=${address}`} />
        ))}
      </div>
      <p className="hint" role="status">
        {sessions.length === 0
          ? 'Waiting for its first request.'
          : `${plural(sessions.length, 'session')} so far.`}{' '}
        Once you stop, the agent can no longer reach the API at this address.
      </p>
      <ProblemList label="Recording problems" problems={problems} />
      <div className="dialog-actions">
        <button type="button" className="button" onClick={stopRecording}>
          Stop recording
        </button>
        <CloseButton primary>Done</CloseButton>
      </div>
    </>
  );
}
