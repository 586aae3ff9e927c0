import { createHash, randomBytes, randomUUID } from 'node:crypto';
import { createInterface } from 'node:readline';
import { Duplex, PassThrough } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Backend, DesktopOptions, DesktopState } from '../../../electron/sandbox/backend';
import { SandboxError } from '../../../electron/sandbox/errors';
import { defaultImage } from '../../../electron/sandbox/image/image';
import { MemoryScreen } from './screen';
import { MemoryShell } from './shell';

/** A desktop that speaks the real one's two protocols, RFB and the helper's lines of JSON. */
class MemoryDesktop {
  kept = false;
  state: DesktopState = 'running';
  /** Added to the size of its files. */
  padding = 0;
  readonly createdAt = Date.now();
  readonly session: string;
  #screen: MemoryScreen;
  readonly #shell = new MemoryShell();
  readonly #streams = new Set<Duplex>();
  #pointer = { x: 0, y: 0 };

  constructor({ session, size }: DesktopOptions) {
    this.session = session;
    this.#screen = new MemoryScreen(size);
  }

  get bytes() {
    return this.#shell.bytes + this.padding;
  }

  exec(command: string[]): Duplex {
    if (this.state !== 'running') throw new Error(`The desktop is ${this.state}.`);
    const [stdin, stdout] = [new PassThrough(), new PassThrough()];
    const stream = new Duplex({
      allowHalfOpen: false,
      read() {},
      write: (chunk, _encoding, done) => void (this.state === 'paused' ? done() : stdin.write(chunk, done)),
    });
    stdout.on('data', (chunk) => stream.push(chunk)).on('end', () => stream.push(null));
    this.#streams.add(stream);
    stream.once('close', () => {
      stdin.end();
      this.#streams.delete(stream);
    });
    this.#run(command, stdin, stdout).then(
      () => stdout.end(),
      (error) => stream.destroy(error),
    );
    return stream;
  }

  stop() {
    this.state = 'stopped';
    this.#screen = new MemoryScreen(this.#screen.size);
    for (const stream of this.#streams) stream.destroy();
  }

  async #run(command, stdin, stdout) {
    if (command[0] === 'socat') await this.#screen.serve(stdin, stdout);
    else if (command[1] === '/opt/afterimage/helper') await this.#serveHelper(stdin, stdout);
    else if (command.join(' ') === 'cat') for await (const chunk of stdin) stdout.write(chunk);
    else stdout.write(await this.#shell.runProgram(command));
  }

  async #serveHelper(stdin, stdout) {
    const calls = new Map<number, AbortController>();
    for await (const line of createInterface({ input: stdin })) {
      const { id, method, params, cancel } = JSON.parse(line);
      if (cancel) {
        calls.get(cancel)?.abort();
        continue;
      }
      const stopper = new AbortController();
      calls.set(id, stopper);
      const reply = (body) => calls.delete(id) && stdout.write(`${JSON.stringify({ id, ...body })}\n`);
      this.#answer(method, params, stopper.signal).then(
        (result = null) => reply({ result }),
        (error) => reply({ error: error.message }),
      );
    }
    for (const stopper of calls.values()) stopper.abort();
    calls.clear();
  }

  async #answer(method, params, signal) {
    switch (method) {
      case 'pointer':
        return this.#pointer;
      case 'activity':
      case 'restart':
        return null;
      case 'run':
        return { ending: 'finished', ...(await this.#shell.runLine(params.command, signal)) };
      case 'read':
        return { kind: 'file', text: this.#shell.read(params.path) };
      case 'write':
        return this.#shell.write(params.path, params.text);
      case 'move':
        this.#pointer = params.to;
        return null;
      case 'button':
      case 'click':
      case 'drag':
      case 'press':
      case 'type':
        this.#pointer = params.at ?? params.end ?? this.#pointer;
        // The same input always leaves the same mark, so that a replay sees the same screens.
        return this.#screen.mark(createHash('sha256').update(JSON.stringify(params)).digest());
      default:
        throw new Error(`The in-memory desktop has no method ${method}.`);
    }
  }
}

/** Desktops with no engine behind them, for tests of what runs above the Backend. */
export class MemoryBackend implements Backend {
  readonly name = 'Memory';
  readonly info = {
    product: 'Memory',
    version: '1',
    address: `memory://${randomUUID()}`,
    source: 'the test',
  };
  readonly #desktops = new Map<string, MemoryDesktop>();
  readonly #images = new Set<string>();

  async create(options) {
    if (!this.#images.has(options.image)) throw new SandboxError(`There is no image named ${options.image}.`);
    const id = randomBytes(32).toString('hex');
    this.#desktops.set(id, new MemoryDesktop(options));
    return id;
  }

  async exec(id, command) {
    return this.#find(id).exec(command);
  }

  async list(wanted?) {
    return [...this.#desktops]
      .map(([id, { session, kept, state, createdAt }]) => ({
        id,
        session,
        ours: true,
        kept,
        running: state === 'running',
        createdAt,
      }))
      .filter(({ session }) => !wanted || session === wanted);
  }

  async keep(id) {
    this.#find(id).kept = true;
  }

  async stop(id) {
    this.#desktops.get(id)?.stop();
  }

  async wake(id) {
    const desktop = this.#find(id);
    const found = desktop.state;
    desktop.state = 'running';
    return found;
  }

  async measure(id) {
    return this.#find(id).bytes;
  }

  /** From now until `wake`, the desktop hears nothing, and closes no stream. */
  pause(id) {
    this.#find(id).state = 'paused';
  }

  /** Makes the desktop's files seem to take this much more room. */
  fill(id, bytes) {
    this.#find(id).padding = bytes;
  }

  async remove(id) {
    this.#desktops.get(id)?.stop();
    this.#desktops.delete(id);
  }

  async waitForExit(id, timeoutMs) {
    if (this.#find(id).state === 'stopped') return { code: 0, lastLine: '' };
    return sleep(timeoutMs, undefined);
  }

  async findImage(name) {
    return this.#images.has(name) ? name : undefined;
  }

  async buildImage(contextDir) {
    const name = await defaultImage(contextDir);
    this.#images.add(name);
    return name;
  }

  #find(id) {
    const desktop = this.#desktops.get(id);
    if (!desktop) throw new Error(`There is no desktop ${id}.`);
    return desktop;
  }
}
