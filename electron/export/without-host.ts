import type { BodyLine } from '#shared/bodies/pieces';
import type { SessionEvent, StartChore } from '#shared/log/events';
import { utf8Length } from '#shared/log/wire';
import { KEY_VARIABLES } from '../secrets';
import type { Home } from '../store/home';
import { mapStartChores, mapStrings } from './rewrite';

const API_KEY = /sk-ant-[\w-]{8,}/g;
const SECRET_VARIABLES = [...KEY_VARIABLES, 'AWS_BEARER_TOKEN_BEDROCK'];
/** The length of a container's short id. Anything shorter could be an ordinary word. */
const SHORTEST_SECRET = 12;
/** An absolute path, in quotes or not, but no part of a web address. */
const PATH =
  /(?<=['"])(?:\/|[A-Z]:\\)[^'"\n]+(?=['"])|(?<=^|[\s(=])(?:(?:unix|npipe|file):\/\/|\/[^\s/]+\/|[A-Z]:\\)\S*[^\s.,:;)]/g;
const SOME_PATH = '[path]';

/** Of the same weight, since it may be part of a request. */
function mask(secret: string): string {
  return '*'.repeat(utf8Length(secret));
}

/** The app's own remarks quote the system's errors, which name files. No request holds them. */
function withoutPaths(event: SessionEvent, { root }: Home): SessionEvent {
  // A space would end a path early, and the data folder's may have one.
  const clean = (words: string): string => words.replaceAll(root, '/data/folder').replace(PATH, SOME_PATH);
  if (event.type === 'notice') return { ...event, text: clean(event.text) };
  if ('verdict' in event && event.verdict.result === 'error')
    return { ...event, verdict: { ...event.verdict, reason: clean(event.verdict.reason) } };
  return 'reason' in event && event.reason ? { ...event, reason: clean(event.reason) } : event;
}

function withoutSeal(event: SessionEvent): SessionEvent {
  if (!('sandbox' in event)) return event;
  const { seal: _seal, ...sandbox } = event.sandbox;
  return { ...event, sandbox };
}

/** Or a log that is made from the export could have a replay load the user's logins. */
function withoutVersion(chore: StartChore): StartChore {
  return chore.type === 'profile_loaded' ? { ...chore, version: '' } : chore;
}

function maskerFor(
  id: string,
  events: SessionEvent[],
  home: Home,
  written = (secret: string): string => secret,
): (text: string) => string {
  const containers = events.flatMap((event) =>
    event.type === 'desktop_opened' && event.container !== id
      ? [event.container, event.container.slice(0, SHORTEST_SECRET)]
      : [],
  );
  const secrets = [...SECRET_VARIABLES.map((name) => process.env[name] ?? ''), home.root, ...containers]
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .map(written);
  return (text) =>
    secrets.reduce((rest, secret) => rest.replaceAll(secret, mask), text).replace(API_KEY, mask);
}

/** What no export holds: the key, the containers' ids, the seal on its ports and hosts, and this machine's paths. */
export function withoutHost(id: string, events: SessionEvent[], home: Home): SessionEvent[] {
  return mapStrings(
    events.map((event) =>
      event.type === 'desktop_opened'
        ? { ...event, container: id }
        : withoutPaths(withoutSeal(mapStartChores(event, withoutVersion)), home),
    ),
    maskerFor(id, events, home),
  );
}

/** The same for stored bodies. Their pieces are JSON text, where a Windows path has its backslashes doubled. */
export function bodiesWithoutHost(lines: BodyLine[], home: Home): BodyLine[] {
  return mapStrings(
    lines,
    maskerFor('', [], home, (secret) => JSON.stringify(secret).slice(1, -1)),
  );
}
