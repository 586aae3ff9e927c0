import { z } from 'zod';
import { MAX_MESSAGE_LENGTH } from '../app/contract';
import { filledText, joinStarts, ShellCommand, Start } from '../desktop/start';
import { Rules } from '../log/rules';

const MAX_TASKS = 200;

const { attach, copy, open, setup, forward, allow, packages, profile } = Start.shape;

/** In a file, a list of one needs no brackets. */
function oneOrMore<Item extends z.ZodType>(
  list: z.ZodOptional<z.ZodArray<Item>>,
  complaint: string,
): z.ZodOptional<z.ZodUnion<readonly [Item, z.ZodArray<Item>]>> {
  const { element, description = '' } = list.unwrap();
  return z
    .union([element, z.array(element)], complaint)
    .optional()
    .describe(description);
}

export const Limits = Rules.pick({ maxTurns: true, maxMinutes: true, maxCost: true }).partial().strict();

export const Task = z.strictObject({
  name: filledText(100).optional().describe('What the results call this task.'),
  instructions: filledText(MAX_MESSAGE_LENGTH).describe('What Claude should do.'),
  system: filledText(MAX_MESSAGE_LENGTH).optional().describe('What to add to the system prompt.'),
  attach: oneOrMore(attach, 'must be a path, or a list of paths'),
  copy: oneOrMore(copy, 'must be a path, or a list of paths'),
  open: oneOrMore(open, 'must be a page, or a list of pages'),
  setup: oneOrMore(setup, 'must be a command, or a list of commands in quotes'),
  forward: oneOrMore(forward, 'must be a port from 1 to 65535, or a list of ports'),
  allow: oneOrMore(allow, 'must be a host, or a list of hosts in quotes'),
  packages: oneOrMore(packages, 'must be a package, or a list of packages'),
  profile,
  check: ShellCommand.optional().describe('A bash command that runs at the end. Exit status 0 passes.'),
  judge: filledText(10_000).optional().describe('What a separate model call must find true at the end.'),
  recall: z.boolean().optional().describe('Whether Claude can ask for an elided image again.'),
  limits: Limits.optional().describe('When to stop a run. The cost is in dollars.'),
});
export type Task = z.infer<typeof Task>;
export type NamedTask = Task & { name: string };

/** What a task starts from, and then what `more` adds. */
export function startOf(task: Task, more: Start = {}): Start {
  return joinStarts(task, more);
}

const schemaLink = { $schema: z.string().optional() };
const TaskList = z.array(Task).min(1).max(MAX_TASKS);

/** The three shapes that a file may have. */
export const TASK_FILE_SHAPES = {
  one: Task.extend(schemaLink),
  list: TaskList,
  suite: z.strictObject({ ...schemaLink, tasks: TaskList }),
} as const;

export const TaskFile = z.union(Object.values(TASK_FILE_SHAPES)).meta({ title: 'Afterimage task file' });
