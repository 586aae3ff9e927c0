import type { ReactNode } from 'react';
import { type Example, examplesFor, HandCall } from '#shared/app/by-hand';
import type { SessionListing } from '#shared/app/contract';
import { may } from '#shared/app/run-machine';
import { service } from '../state/link';
import { useLog } from '../state/log';
import { selectTurn } from '../state/selection';
import { useUnsent } from '../state/unsent';
import { Problem, submitOnEnter, useSubmit } from '../ui/forms/fields';

const TOOL_NAMES: Record<HandCall['tool'], string> = {
  computer: 'computer',
  bash: 'bash',
  str_replace_based_edit_tool: 'editor',
};

/** On one line, with room for it to wrap. */
function write(example: Example | undefined): string {
  return JSON.stringify(example?.input ?? {}, null, 1).replace(
    /(,?)\n */g,
    (_, comma: string) => comma && ', ',
  );
}

export function CallForm({ session }: { session: SessionListing }): ReactNode {
  const examples = examplesFor(useLog((log) => log.setup?.view) ?? session.sandbox.size);
  const [typedTool, setTool] = useUnsent(`tool.${session.id}`);
  const tool = HandCall.shape.tool.catch('computer').parse(typedTool);
  const own = examples.filter((example) => example.tool === tool);
  const [input, setInput] = useUnsent(`call.${session.id}.${tool}`, write(own[0]));
  const canCall = may(session, 'call');
  const { submit, busy, problem } = useSubmit(async () => {
    if (!canCall) return;
    await service.call('callByHand', { session: session.id, tool, input });
    selectTurn(null);
  });

  return (
    <form className="call-form" onSubmit={submit}>
      <div className="control-row">
        <select aria-label="Tool" value={tool} onChange={({ target }) => setTool(target.value)}>
          {Object.entries(TOOL_NAMES).map(([value, name]) => (
            <option key={value} value={value}>
              {name}
            </option>
          ))}
        </select>
        <select aria-label="Example" value="" onChange={({ target }) => setInput(target.value)}>
          <option value="" disabled>
            Examples…
          </option>
          {own.map((example) => (
            <option key={example.name} value={write(example)}>
              {example.name}
            </option>
          ))}
        </select>
      </div>
      <div className="control-row">
        <textarea
          aria-label="Input, as JSON"
          rows={2}
          spellCheck={false}
          value={input}
          onChange={({ target }) => setInput(target.value)}
          onKeyDown={submitOnEnter}
        />
        <button type="submit" className="button" disabled={busy || !canCall}>
          Run
        </button>
      </div>
      <Problem text={problem} />
    </form>
  );
}
