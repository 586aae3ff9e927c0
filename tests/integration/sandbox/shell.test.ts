import { expect, it, vi } from 'vitest';
import { bash } from '../../../electron/agent/tools/bash';
import { ToolError } from '../../../electron/agent/tools/tool';
import { requires } from '../../support/requires';
import { PATIENT, useDesktop } from './desktop';

vi.setConfig({ testTimeout: 60_000 });
const describeDocker = await requires('docker');

describeDocker('the bash and editor tools', () => {
  const { sh, edit, use, read, sandbox } = useDesktop();

  it.each([
    ['cat', '[no output]'],
    ['sleep 500 &', '[no output]'],
    ['echo a # comment', 'a'],
    ['cat <<END\n你好\nEND', '你好'],
    ['printf a; echo b >&2; false', 'ab\n[exit status 1]'],
    ['echo "unclosed', expect.stringContaining('unexpected EOF')],
    ['exec >/dev/null; echo hidden', '[no output]'],
    ["printf 'a\\xff'", 'a\ufffd'],
    ['exit 3', expect.stringContaining('exited with status 3')],
    ['set -e; false', expect.stringContaining('exited with status 1')],
    ['pkill python; pkill -f "pytho[n]"; true', '[no output]'],
  ])('returns from %j, and the next call is clean', async (command, output) => {
    expect(await sh(command)).toEqual(output);
    expect(await sh('echo next')).toBe('next');
  });

  it('keeps its state until it is restarted', async () => {
    await sh('cd /tmp; plain=1; greet() { echo hi; }');
    expect(await sh('echo $PWD $plain $(greet)')).toBe('/tmp 1 hi');
    await use(bash, { name: 'bash', input: { restart: true } });
    expect(await sh('echo $PWD $plain')).toBe('/home/user');
  });

  it('lets a background job go on writing, but not into later results', async () => {
    await sh('(until [ -e /tmp/go ]; do sleep 0.01; done; seq 100000 && touch /tmp/done) &');
    expect(await sh('touch /tmp/go; until [ -e /tmp/done ]; do sleep 0.01; done; echo clean')).toBe('clean');
  });

  it('keeps the head and the tail of 100 MB', async () => {
    const output = await sh('echo first; yes | head -c 100000000; echo last');
    expect(output).toMatch(/^first\n[y\n]+\[\.\.\. 99984011 bytes omitted \.\.\.\][y\n]+last$/);
  });

  it('ends the whole pipeline at a time-out, and spares earlier jobs', async () => {
    await sh('cd /etc; export KEPT=yes; sleep 701 &');
    const command = "echo begun; (sleep 702 &); trap '' TERM; timeout 900 sleep 703 | sleep 704";
    expect(await sandbox().helper.call('run', { command, seconds: 1 })).toEqual({
      output: 'begun\n',
      ending: 'timeout',
    });
    expect(await sh("echo $PWD $KEPT; pgrep -af 'sleep 70[0-9]' | cut -d' ' -f2-")).toBe(
      '/etc yes\nsleep 701',
    );
  });

  it('ends a loop at Stop', async () => {
    const stop = new AbortController();
    const running = sh('echo yes > /tmp/looping; while :; do :; done', stop.signal);
    await expect.poll(() => read('/tmp/looping'), PATIENT).toBe('yes\n');
    stop.abort();
    await expect(running).rejects.toThrow(/abort/);
    expect(await sh('echo next')).toBe('next');
  });

  it('creates, edits and views a file whose name looks like shell', async () => {
    const path = "/tmp/new/$(touch x) 'é'.txt";
    await edit({ command: 'create', path, file_text: 'one\r\ntwo\r\n' });
    await edit({ command: 'str_replace', path, old_str: 'two', new_str: '$& 二' });
    await edit({ command: 'insert', path, insert_line: 1, insert_text: 'between' });
    expect(await read(path)).toBe('one\r\nbetween\r\n$& 二\r\n');
    expect(await edit({ command: 'view', path, view_range: [2, -1] })).toBe('     2\tbetween\n     3\t$& 二');
    expect(await edit({ command: 'view', path: '/tmp/new' })).toContain(path);
  });

  it.each([
    [{ command: 'view', path: 'notes.txt' }, 'absolute path'],
    [{ command: 'view', path: '/tmp/missing' }, 'No such file'],
    [{ command: 'view', path: '/dev/zero' }, 'not a regular file'],
    [{ command: 'view', path: '/bin/ls' }, 'not UTF-8'],
    [{ command: 'create', path: '/etc/new', file_text: '' }, 'Permission denied'],
    [{ command: 'str_replace', path: '/tmp', old_str: 'a' }, 'is a folder'],
    [{ command: 'undo_edit', path: '/tmp/a' }, 'command:'],
  ])('refuses %j', async (input, message) => {
    const error = await edit(input).catch((error) => error);
    expect(error).toBeInstanceOf(ToolError);
    expect(error.message).toContain(message);
  });
});
