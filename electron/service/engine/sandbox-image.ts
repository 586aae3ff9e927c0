import { type ImageReport, NO_REQUIREMENTS, type Requirements } from '#shared/desktop/image-check';
import { packageSet } from '#shared/desktop/packages';
import type { SandboxOptions } from '#shared/log/events';
import type { Wait } from '../../patience';
import type { Backend } from '../../sandbox/backend';
import { BuildFailed, ImageCheckFailed, requireImage, SandboxError } from '../../sandbox/errors';
import { runCheck } from '../../sandbox/image/check';
import { DEFAULT_CONTEXT, defaultImage, findImageId, hasImage } from '../../sandbox/image/image';
import { dockerfileFor, explainFailure, withContext } from '../../sandbox/image/packages';
import { withEngine } from '../../sandbox/waiting';
import type { Home } from '../../store/home';
import { callerFor, type EngineChoice, findEngine } from './desktops';
import { PassRecord } from './pass-record';
import { type Asker, SharedWork } from './shared-work';

type OnActivity = Asker['onActivity'];
/** An empty name stands for our image. */
type Recipe = Pick<SandboxOptions, 'image' | 'packages'>;

/** A step may print nothing while it downloads or stores a large file. */
const BUILD_DEADLINE_MS = 5 * 60_000;

/** Sessions that start together, as in a parallel sweep, share one build and one check. */
const BUILDS = new SharedWork<string>('the sandbox image to be built');
const CHECKS = new SharedWork<ImageReport | undefined>('the image to be checked');

export async function isDefaultImageBuilt(backend: Backend): Promise<boolean> {
  return hasImage(backend, await defaultImage(DEFAULT_CONTEXT));
}

/** Returns the image's name. */
async function build(backend: Backend, contextDir: string, asker: Asker): Promise<string> {
  const buildImage = backend.buildImage?.bind(backend);
  if (!buildImage)
    throw new BuildFailed(
      `${backend.name} cannot build images. Run \`afterimage sandbox build\` with Docker, push the image that it names to a registry, and give that as the image.`,
    );
  const follow = (wait: Wait): Promise<string> =>
    buildImage(
      contextDir,
      (progress) => {
        wait.onProgress();
        asker.onActivity({ kind: 'building', ...progress });
      },
      wait.signal,
    );
  const caller = { ...callerFor(asker), deadlineMs: BUILD_DEADLINE_MS };
  return withEngine(backend, 'build the sandbox image', follow, caller);
}

async function findOrBuild(backend: Backend, contextDir: string, asker: Asker): Promise<string> {
  const name = await defaultImage(contextDir);
  return (await hasImage(backend, name, callerFor(asker))) ? name : build(backend, contextDir, asker);
}

export function buildDefaultImage(
  backend: Backend,
  onActivity: OnActivity,
  signal?: AbortSignal,
): Promise<string> {
  return build(backend, DEFAULT_CONTEXT, { onActivity, signal });
}

/** Ours is built on its first use. */
function ourImage(backend: Backend, asker: Asker): Promise<string> {
  return BUILDS.run(backend.info.address, (all) => findOrBuild(backend, DEFAULT_CONTEXT, all), asker);
}

async function addPackages(
  backend: Backend,
  name: string,
  packages: string[],
  asker: Asker,
): Promise<string> {
  // Looked up first, since a build would pull an image that the engine lacks.
  const id = await findImageId(backend, name, callerFor(asker));
  if (id === undefined)
    throw new SandboxError(
      `${backend.name} has no image named ${name} to add packages to. Build or pull it, then try again.`,
    );
  const output: string[] = [];
  const onActivity: OnActivity = (activity) => {
    if (activity?.kind === 'building') output.push(activity.line);
    asker.onActivity(activity);
  };
  return withContext(dockerfileFor({ name, id }, packages), (contextDir) =>
    findOrBuild(backend, contextDir, { ...asker, onActivity }),
  ).catch((error: unknown) => {
    throw explainFailure(error, output, name);
  });
}

/** The name of the image, ours unless one is given, with the packages in it. What is missing is built. */
export async function imageFor(backend: Backend, recipe: Recipe, asker: Asker): Promise<string> {
  const packages = packageSet(recipe.packages ?? []);
  if (packages.length > 0 && !backend.buildImage)
    throw new SandboxError(
      `${backend.name} cannot build images, so it cannot add packages. Run \`afterimage sandbox build --package ${packages.join(' --package ')}\` with Docker, push the image that it names to a registry, and give that as the image, with no packages.`,
    );
  requireImage(backend, recipe.image);
  const base = recipe.image || (await ourImage(backend, asker));
  if (packages.length === 0) return base;
  const key = JSON.stringify([backend.info.address, base, packages]);
  return BUILDS.run(key, (all) => addPackages(backend, base, packages, all), asker);
}

async function findRecord(
  home: Home,
  backend: Backend,
  image: string,
  requires: Requirements,
  asker: Asker,
): Promise<PassRecord | undefined> {
  const id = await findImageId(backend, image, callerFor(asker));
  return id === undefined ? undefined : new PassRecord(home, id, requires);
}

/** Checks afresh, whatever is remembered. */
export async function checkImage(
  home: Home,
  recipe: Recipe & EngineChoice,
  requires: Requirements,
  onActivity: OnActivity = (): void => {},
  signal?: AbortSignal,
): Promise<ImageReport> {
  const asker = { onActivity, signal };
  const backend = await findEngine(home, recipe, { signal });
  const name = await imageFor(backend, recipe, asker);
  const record = await findRecord(home, backend, name, requires, asker);
  onActivity({ kind: 'checking' });
  const report = await runCheck(backend, name, requires, callerFor(asker));
  await record?.save(report.passed);
  return report;
}

/** The name of the image that a session asks for, once it is known to have what the session needs. */
export async function prepareImage(
  home: Home,
  backend: Backend,
  { image, packages, requires = NO_REQUIREMENTS }: SandboxOptions,
  asker: Asker,
): Promise<string> {
  const name = await imageFor(backend, { image, packages }, asker);
  // Our own image meets our own checks: its tag holds the hash of the files that the tests check.
  if (!image && Object.values(requires).flat().length === 0) return name;

  const checkUnlessPassed = async (all: Asker): Promise<ImageReport | undefined> => {
    const record = await findRecord(home, backend, name, requires, all);
    if (record?.passed) return undefined;
    all.onActivity({ kind: 'checking' });
    const report = await runCheck(backend, name, requires, callerFor(all));
    await record?.save(report.passed);
    return report;
  };
  const key = JSON.stringify([home.root, backend.info.address, name, requires]);
  const report = await CHECKS.run(key, checkUnlessPassed, asker);
  if (report && !report.passed) throw new ImageCheckFailed(report);
  return name;
}
