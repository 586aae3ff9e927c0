import { z } from 'zod';
import { Limits, Task } from '#shared/sweeps/tasks';

export interface Mistake {
  path: PropertyKey[];
  /** Names the field and the fix. */
  text: string;
}

const EXPECTED: Record<string, string> = {
  string: 'must be text. Put it in quotes',
  number: 'must be a number, without quotes or a unit',
  int: 'must be a whole number',
  array: 'must be a list. Start each entry with "- "',
};

function fieldsAt(path: PropertyKey[]): string {
  return (path.at(-1) === 'limits' ? Limits : Task).keyof().options.join(', ');
}

function complaintAbout(issue: z.core.$ZodIssue): string {
  switch (issue.code) {
    case 'invalid_type':
      if (issue.input === undefined) return 'is missing. Add it';
      if (issue.expected === 'object') return `must hold fields, from: ${fieldsAt(issue.path)}`;
      if (issue.input === null) return 'is empty. Fill it in';
      return EXPECTED[issue.expected] ?? issue.message;
    case 'too_small':
      return issue.origin === 'array' ? 'is empty. Add a task' : `must be above ${issue.minimum}`;
    case 'too_big':
      return `is too ${issue.origin === 'string' ? 'long' : 'large'}. The limit is ${issue.maximum}`;
    default:
      return issue.message;
  }
}

function mistake(path: PropertyKey[], complaint: string): Mistake {
  return { path, text: `${path.length > 0 ? `"${z.core.toDotPath(path)}"` : 'the file'} ${complaint}.` };
}

export function explainIssue(issue: z.core.$ZodIssue): Mistake[] {
  if (issue.code !== 'unrecognized_keys') return [mistake(issue.path, complaintAbout(issue))];
  const besideTasks = issue.path.length === 0 && issue.input?.tasks !== undefined;
  const fix = besideTasks ? 'Move it into a task, or remove it' : `Use one of: ${fieldsAt(issue.path)}`;
  return issue.keys.map((key) => mistake([...issue.path, key], `is not a field here. ${fix}`));
}
