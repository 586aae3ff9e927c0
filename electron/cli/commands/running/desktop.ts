import type { Command } from 'commander';
import { parseScreenSize } from '#shared/app/settings';
import type { Size } from '#shared/geometry';
import type { Keep } from '#shared/log/options';
import type { Provider } from '#shared/models/providers';
import { Service } from '../../../service/service';
import { startWebServer } from '../../../web/server';
import {
  addBaseUrlOption,
  addEngineOptions,
  type EngineFlags,
  jsonOption,
  keepOption,
  providerOption,
  wholeNumberOption,
} from '../../options/common';
import { networkOption } from '../../options/network';
import { addStartOptions, type StartFlags, takeStart } from '../../options/start';
import { note, print, printJson } from '../../output';
import { interruption } from '../../signals';

interface Options extends StartFlags, EngineFlags {
  keep?: Keep;
  provider?: Provider;
  model?: string;
  size?: Size;
  image?: string;
  network?: 'on' | 'off';
  port?: number;
  json?: boolean;
}

async function openDesktop(options: Options): Promise<void> {
  const [from, { port, json, network, ...flags }] = takeStart(options);
  const interrupted = interruption();
  const service = await Service.create();
  // A port that is taken must not cost a desktop.
  const server = await startWebServer(service, { port });
  try {
    const settings = { ...flags, network: network && network === 'on' };
    const { journal, ending } = await service.sessions.start({ task: null, settings, from });
    const { id } = journal.header;
    service.focus = id;
    note('Open this address in a browser on this computer. Ctrl+C closes the desktop, with its files.');
    if (json) printJson({ session: id, url: server.url });
    else print(server.url);
    const opened = await Promise.race([ending, interrupted]);
    if (opened?.outcome === 'failed') throw opened.cause ?? new Error(opened.reason);
    for (const remark of journal.conversation.transcript.prologue)
      if (remark.type === 'notice' && remark.level !== 'info') note(`warning: ${remark.text}`);
    if (opened?.outcome === 'finished') note('The desktop is ready.');
    await interrupted;
  } finally {
    await server.close();
    await service.dispose();
  }
}

export function addDesktop(program: Command): void {
  const command = program
    .command('desktop')
    .description('open a desktop with no task and no key, serve the app and print its address')
    .addOption(keepOption('send only the N most recent images'))
    .addOption(providerOption("where a later task's requests go (as the settings then say, unless given)"))
    .option('--model <id>', "a later task's model (as the settings then say, unless given)")
    .option('--size <WxH>', 'the screen', (input) => parseScreenSize(input, '--size'))
    .option('--image <name>', 'a Docker image of your own (the one in the settings, or else ours)')
    .addOption(networkOption());
  addStartOptions(addEngineOptions(addBaseUrlOption(command)))
    .addOption(wholeNumberOption('--port <P>', "the app's port (any free one unless given)", 0, 65_535))
    .addOption(jsonOption())
    .action(openDesktop);
}
