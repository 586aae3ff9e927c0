import { InputError } from '../errors';
import type { Task } from './tasks';

/** The paths that tasks attach or copy, each once. */
export function pathsIn(tasks: Task[]): string[] {
  return [...new Set(tasks.flatMap(({ attach = [], copy = [] }) => [attach, copy].flat()))];
}

export function withPaths<Each extends Task>(task: Each, change: (path: string) => string): Each {
  const changed = (paths: string | string[]): string[] => [paths].flat().map((path) => change(path));
  const { attach, copy } = task;
  return { ...task, ...(attach && { attach: changed(attach) }), ...(copy && { copy: changed(copy) }) };
}

function namesOf(path: string): string[] {
  return path.split(/[/\\]/).filter((name) => name !== '' && name !== '.');
}

/** How many names two paths share at their ends. */
function sharedEnd(a: string[], b: string[]): number {
  const differsAt = a.toReversed().findIndex((name, index) => name !== b.at(-1 - index));
  return differsAt < 0 ? a.length : differsAt;
}

/** Of the uploads that end as `path` does, or that it ends in, the one that shares the most and is least deep. */
function findUpload(path: string, uploads: string[][]): string {
  const wanted = namesOf(path).filter((name) => name !== '..');
  const [best, next] = uploads
    .map((names) => ({ names, shared: sharedEnd(wanted, names) }))
    .filter(({ names, shared }) => shared === Math.min(wanted.length, names.length))
    .sort((a, b) => b.shared - a.shared || a.names.length - b.names.length);
  if (!best) throw new InputError(`The tasks need ${path}. Add it, or a folder that holds it.`);
  if (next?.shared === best.shared && next.names.length === best.names.length) {
    const both = [best, next].map(({ names }) => names.join('/')).join(' or ');
    throw new InputError(`${path} could be ${both}. Remove one, or give more of the path in the task.`);
  }
  return best.names.join('/');
}

/**
 * Gives the uploaded file or folder that each of the tasks' paths means, and throws unless all have their own.
 * A browser does not tell where an upload came from, so the ends of the paths decide.
 */
export function matchUploads(paths: string[], uploaded: string[]): (path: string) => string {
  const withFolders = uploaded.flatMap((path) =>
    path.split('/').map((_, index, names) => names.slice(0, index + 1).join('/')),
  );
  const uploads = [...new Set(withFolders)].map((path) => path.split('/'));
  const claims = new Map<string, string>();
  for (const path of paths) {
    const upload = findUpload(path, uploads);
    const rival = claims.get(upload) ?? path;
    if (namesOf(rival).join('/') !== namesOf(path).join('/'))
      throw new InputError(`${upload} cannot be both ${rival} and ${path}. Add a folder that holds both.`);
    claims.set(upload, path);
  }
  return (path) => findUpload(path, uploads);
}
