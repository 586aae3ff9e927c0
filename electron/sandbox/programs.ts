import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { appPaths } from '../paths';

// What every image has, and how our own programs are started in it.

export const RUNTIME = '/opt/afterimage/runtime';
export const HELPER = '/opt/afterimage/helper';
export const VNC_SOCKET = '/tmp/.vnc.sock';

/** The helper's interpreter, told to ignore whatever has been put in the home folder. */
export const PYTHON = [RUNTIME, '-I', '-c'];

/** A Python program of `resources/scripts`. It travels with the call, so that any image has it. */
export async function scriptCommand(name: string, args: string[]): Promise<string[]> {
  const source = await readFile(join(appPaths.resources, 'scripts', name), 'utf8');
  return [...PYTHON, source, ...args];
}
