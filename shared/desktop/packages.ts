import { z } from 'zod';
import { InputError } from '../errors';

const MOST_PACKAGES = 100;

/** Debian's rule for a name, but that it cannot end in a minus, which tells apt to remove the package. */
const NAME = /^[a-z0-9][a-z0-9+.-]{0,98}[a-z0-9+]$/;
const NOT_A_NAME = 'is not the name of a Debian package. Give one name with no version, such as jq';

const PackageName = z.string().trim().toLowerCase().regex(NAME, NOT_A_NAME);

export const Packages = z.array(PackageName);

/** Each name once and in order, so that the same set always makes the same image. */
export function packageSet(names: string[]): string[] {
  const checked = names.map((name) => {
    const { data } = PackageName.safeParse(name);
    if (data) return data;
    throw new InputError(`${JSON.stringify(name)} ${NOT_A_NAME}.`);
  });
  const set = [...new Set(checked)].sort();
  if (set.length <= MOST_PACKAGES) return set;
  throw new InputError(`Name at most ${MOST_PACKAGES} packages. For more, build an image of your own.`);
}

/** Reads names as they are typed, with spaces or commas between them. */
export function parsePackages(typed: string): string[] {
  return packageSet(typed.split(/[\s,]+/).filter(Boolean));
}
