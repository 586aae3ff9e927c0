import { type Command, Option } from 'commander';
import { MessageText } from '#shared/app/contract';
import { InputError } from '#shared/errors';
import { Rules } from '#shared/log/rules';
import { Service } from '../../../service/service';
import { type FollowOptions, follow } from '../../follow';
import { type AttachFlags, attachedBy, attachOption, unpinnedOption } from '../../options/attach';
import {
  addBaseUrlOption,
  addBudgetOptions,
  addFormatOptions,
  addRuleOptions,
  type BudgetFlags,
  budgetFrom,
  conditionFrom,
  jsonOption,
  keepOption,
  pinOption,
  type RuleFlags,
} from '../../options/common';
import { networkOption } from '../../options/network';
import { print, printJson } from '../../output';
import { finalInterruption } from '../../signals';

export function checkMessage(text: string): string {
  const problem = MessageText.safeParse(text).error?.issues[0];
  if (problem) throw new InputError(problem.message);
  return text;
}

interface ResumeOptions extends FollowOptions, RuleFlags, BudgetFlags, AttachFlags {
  fromSummary?: boolean;
  judgeAgain?: boolean;
  image?: string;
  network?: 'on' | 'off';
}

async function resume(source: string, text: string | undefined, options: ResumeOptions): Promise<void> {
  const { fromSummary, judgeAgain, image, network } = options;
  if (judgeAgain && text !== undefined)
    throw new InputError('--judge-again takes no turn. Leave out the message.');
  const interrupted = finalInterruption();
  const { library, sessions } = await Service.create();
  const corrections = { image, network: network && network === 'on' };
  const session = await sessions.claim(await library.resolve(source), corrections);
  try {
    const images = await sessions.storeAttachments(session.journal.header.id, attachedBy(options));
    const { run } = session.journal.conversation;
    if (run.awaitsTask && (text === undefined || fromSummary))
      throw new InputError(`This desktop has no task yet. Give it one: afterimage resume ${source} TASK`);
    // A crash may have left a step down standing, which is not the user's budget.
    const budget = budgetFrom(options, run.steppedDownFrom ?? run.budget);
    if (budget) session.handle({ type: 'budget', budget });
    const judge = conditionFrom(options, run.rules.judge);
    // Nobody is at a window to approve.
    session.handle({ type: 'rules', rules: { ...Rules.partial().parse(options), judge, approve: false } });
    if (fromSummary) session.handle({ type: 'summarise' });
    if (text === undefined && images.length === 0) session.handle({ type: judgeAgain ? 'judge' : 'resume' });
    else session.handle({ type: 'send', text: text ?? '', images });
  } finally {
    session.closeIfUnused();
  }
  await follow(sessions, session, interrupted, options);
}

async function send(
  source: string,
  text: string,
  { json, ...flags }: AttachFlags & { json?: boolean },
): Promise<void> {
  const { library, sessions } = await Service.create();
  const session = await library.resolve(source);
  await sessions.sendToOtherProcess(session, text, attachedBy(flags));
  if (json) printJson({ session, delivered: true });
  else print('Delivered. The model gets it at its next turn.');
}

export function addResume(program: Command): void {
  const resuming = addBaseUrlOption(program.command('resume'))
    .description('continue a session that has stopped, finished or crashed')
    .argument('<session>', 'its id or folder')
    .argument('[message]', 'what to tell the model', checkMessage)
    .option('--from-summary', 'go on from a summary, when the context window is full')
    .addOption(new Option('--judge-again', 'only ask the judge, with no turn').conflicts('fromSummary'))
    .option('--image <name>', 'another image, for a session that could not start')
    .addOption(networkOption('for a session that could not start'))
    .option('--keep-sandbox', 'leave the container running at the end')
    .addOption(keepOption('from now on, send only the N most recent images'))
    .addOption(pinOption())
    .addOption(attachOption().conflicts('judgeAgain'))
    .addOption(unpinnedOption());
  for (const add of [addBudgetOptions, addFormatOptions, addRuleOptions]) add(resuming);
  resuming.addOption(jsonOption()).action(resume);
}

export function addSend(program: Command): void {
  program
    .command('send')
    .description('message a running session')
    .argument('<session>', 'its id or folder')
    .argument('<message>', 'what to tell the model', checkMessage)
    .addOption(attachOption())
    .addOption(unpinnedOption())
    .addOption(jsonOption())
    .action(send);
}
