import type { Command } from 'commander';
import { InputError } from '#shared/errors';
import { plural } from '#shared/format';
import { formatSize } from '#shared/geometry';
import { describeReach } from '#shared/network/reach';
import {
  type Departure,
  describeDifference,
  describeTally,
  type Excuse,
  tallyOf,
} from '#shared/replay/departures';
import { describeCall } from '#shared/tools/calls';
import { Service } from '../../../service/service';
import type { HeldSession } from '../../../service/session/held-session';
import { type FollowOptions, seeThrough } from '../../follow';
import { addEngineOptions, type EngineFlags, jsonOption } from '../../options/common';
import { addReachOptions, type NetworkFlags, networkOption, reachFrom } from '../../options/network';
import { EXIT, note, print, printJson } from '../../output';
import { finalInterruption } from '../../signals';
import { needsImport } from '../../source';

type Options = FollowOptions & NetworkFlags & EngineFlags & { image?: string };

function departureToJson({ journal: { images } }: HeldSession, departure: Departure): object {
  const { turn, call, regions, recorded, replayed } = departure;
  const pictures = { recorded: images.pathOf(recorded), replayed: images.pathOf(replayed) };
  return { turn, action: describeCall(call), regions, ...pictures };
}

function excuseToJson({ journal: { images } }: HeldSession, excuse: Excuse): object {
  const { turn, call, regions, replayed } = excuse;
  return { turn, action: describeCall(call), regions, replayed: images.pathOf(replayed) };
}

async function replay(source: string, options: Options): Promise<void> {
  const interrupted = finalInterruption();
  const { home, library, sessions } = await Service.create();
  if (await needsImport(source, home))
    throw new InputError(`${source} is not a session yet. \`afterimage import\` gives it an id to replay.`);
  const recording = await library.resolve(source);
  const placement = { engine: options.engine, namespace: options.namespace, image: options.image };
  const session = await sessions.replay(recording, { ...placement, ...reachFrom(options) });
  const { header, conversation } = session.journal;
  const { image = 'the default image', size } = header.sandbox;
  note(
    `Replaying ${recording} in ${image}, ${formatSize(size)}, ${describeReach(conversation.run.sandbox ?? header.sandbox)}.`,
  );

  const { outcome, reason, container, closed } = await seeThrough(sessions, session, interrupted, options);
  const tally = tallyOf(conversation);
  const turns = conversation.turns.length;
  if (options.json) {
    const { compared, matched } = tally;
    const departures = tally.departures.map((departure) => departureToJson(session, departure));
    const excused = tally.excuses.map((excuse) => excuseToJson(session, excuse));
    const run = { session: header.id, recording, status: outcome, turns, reason, container };
    printJson({ ...run, compared, matched, departures, excused });
  } else {
    for (const each of tally.departures)
      print(`Turn ${each.turn} differs after ${describeCall(each.call)}: ${describeDifference(each)}`);
    for (const each of tally.excuses)
      print(`Turn ${each.turn}, excused as moving by itself: ${describeDifference(each)}`);
    print(`${header.id}: ${outcome} after ${plural(turns, 'turn')}. ${describeTally(tally)}.`);
  }
  // A departure is what a replay is there to find, so it is no failure.
  process.exitCode = outcome === 'finished' && closed ? EXIT.ok : EXIT.failed;
}

export function addReplay(program: Command): void {
  const command = program
    .command('replay')
    .description(
      "repeat a session's actions in a new desktop, with no key, and report where the screen differs",
    )
    .argument('<session>', 'its id ("list" shows them, with the samples) or folder')
    .addOption(networkOption('as in the recording unless set'))
    .option('--image <name>', 'another image, such as ours under the name that a cluster can pull')
    .option('--keep-sandbox', 'leave the container running at the end');
  addEngineOptions(addReachOptions(command)).addOption(jsonOption()).action(replay);
}
