import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, parse, resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
// Not `js-yaml`, which reads cassettes: this one keeps each value's place, so that a mistake names its line.
import { type Document, isNode, LineCounter, parseDocument, visit } from 'yaml';
import { InputError, messageOf } from '#shared/errors';
import { formatBytes } from '#shared/format';
import { SWEEP_LIMITS } from '#shared/sweeps/order';
import { withPaths } from '#shared/sweeps/task-files';
import { type NamedTask, TASK_FILE_SHAPES, type Task } from '#shared/sweeps/tasks';
import { decodeText } from '../../store/text';
import { explainIssue, type Mistake } from './task-mistakes';

const MAX_FILE_BYTES = SWEEP_LIMITS.fileBytes;
const MISTAKES_SHOWN = 10;

/** Choosing the shape first gives errors about one shape, and not about all three. */
function shapeOf(value: unknown): (typeof TASK_FILE_SHAPES)[keyof typeof TASK_FILE_SHAPES] {
  if (Array.isArray(value)) return TASK_FILE_SHAPES.list;
  return value instanceof Object && 'tasks' in value ? TASK_FILE_SHAPES.suite : TASK_FILE_SHAPES.one;
}

/** A field that is missing is placed at whatever should hold it. */
function offsetOf(document: Document, path: Mistake['path']): number {
  const node = document.getIn(path, true);
  if (isNode(node) && node.range) return node.range[0];
  return path.length > 0 ? offsetOf(document, path.slice(0, -1)) : 0;
}

function contentOf(document: Document, file: string): unknown {
  try {
    return document.toJS();
  } catch (error) {
    throw new InputError(`${file}: ${messageOf(error)}. Put text that starts with "*" in quotes.`);
  }
}

function withNames(tasks: Task[], file: string): NamedTask[] {
  const { name: stem } = parse(file);
  const named = tasks.map((task, index) => ({
    ...task,
    name: task.name ?? (tasks.length === 1 ? stem : `${stem} ${index + 1}`),
  }));
  const twin = named.find(({ name }, index) => named.findIndex((other) => other.name === name) < index);
  if (twin) throw new InputError(`${file}: two tasks are named "${twin.name}". Give each its own name.`);
  return named;
}

/** JSON is YAML too, so one parser reads both. */
export function parseTasks(source: string, file: string): NamedTask[] {
  const lineCounter = new LineCounter();
  const document = parseDocument(source, {
    lineCounter,
    prettyErrors: false,
    merge: true,
    logLevel: 'error',
  });
  const place = (offset: number): string => `${file}, line ${lineCounter.linePos(offset).line}`;

  const [flaw] = [...document.errors, ...document.warnings];
  if (flaw?.code === 'MULTIPLE_DOCS') {
    throw new InputError(
      `${place(flaw.pos[0])}: "---" starts a second document. List the tasks under "tasks".`,
    );
  }
  if (flaw) {
    throw new InputError(
      `${place(flaw.pos[0])}: ${flaw.message}. Check the indentation, and put text that has punctuation in quotes.`,
    );
  }
  // `check: ! grep x` is valid YAML, and would mean the opposite.
  visit(document, {
    Scalar(_key, { tag, range, type, comment }): void {
      if (type === 'PLAIN' && /^\S/.test(comment ?? '')) {
        throw new InputError(
          `${place(range?.[0] ?? 0)}: YAML takes " #" for the start of a comment. Put the text in quotes.`,
        );
      }
      if (tag === '!')
        throw new InputError(`${place(range?.[0] ?? 0)}: YAML drops a leading "!". Put the text in quotes.`);
    },
  });

  const content = contentOf(document, file);
  const { data, error } = shapeOf(content).safeParse(content, { reportInput: true });
  if (error) {
    const mistakes = error.issues.flatMap(explainIssue).slice(0, MISTAKES_SHOWN);
    throw new InputError(
      mistakes.map(({ path, text }) => `${place(offsetOf(document, path))}: ${text}`).join('\n'),
    );
  }
  return withNames('tasks' in data ? data.tasks : [data].flat(), file);
}

export async function readTasks(file: string): Promise<NamedTask[]> {
  const bytes = await buffer(createReadStream(file, { end: MAX_FILE_BYTES })).catch((error: unknown) => {
    throw new InputError(
      `${file} cannot be read: ${messageOf(error)}. Give the path of a YAML or JSON file.`,
    );
  });
  if (bytes.length > MAX_FILE_BYTES) {
    throw new InputError(`${file} is over ${formatBytes(MAX_FILE_BYTES)}. Split it into smaller files.`);
  }
  const text = await decodeText(bytes);
  // The decoder leaves U+FFFD for bytes that it cannot read, and a task must not run with its words changed.
  if (text.includes('\uFFFD') && !isUtf8(bytes))
    throw new InputError(`${file} is not UTF-8 text. Save it as UTF-8.`);
  const locate = (path: string): string => resolve(dirname(file), path.replace(/^~(?=\/)/, homedir));
  return parseTasks(text, file).map((task) => withPaths(task, locate));
}
