import { join } from 'node:path';
import type { Command } from 'commander';
import { proxyVariables } from '#shared/app/snippet';
import { Preview } from '#shared/forecast/preview';
import { describeSavings, type Savings, savingsOf, sumOfSavings } from '#shared/forecast/savings';
import { formatKeep, type ProxyBudget } from '#shared/log/options';
import { startProxy } from '../../proxy/proxy';
import { StoredSession } from '../../service/stored/stored-session';
import { findHome, type Home } from '../../store/home';
import { loadSettings } from '../../store/settings';
import {
  type BudgetFlags,
  batchOption,
  jsonOption,
  keepOption,
  oneSessionOption,
  pinOption,
  proxyBudgetFrom,
  wholeNumberOption,
} from '../options/common';
import { note, print, printJson } from '../output';
import { interruption } from '../signals';

interface Options extends BudgetFlags {
  port?: number;
  upstream?: string;
  oneSession?: boolean;
  json?: boolean;
}

function describeBudget(budget: ProxyBudget | undefined): string {
  return budget ? `with N at ${formatKeep(budget.keep)}` : 'unchanged';
}

/** A session that has been deleted or cannot be read is left out. */
async function noteSavings(home: Home, sessions: string[]): Promise<void> {
  const all: Savings[] = [];
  for (const id of sessions) {
    try {
      const { models } = await loadSettings(home);
      const { conversation, model } = await StoredSession.read(join(home.sessions, id), models);
      const savings = savingsOf(new Preview(conversation, model, { overrides: models }));
      if (savings) all.push(savings);
    } catch {
      note(`warning: Session ${id} could not be read, so it is not in the total.`);
    }
  }
  if (all.length > 0) note(describeSavings(sumOfSavings(all)));
}

async function record(options: Options): Promise<void> {
  const { port, oneSession, json } = options;
  const home = findHome();
  const budget = proxyBudgetFrom(options);
  const sessions: string[] = [];
  let hadBudget = budget !== undefined;
  const { url, upstream, close } = await startProxy({
    home,
    port,
    upstream: options.upstream,
    oneSession,
    budget,
    onSession(id) {
      sessions.push(id);
      note(`Recording session ${id}`);
    },
    onBudget(chosen, id) {
      hadBudget = true;
      note(`Session ${id} and new conversations now pass ${describeBudget(chosen)}.`);
    },
    onProblem: (text) => note(`warning: ${text}`),
  });
  const interrupted = interruption();
  note(`Passing requests ${describeBudget(budget)} until you press Ctrl+C. Claude's go to ${upstream}.`);
  note("In your agent's shell, run the line for its client:");
  for (const [name, address] of Object.entries(proxyVariables(url))) note(`  export ${name}=${address}`);
  note(
    'To watch, open the app or run `afterimage serve`. Each conversation is listed there, with a live slider.',
  );
  if (json) printJson({ url, upstream });
  else print(url);
  await interrupted;
  await close();
  if (hadBudget) await noteSavings(home, sessions);
}

export function addProxy(program: Command): void {
  program
    .command('proxy')
    .description("record another agent's requests, keep them within N, and print the address to point it at")
    .addOption(keepOption('send at most N images a request. With no option: pass requests unchanged'))
    .addOption(batchOption())
    .addOption(pinOption('keep those images of each request however old they get, within N'))
    .addOption(wholeNumberOption('--port <P>', 'the port (any free one unless given)', 0, 65_535))
    .option('--upstream <URL>', "where requests go (ANTHROPIC_BASE_URL, else each maker's own API)")
    .addOption(oneSessionOption())
    .addOption(jsonOption())
    .action(record);
}
