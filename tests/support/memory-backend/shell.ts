import { randomBytes } from 'node:crypto';
import { posix } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

/** Files in a map, and a shell with a few programs, `|`, `>` and `>>`. It knows no quotes or variables. */
export class MemoryShell {
  readonly #files = new Map<string, string>();

  get bytes() {
    return [...this.#files.values()].reduce((sum, text) => sum + text.length, 0);
  }

  read(path) {
    if (!this.#files.has(path)) throw new Error(`${path}: No such file or directory`);
    return this.#files.get(path);
  }

  write(path, text) {
    this.#files.set(path, text);
  }

  async runLine(line, signal) {
    const [pipeline, redirect, path] = line.split(/ (>>?) /);
    try {
      let output = '';
      for (const command of pipeline.split(' | ')) {
        output = await this.runProgram(command.split(' '), output, signal);
      }
      if (!redirect) return { output, status: 0 };
      if (redirect === '>>') this.#append(path, output);
      else this.write(path, output);
      return { output: '', status: 0 };
    } catch (error) {
      return { output: `${error.message}\n`, status: 1 };
    }
  }

  /** Gives the program's stdout, and throws its stderr. */
  async runProgram([name, ...args], input = '', signal?) {
    switch (name) {
      case 'true':
        return '';
      case 'echo':
        return `${args.join(' ')}\n`;
      case 'cat':
        return args.map((path) => this.read(path)).join('');
      case 'touch':
        for (const path of args) this.#append(path, '');
        return '';
      case 'ls':
        return [...this.#files.keys()]
          .filter((path) => posix.dirname(path) === args[0])
          .map((path) => `${posix.basename(path)}\n`)
          .sort()
          .join('');
      case 'head': {
        const [, length, path] = args;
        if (path === '/dev/urandom') return randomBytes(Number(length)).toString('latin1');
        return this.read(path).slice(0, Number(length));
      }
      case 'base64':
        return btoa(input).replace(/.{1,76}/g, '$&\n');
      case 'sh': {
        let output = '';
        for (const command of args[1].split('; ')) output += await this.runProgram(command.split(' '));
        return output;
      }
      case 'sleep':
        return sleep(Number(args[0]) * 1000, '', { signal });
      default:
        throw new Error(`${name}: command not found`);
    }
  }

  #append(path, text) {
    this.write(path, (this.#files.get(path) ?? '') + text);
  }
}
