import './use-budget.css';
import { type ReactNode, useState } from 'react';
import { budgetSnippet, CLIENTS, type Client, proxyCommand } from '#shared/app/snippet';
import { type Budget, formatKeep } from '#shared/log/options';
import { isExport } from '../host';
import { saveAs } from '../host/platform';
import { report, service } from '../state/link';
import { Dialog, DialogEnd } from '../ui/Dialog';
import { Segments } from '../ui/forms/fields';
import { CopyLines } from './CopyLines';

const CHOICES = Object.entries(CLIENTS).map(([client, { name }]) => [client as Client, name] as const);

/** Opens the lines that put this budget on the user's own agent. */
export function UseBudget({ budget }: { budget: Budget }): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button type="button" className="button small use-budget-opener" onClick={() => setOpen(true)}>
        Use in your own agent…
      </button>
      {open && <UseBudgetDialog budget={budget} onClose={() => setOpen(false)} />}
    </>
  );
}

function UseBudgetDialog({ budget, onClose }: { budget: Budget; onClose(): void }): ReactNode {
  const [client, setClient] = useState<Client>('anthropic');
  const leftOut = [
    budget.diff && 'sending what changed',
    budget.format === 'jpeg' && 'JPEG',
    budget.serverClearing && 'the API’s clearing',
  ].filter(Boolean);
  return (
    <Dialog
      title={`Use N = ${formatKeep(budget.keep)} in your own agent`}
      className="wide use-budget"
      onClose={onClose}
    >
      <section>
        <h3>With no change to its code</h3>
        <CopyLines name="the command" text={proxyCommand(budget)} />
        <p className="hint">Then point your agent at the address that it prints.</p>
      </section>
      <section>
        <h3>Or as a library</h3>
        <Segments<Client> label="Client" choices={CHOICES} value={client} onChange={setClient} />
        <CopyLines name="the code" text={budgetSnippet(budget, client)} />
        {!isExport && (
          <p className="hint">
            It is one file with no imports, so you can also import a copy: save <SaveFile name="budget.mjs" />
            , and for TypeScript <SaveFile name="budget.d.mts" />.
          </p>
        )}
      </section>
      {leftOut.length > 0 && <p className="hint">Neither applies these options: {leftOut.join(', ')}.</p>}
      <DialogEnd>Done</DialogEnd>
    </Dialog>
  );
}

function SaveFile({ name }: { name: 'budget.mjs' | 'budget.d.mts' }): ReactNode {
  const save = (): void => report(service.call('readLibrary', { name }).then((text) => saveAs(name, [text])));
  return (
    <button type="button" className="link" onClick={save}>
      {name}
    </button>
  );
}
