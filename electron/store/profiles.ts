import { randomUUID } from 'node:crypto';
import { rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { type Profile, ProfileName } from '#shared/desktop/things';
import { InputError } from '#shared/errors';
import { ensureFolder, ifMissing, move, namesIn } from './files';
import type { Home } from './home';

const FILE_NAME = /^([0-9a-f-]{36})\.(.+)\.tar$/;

function sameName(one: string, other: string): boolean {
  return one.toLowerCase() === other.toLowerCase();
}

/**
 * Saved home folders. They can hold logins, so no session has a copy: deleting a profile deletes them.
 * A file is named after its version too, so whoever opens one gets the content that they mean.
 */
export class ProfileStore {
  private readonly folder: string;

  constructor({ root }: Pick<Home, 'root'>) {
    this.folder = join(root, 'profiles');
  }

  /** Newest first. */
  async list(): Promise<Profile[]> {
    const profiles: Profile[] = [];
    for (const file of await namesIn(this.folder)) {
      const [, version, name] = FILE_NAME.exec(file) ?? [];
      const entry = await stat(join(this.folder, file)).catch(ifMissing);
      if (version && name && entry)
        profiles.push({ name, version, bytes: entry.size, savedAt: Math.round(entry.mtimeMs) });
    }
    return profiles.sort((a, b) => b.savedAt - a.savedAt);
  }

  async find(name: string): Promise<Profile | undefined> {
    return (await this.list()).find((each) => sameName(each.name, name));
  }

  async get(name: string): Promise<Profile> {
    const profile = await this.find(name);
    if (profile) return profile;
    const names = (await this.list()).map((each) => each.name).join(', ');
    const next = names ? `Choose one of: ${names}` : 'Save one with: afterimage profile save SESSION NAME';
    throw new InputError(`There is no profile ${JSON.stringify(name)}. ${next}`);
  }

  /** Throws if a profile cannot be saved under this name. */
  async checkName(name: string, replace: boolean): Promise<void> {
    const problem = ProfileName.safeParse(name).error?.issues[0];
    if (problem) throw new InputError(problem.message);
    if (!replace && (await this.find(name)))
      throw new InputError(`There is a profile "${name}" already. Choose another name, or add --replace.`);
  }

  /** Takes an owner-only archive on the same disk. An earlier one of that name goes only once this is in place. */
  async add(name: string, archive: string): Promise<Profile> {
    const earlier = await this.pathsOf(name);
    await ensureFolder(this.folder);
    await move(archive, this.pathOf({ name, version: randomUUID() }));
    for (const path of earlier) await rm(path, { force: true });
    return this.get(name);
  }

  async delete(name: string): Promise<void> {
    await this.get(name);
    for (const path of await this.pathsOf(name)) await rm(path, { force: true });
  }

  pathOf({ name, version }: Pick<Profile, 'name' | 'version'>): string {
    return join(this.folder, `${version}.${name}.tar`);
  }

  private async pathsOf(name: string): Promise<string[]> {
    return (await this.list()).filter((each) => sameName(each.name, name)).map((each) => this.pathOf(each));
  }
}
