import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';

export interface Package {
  folder: string;
  name: string;
  version: string;
  license?: string;
  author?: string | { name: string };
  repository?: string | { url: string };
  dependencies?: Record<string, string>;
  optionalDependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
}

const SOURCE_FOLDERS = ['electron', 'renderer', 'shared'];
const IMPORTED_PACKAGE = /\b(?:from|import)[ (]'((?:@[\w.-]+\/)?[\w.-]+)/g;

function readPackage(folder: string): Package {
  return { ...JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')), folder };
}

/** Undefined for an optional package that this system does not get. */
function findPackage(name: string, from: Package): Package | undefined {
  // With a file's name after it, a package that is called like one of Node's own modules is still looked for.
  const places = createRequire(join(from.folder, 'package.json')).resolve.paths(`${name}/package.json`) ?? [];
  const folder = places.map((modules) => join(modules, name)).find((path) => existsSync(path));
  return folder === undefined ? undefined : readPackage(folder);
}

/** The development dependencies that our source imports, which the build therefore bundles. */
function bundledNames({ folder, devDependencies = {} }: Package): string[] {
  const imported = SOURCE_FOLDERS.flatMap((source) =>
    readdirSync(join(folder, source), { recursive: true, encoding: 'utf8' })
      .filter((file) => /\.tsx?$/.test(file))
      .flatMap((file) => [...readFileSync(join(folder, source, file), 'utf8').matchAll(IMPORTED_PACKAGE)])
      .map(([, name]) => name),
  );
  // Electron is the host, and brings its own notices.
  return Object.keys(devDependencies).filter((name) => imported.includes(name) && name !== 'electron');
}

/** Every package whose code reaches a user: bundled, or installed beside the app. */
export function shippedPackages(root: string): Package[] {
  const found = new Map<string, Package>();
  function visit(from: Package, also: string[] = []): void {
    for (const name of [...Object.keys({ ...from.dependencies, ...from.optionalDependencies }), ...also]) {
      const next = findPackage(name, from);
      if (!next || found.has(next.folder)) continue;
      found.set(next.folder, next);
      visit(next);
    }
  }
  const app = readPackage(root);
  visit(app, bundledNames(app));
  return [...found.values()].sort((a, b) => a.name.localeCompare(b.name, 'en'));
}
