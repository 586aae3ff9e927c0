import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { loadCommands, programWith } from '../../../electron/cli/dispatch';
import { appPaths } from '../../../electron/paths';

const program = programWith(await loadCommands('--help'));

const pages = readdirSync(join(appPaths.root, 'docs'))
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`);
const read = (page: string) => readFileSync(join(appPaths.root, page), 'utf8');

function anchorsOf(page: string) {
  return [...read(page).matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

it.each(['README.md', ...pages])('%s links only to what exists', (page) => {
  const broken = [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].filter(
    ([, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      return !existsSync(join(appPaths.root, target)) || (anchor && !anchorsOf(target).includes(anchor));
    },
  );
  expect(broken.map(([link]) => link)).toEqual([]);
});

it('has every page in the README', () => {
  expect(pages.filter((page) => !read('README.md').includes(`(${page})`))).toEqual([]);
});

it('has every command in the page on the command line', () => {
  const names = program.commands.map((command) => command.name());
  expect(names.filter((name) => !new RegExp(`^\\| \`${name}\\b`, 'm').test(read('docs/cli.md')))).toEqual([]);
});
