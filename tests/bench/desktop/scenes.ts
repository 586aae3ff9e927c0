import type { Driver } from '../../integration/sandbox/driver';
import type { Input } from './methods';

export interface Scene {
  name: string;
  /** How long the scene is left alone before its finished picture is taken. */
  finishedAfterMs: number;
  rounds: number;
  /** A limit on our median time, as a share of that of the 0.5 s wait. */
  maxShare?: number;
  open(driver: Driver): Promise<unknown>;
  /** Brings the screen to the same state before every shot. */
  reset(driver: Driver): Promise<unknown>;
  input: Input;
}

const QUICK = { finishedAfterMs: 2000, rounds: 7, maxShare: 0.4 };
const SLOW = { finishedAfterMs: 5000, rounds: 3 };

const COMPUTE = `import time
end = time.monotonic() + 1.5
while time.monotonic() < end: pass
print("A line of the result.\\n" * 20)`;

function inTerminal(command: string): Pick<Scene, 'open' | 'reset' | 'input'> {
  return {
    async open({ edit, sh }) {
      await edit({ command: 'create', path: '/tmp/compute.py', file_text: COMPUTE });
      await sh('xterm &');
    },
    reset: ({ act }) => act('type', { text: `clear\n${command}` }),
    input: { key: 'Return' },
  };
}

async function openEditor({ act, sh }: Driver): Promise<void> {
  await sh('rm -rf ~/.{config,local/share}/Mousepad; ls -l /usr/bin > /tmp/list; mousepad /tmp/list &');
  await act('key', { text: 'super+Up' });
}

export const SCENES: Scene[] = [
  { name: 'Terminal, key', ...QUICK, ...inTerminal('ls -l /usr/bin') },
  {
    name: 'Editor, key',
    ...QUICK,
    open: openEditor,
    reset: ({ act }) => act('key', { text: 'ctrl+Home' }),
    input: { key: 'ctrl+End' },
  },
  {
    name: 'Editor, click',
    ...QUICK,
    open: openEditor,
    reset: ({ act }) => act('key', { text: 'Escape' }),
    input: { click: { x: 20, y: 36 } },
  },
  {
    name: 'Firefox starting',
    ...SLOW,
    finishedAfterMs: 10_000,
    // The first start also makes a profile.
    open: ({ sh }) => sh('firefox-esr &'),
    reset: (driver) => driver.closePrograms(),
    input: { click: { x: 26, y: 776 } },
  },
  {
    name: 'Firefox, 1.5 s server',
    ...SLOW,
    async open({ launch, sh }) {
      await launch('server.py', '/tmp/serving');
      await sh('firefox-esr 127.0.0.1:8000/link &');
    },
    async reset({ act }) {
      await act('key', { text: 'ctrl+l' });
      await act('type', { text: '127.0.0.1:8000/link\n' });
    },
    input: { click: { x: 640, y: 400 } },
  },
  { name: 'Computing for 1.5 s', ...SLOW, ...inTerminal('python3 /tmp/compute.py') },
];
