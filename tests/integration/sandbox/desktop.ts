import { readFile } from 'node:fs/promises';
import { afterAll, beforeAll } from 'vitest';
import type { Size } from '#shared/geometry';
import { bash } from '../../../electron/agent/tools/bash';
import { computer, takeScreenshot } from '../../../electron/agent/tools/computer';
import { editor } from '../../../electron/agent/tools/editor';
import type { Tool } from '../../../electron/agent/tools/tool';
import type { Frame } from '../../../electron/sandbox/frame';
import type { Sandbox } from '../../../electron/sandbox/sandbox';
import { BUILD_TIMEOUT_MS, startSandbox } from '../../support/docker';

export const PATIENT = { timeout: 20_000 };

export function colourAt(frame: Frame, x: number, y: number) {
  const start = (y * frame.width + x) * 4;
  return frame.pixels.toString('hex', start, start + 3);
}

/** One sandbox for the enclosing suite, worked through the tools as a model would. */
export function useDesktop(size: Size = { width: 1280, height: 800 }, view = size) {
  let sandbox: Sandbox;
  beforeAll(async () => {
    sandbox = await startSandbox({ size });
  }, BUILD_TIMEOUT_MS);
  afterAll(() => sandbox?.remove(), 60_000);

  const context = (signal = new AbortController().signal) => ({ sandbox, view, signal });
  const use = (
    tool: Tool,
    call: { name: string; input: unknown; toolset_name?: string },
    signal?: AbortSignal,
  ) => tool.run({ type: 'tool_use', id: 'toolu_1', ...call }, context(signal));

  const desktop = {
    sandbox: () => sandbox,
    use,
    act: (name: string, input: object = {}, signal?: AbortSignal) =>
      use(computer, { name, input, toolset_name: 'computer' }, signal),
    sh: async (command: string, signal?: AbortSignal) =>
      (await use(bash, { name: 'bash', input: { command } }, signal)).text,
    edit: async (input: object) => (await use(editor, { name: 'str_replace_based_edit_tool', input })).text,
    async look() {
      const { text, picture } = await takeScreenshot(context());
      return { text, frame: picture?.frame as Frame };
    },
    async read(path: string) {
      const found = await sandbox.helper.call('read', { path });
      return found.kind === 'file' ? found.text : '';
    },
    /** Starts a fixture, and waits for the file that it makes when ready. */
    async launch(fixture: string, readyFile: string) {
      const source = await readFile(new URL(`fixtures/${fixture}`, import.meta.url), 'utf8');
      await desktop.look();
      await desktop.edit({ command: 'create', path: `/tmp/${fixture}`, file_text: source });
      await desktop.sh(`python3 /tmp/${fixture} & until [ -e ${readyFile} ]; do sleep 0.02; done`);
    },
  };
  return desktop;
}
