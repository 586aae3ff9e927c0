import {
  createWriteStream,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import fc from 'fast-check';
import tar from 'tar-stream';
import { describe, expect, it } from 'vitest';
import { COPY_LIMITS } from '#shared/desktop/things';
import { InputError } from '#shared/errors';
import { planSaving } from '../../../electron/cli/commands/running/save';
import { packPath } from '../../../electron/sandbox/archives';
import { workOut } from '../../../electron/service/sweeps/plan';
import { resolvePage } from '../../../electron/service/things/pages';
import { unpackTo } from '../../../electron/service/things/saved-archive';
import { findHome } from '../../../electron/store/home';
import { ProfileStore } from '../../../electron/store/profiles';
import { startInMemory } from '../../support/service';
import { tempFolder } from '../../support/temp';

describe('a page', () => {
  const copied = new Set(['site', 'site/index.html', 'my.app']);

  it.each([
    ['localhost:3000/a?b', 'http://localhost:3000/a?b'],
    [' example.com ', 'https://example.com/'],
    ['HTTP://Example.com/index.html', 'http://example.com/index.html'],
    ['my.app', '~/my.app'],
    ['index.html', '~/site/index.html'],
    ['./work/site/index.html', '~/site/index.html'],
    ['C:\\work\\site\\index.html', '~/site/index.html'],
    ['~/made.html', '~/made.html'],
    ['/home/user/made.html', '~/made.html'],
    ['site/index.html?a=b/c#top', '~/site/index.html?a=b/c#top'],
  ])('%j is %j', (given, page) => expect(resolvePage(given, copied)).toBe(page));

  it('is an address or a path from home, never a flag, or else it is refused', () => {
    const parts = fc.constantFrom('-', '/', '.', ':', '~', 'http://', 'site', 'localhost', '80', 'a', ' ');
    const check = (pieces) => {
      try {
        expect(resolvePage(pieces.join(''), copied)).toMatch(/^(https?:\/\/|~\/)/);
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
      }
    };
    fc.assert(fc.property(fc.array(parts), check), { seed: 1 });
  });
});

it('refuses what cannot be started from, before there is a session or a desktop', async () => {
  const { service, session, backend, home } = await startInMemory([]);
  await session.ending;
  const folder = tempFolder();
  for (const name of ['a', 'b']) {
    mkdirSync(join(folder, name));
    writeFileSync(join(folder, name, 'same'), '');
  }
  truncateSync(join(folder, 'a', 'same'), COPY_LIMITS.bytes);
  writeFileSync(join(folder, 'more'), 'x');
  mkdirSync(join(folder, 'old'));
  writeFileSync(Buffer.from(join(folder, 'old', 'café'), 'latin1'), '');
  const refusals = {
    'its name is not UTF-8': { copy: [join(folder, 'old')] },
    'There is nothing to copy at': { copy: [join(folder, 'missing')] },
    'With more, the copies are over the limit': { copy: [join(folder, 'a'), join(folder, 'more')] },
    'Two copies would land as ~/same': { copy: [join(folder, 'a', 'same'), join(folder, 'b', 'same')] },
    'neither an address nor a copied file': { open: ['index.html'] },
    'There is no profile "work"': { profile: 'work' },
  };
  for (const [words, from] of Object.entries(refusals))
    await expect(service.sessions.start({ task: 'Go', settings: {}, from })).rejects.toThrow(words);
  expect([readdirSync(home.sessions).length, (await backend.list()).length]).toEqual([1, 1]);
});

it('refuses a sweep whose every run of a task would fail to start', async () => {
  const tasks = [{ name: 'Mail', instructions: 'Go', profile: 'work' }];
  const plan = { file: 'a.yaml', tasks, keeps: [1], repeat: 1, parallel: 1, settings: {} };
  await expect(workOut(findHome(tempFolder()), plan)).rejects.toThrow(
    '“Mail” cannot start. There is no profile "work"',
  );
});

it('refuses a folder to save in with nothing to save, before the run', async () => {
  await expect(planSaving(undefined, { saveTo: tempFolder() })).rejects.toThrow('Add --save PATH');
});

it('starts no desktop for a session that was still being made when the app quit', async () => {
  const { service, session, backend } = await startInMemory([]);
  await session.ending;
  const starting = service.sessions.start({ task: 'Go', settings: {}, from: { copy: [tempFolder()] } });
  await service.dispose();
  const late = await starting;
  await late.ending;
  expect(late.closing).toBeDefined();
  await late.closing;
  expect(await backend.list()).toEqual([]);
});

describe('what a desktop sends', () => {
  it('lands only in the new folder, with no link and no special mode', async () => {
    const [folder, archive] = [tempFolder(), join(tempFolder(), 'sent.tar')];
    const pack = tar.pack();
    pack.entry({ name: './out/', type: 'directory' });
    pack.entry({ name: './out/up', type: 'symlink', linkname: '..' });
    pack.entry({ name: './out/up/through', mode: 0o4777 }, 'first');
    pack.entry({ name: './out/up/through' }, 'second');
    pack.entry({ name: './out/../beside' }, 'x');
    pack.entry({ name: './out/a\\b' }, 'x');
    pack.entry({ name: './out/hard', type: 'link', linkname: archive });
    pack.finalize();
    await pipeline(pack, createWriteStream(archive));

    const skipped = ['up', 'up/through', '../beside', 'a\\b', 'hard'];
    expect(await unpackTo(archive, join(folder, 'out'))).toEqual({ files: 1, bytes: 5, skipped });
    expect(readdirSync(folder, { recursive: true }).sort()).toEqual(['out', 'out/up', 'out/up/through']);
    expect(readFileSync(join(folder, 'out/up/through'), 'utf8')).toBe('first');
    expect(statSync(join(folder, 'out/up/through')).mode & 0o7022).toBe(0);
  });

  it('is not taken for whole when it is cut short', async () => {
    const runner = { exec: async () => Readable.from([Buffer.alloc(1024)]) };
    await expect(packPath(runner, '~/out', async () => {})).rejects.toThrow(
      'before all the files had crossed',
    );
  });
});

it('gives a replaced profile a new version, and keeps no earlier content', async () => {
  const home = findHome(tempFolder());
  const profiles = new ProfileStore(home);
  const add = (name) => {
    writeFileSync(join(home.root, 'draft'), name);
    return profiles.add(name, join(home.root, 'draft'));
  };
  const [first, second] = [await add('work'), await add('Work')];
  expect(second.version).not.toBe(first.version);
  expect(await profiles.list()).toEqual([second]);
  await expect(profiles.checkName('WORK', false)).rejects.toThrow('already');
  await expect(profiles.checkName('../work', true)).rejects.toThrow('letters');
});
