import { readFile } from 'node:fs/promises';
import type { Size } from '#shared/geometry';
import { bash } from '../../../electron/agent/tools/bash';
import { computer, takeScreenshot } from '../../../electron/agent/tools/computer';
import { editor } from '../../../electron/agent/tools/editor';
import type { Tool } from '../../../electron/agent/tools/tool';
import type { Frame } from '../../../electron/sandbox/frame';
import type { Sandbox } from '../../../electron/sandbox/sandbox';

const MAX_LOOKS = 10;
const PROGRAMS = "'xterm|mousepad|firefox-esr'";

export type Driver = ReturnType<typeof drive>;

/** Works a sandbox through the tools, as a model would. */
export function drive(sandbox: () => Sandbox, view?: Size) {
  const context = (signal = new AbortController().signal) => ({
    sandbox: sandbox(),
    view: view ?? sandbox().size,
    signal,
  });
  const use = (
    tool: Tool,
    call: { name: string; input: unknown; toolset_name?: string },
    signal?: AbortSignal,
  ) => tool.run({ type: 'tool_use', id: 'toolu_1', ...call }, context(signal));

  const driver = {
    sandbox,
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
    /** The first screenshot that does not reach the cap, which a program can outlast on a loaded machine. */
    async rest() {
      for (let looks = 0; looks < MAX_LOOKS; looks++) {
        const { text, frame } = await driver.look();
        if (!text) return frame;
      }
      throw new Error('The screen never settled.');
    },
    async read(path: string) {
      const found = await sandbox().helper.call('read', { path });
      return found.kind === 'file' ? found.text : '';
    },
    /** Starts a fixture, and waits for the file that it makes when ready. */
    async launch(fixture: string, readyFile: string) {
      const source = await readFile(new URL(`fixtures/${fixture}`, import.meta.url), 'utf8');
      await driver.rest();
      await driver.edit({ command: 'create', path: `/tmp/${fixture}`, file_text: source });
      await driver.sh(`python3 /tmp/${fixture} & until [ -e ${readyFile} ]; do sleep 0.02; done`);
    },
    closePrograms: () => driver.sh(`while pkill -x ${PROGRAMS}; do sleep 0.05; done`),
  };
  return driver;
}
