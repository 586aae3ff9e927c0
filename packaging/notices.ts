// Writes the notices of our dependencies into `out`. It runs after every build.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { appPaths } from '../electron/paths';
import { type Package, shippedPackages } from './packages';

const NOTICE_FILE = /^(licen[cs]e|notice|copying|copyright)/i;

/** Notices that a package keeps below its top folder. */
const FURTHER_FILES: Record<string, string[]> = {
  '@novnc/novnc': [
    'AUTHORS',
    'docs/LICENSE.MPL-2.0',
    'docs/LICENSE.BSD-3-Clause',
    'vendor/pako/LICENSE',
    'core/crypto/des.js',
  ],
};

const PREAMBLE = `Afterimage includes the packages below, unmodified, each under its own licence.
The source of each is the npm package of that name and version, and is also at the address given.
An installer also carries the notices of Electron and Chromium, as LICENSE.electron.txt and LICENSES.chromium.html.`;

/** Of a source file, the opening comment. */
function readNotice(path: string): string {
  const text = readFileSync(path, 'utf8');
  return (path.endsWith('.js') ? text.slice(0, text.indexOf('*/')) : text).trim();
}

function noticeOf({ folder, name, version, license, author, repository }: Package): string {
  const files = [
    ...readdirSync(folder).filter((file) => NOTICE_FILE.test(file)),
    ...(FURTHER_FILES[name] ?? []),
  ];
  if (!license && files.length === 0) throw new Error(`${name} states no licence, so it cannot be shipped.`);
  const facts = [
    `${name} ${version}`,
    license && `Licence: ${license}`,
    author && `Author: ${typeof author === 'string' ? author : author.name}`,
    repository && `Source: ${typeof repository === 'string' ? repository : repository.url}`,
  ];
  const texts = files.map((file) => `--- ${file}\n\n${readNotice(join(folder, file))}`);
  return [facts.filter(Boolean).join('\n'), ...texts].join('\n\n');
}

const notices = new Set(shippedPackages(appPaths.root).map(noticeOf));
const text = [PREAMBLE, ...notices].join(`\n\n${'='.repeat(80)}\n`);
writeFileSync(join(appPaths.root, 'out', 'THIRD-PARTY-NOTICES.txt'), `${text}\n`);
