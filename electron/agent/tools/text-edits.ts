import { ToolError } from './tool';

const MAX_CHARACTERS = 16_000;
const CONTEXT_LINES = 4;

export interface Edit {
  text: string;
  /** The first and the last line that the edit touched, counted from 1. */
  range: [number, number];
}

/** Each line keeps its ending, so joining them gives the text back. */
function splitLines(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}

export function truncate(text: string, advice: string): string {
  if (text.length <= MAX_CHARACTERS) return text;
  return `${text.slice(0, MAX_CHARACTERS).toWellFormed()}\n[Cut at ${MAX_CHARACTERS} characters. ${advice}]`;
}

/** Numbered lines. A last line of -1, or one past the end, means the end. */
export function viewLines(text: string, [first, last]: [number, number] = [1, -1]): string {
  const lines = splitLines(text);
  if (lines.length === 0) return '[empty file]';
  if (first < 1 || first > lines.length || (last !== -1 && last < first)) {
    throw new ToolError(
      `view_range [${first}, ${last}] does not fit. Use lines from 1 to ${lines.length}, in order.`,
    );
  }
  const numbered = lines
    .slice(first - 1, last === -1 ? undefined : last)
    .map((line, index) => `${String(first + index).padStart(6)}\t${line.replace(/\r?\n$/, '')}`);
  return truncate(numbered.join('\n'), `The file has ${lines.length} lines; use view_range for the rest.`);
}

export function viewEdit({ text, range: [first, last] }: Edit): string {
  return viewLines(text, [Math.max(1, first - CONTEXT_LINES), last + CONTEXT_LINES]);
}

export function replaceOnce(text: string, old: string, replacement: string): Edit {
  const start = text.indexOf(old);
  if (start < 0) {
    throw new ToolError(
      'old_str is not in the file. View the file and copy the text exactly, with its whitespace.',
    );
  }
  const again = text.indexOf(old, start + 1);
  if (again >= 0) {
    throw new ToolError(
      `old_str occurs more than once, first on lines ${lineAt(text, start)} and ${lineAt(text, again)}. Add the text around it to make it unique.`,
    );
  }
  const edited = text.slice(0, start) + replacement + text.slice(start + old.length);
  return { text: edited, range: [lineAt(edited, start), lineAt(edited, start + replacement.length)] };
}

/** Inserts whole lines after a line, where 0 is the top of the file. */
export function insertAfter(text: string, line: number, addition: string): Edit {
  const lines = splitLines(text);
  if (line > lines.length) {
    throw new ToolError(`insert_line ${line} is past the end. Use a line from 0 to ${lines.length}.`);
  }
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  const ended = (part: string): string => (part.endsWith('\n') ? part : part + newline);
  const before = line === 0 ? '' : ended(lines.slice(0, line).join(''));
  const added = ended(addition.replace(/\r?\n/g, newline));
  return {
    text: before + added + lines.slice(line).join(''),
    range: [line + 1, line + splitLines(added).length],
  };
}
