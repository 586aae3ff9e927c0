import {
  createWriteStream,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { gather } from '../../../electron/export/contents';
import { unpackAtHome } from '../../../electron/sandbox/archives';
import { listCopies, packCopy } from '../../../electron/service/things/copies';
import { findHome } from '../../../electron/store/home';
import { cli } from '../../support/cli';
import { BUILD_TIMEOUT_MS, ensureImage, execIn } from '../../support/docker';
import { bash } from '../../support/fake-api';
import { useFakeApi } from '../../support/journal';
import { requires } from '../../support/requires';
import { createService, lastBlocks, until } from '../../support/service';
import { tempFolder } from '../../support/temp';

const describeDocker = await requires('docker');
const ODD = '-it\'s "ünï" $(x)\n.txt';
const settings = { network: false };

/** It starts late, logs in at /login, and notes the cookies of each request. */
const SERVER = `import http.server, time
class Site(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        print(self.path, self.headers["Cookie"], file=open("/tmp/seen", "a"), flush=True)
        self.send_response(200)
        if self.path == "/login":
            self.send_header("Set-Cookie", "lasting=hunter2; Max-Age=9999; HttpOnly")
            self.send_header("Set-Cookie", "passing=hunter3; HttpOnly; SameSite=Lax")
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(b"<title>Site</title>Hello")
time.sleep(1)
http.server.ThreadingHTTPServer(("127.0.0.1", 8000), Site).serve_forever()
`;

function makeProject() {
  const outside = tempFolder();
  const project = join(outside, 'project');
  mkdirSync(join(project, 'empty'), { recursive: true });
  writeFileSync(join(outside, 'secret'), 'not to be copied');
  writeFileSync(join(project, ODD), 'odd');
  writeFileSync(join(project, 'run.sh'), '#!/bin/sh\necho ran', { mode: 0o755 });
  symlinkSync(join(outside, 'secret'), join(project, 'link'));
  return project;
}

const ofType = ({ journal }, type) => journal.conversation.events.filter((event) => event.type === type);

describeDocker("a session that starts from the user's things", () => {
  beforeAll(ensureImage, BUILD_TIMEOUT_MS);

  it('has its copies, saves a folder at the end, and gives a new desktop the same without the originals', async () => {
    const [home, out, project] = [tempFolder(), tempFolder(), makeProject()];
    const look = { calls: [bash('cd ~/project; ./run.sh; cat ./-*; ls -d empty; cat link; cat ~/made')] };
    const api = await useFakeApi({ script: [look, { text: 'Done' }, look] });
    mkdirSync(join(out, 'project'));
    const from = ['--copy', project, '--setup', 'project/run.sh > made'];
    const save = ['--save', '~/project', '--save', 'nothing', '--save-to', out];

    const run = await cli(home, ['run', 'Look', '--network', 'off', ...from, ...save, '--json']);
    const saved = join(out, 'project (2)');
    expect(run).toMatchObject({ code: 1, json: { status: 'finished', saved: [saved] } });
    expect(run.json.container).toBeUndefined();
    expect(run.stderr).toMatch(/Left out.*"link".*There is nothing at nothing/s);
    expect(JSON.stringify(api.received[0].body)).toContain('~/project');
    const seen = lastBlocks(api)[0].content[0].text;
    expect(seen).toMatch(/^ran\noddempty\ncat: link: No such file.*\nran$/);
    expect(readdirSync(saved).sort()).toEqual(['empty', 'run.sh']);
    expect(statSync(join(saved, 'run.sh')).mode & 0o100).toBeTruthy();
    expect(readFileSync(join(home, 'sessions', run.json.session, 'events.jsonl'), 'utf8')).not.toContain(
      project,
    );

    rmSync(project, { recursive: true });
    expect((await cli(home, ['save', run.json.session, 'project', '--out', out])).stderr).toContain(
      'has no desktop',
    );
    expect(await cli(home, ['resume', run.json.session, 'Again'])).toMatchObject({ code: 0 });
    expect(lastBlocks(api)[0].content[0].text).toBe(seen);
  });

  it('goes on from a set-up command that failed, and a fork and a child get what it got', async () => {
    const project = makeProject();
    const look = { calls: [bash('project/run.sh; cat log')] };
    const api = await useFakeApi({ script: [look, { text: 'Done' }, look, { text: 'Done' }, look] });
    const { sessions } = await createService(findHome(tempFolder()));
    const setup = ['echo once >> log', 'test -e tried || { touch tried; false; }; true'];
    const session = await sessions.start({ task: 'Look', settings, from: { copy: [project], setup } });
    const shown = () => lastBlocks(api)[0].content[0].text;
    expect(await session.ending).toMatchObject({ reason: 'Set-up command 2 exited with status 1.' });
    rmSync(project, { recursive: true });
    const { id } = session.journal.header;
    await sessions.command(id, { type: 'resume' });
    await session.ending;
    expect(shown()).toBe('ran\nonce');

    const fork = await sessions.fork(id, { turn: 1 });
    await until(() => ofType(fork, 'rebuilt').length > 0);
    expect(ofType(fork, 'rebuilt')[0]).toMatchObject({
      actions: 3,
      problems: [expect.stringContaining('set-up')],
    });
    fork.handle({ type: 'resume' });
    await fork.ending;
    expect([api.received.length, shown()]).toEqual([4, 'ran\nonce']);

    await (await sessions.startChild(session.journal, { task: 'Look too', depth: 1 })).ending;
    expect([api.received.length, shown()]).toEqual([6, 'ran\nonce']);
  });

  it('opens a copied page with its query, and says when a copy meets a folder of its name', async () => {
    const page = join(tempFolder(), 'page.html');
    writeFileSync(page, 'Hello');
    await useFakeApi({ script: [] });
    const { sessions } = await createService(findHome(tempFolder()));
    const from = { copy: [page], open: ['page.html?a=1#top'] };
    const session = await sessions.start({ task: 'Look', settings, from });
    expect(await session.ending).toEqual({ outcome: 'finished' });
    const { sandbox } = session;
    expect(await execIn(sandbox.id, ['pgrep', '-af', 'page.html'])).toContain(
      'file:///home/user/page.html?a=1#top',
    );

    const archive = join(tempFolder(), 'copy.tar');
    await packCopy((await listCopies([page]))[0], createWriteStream(archive));
    await execIn(sandbox.id, ['sh', '-c', 'cd; rm page.html; mkdir -p page.html/inner']);
    await expect(unpackAtHome(sandbox, archive, new AbortController().signal)).rejects.toThrow(
      'Rename the one that you copy',
    );
  }, 120_000);

  it("keeps Firefox's logins in a profile that only its owner and no export has", async () => {
    const home = findHome(tempFolder());
    const server = join(tempFolder(), 'server.py');
    writeFileSync(server, SERVER);
    await useFakeApi({ script: [] });
    const { sessions } = await createService(home);
    async function visit(page, from) {
      const open = [`localhost:8000${page}`];
      const session = await sessions.start({
        task: 'Look',
        settings,
        from: { ...from, open, setup: ['python3 server.py &'] },
      });
      expect(await session.ending).toEqual({ outcome: 'finished' });
      return { session, seen: await execIn(session.sandbox.id, ['cat', '/tmp/seen']) };
    }

    const first = await visit('/login', { copy: [server] });
    expect(first.seen).toContain('/login None');
    const saving = ['profile', 'save', first.session.journal.header.id, 'Work'];
    expect(await cli(home.root, saving)).toMatchObject({ code: 0 });
    expect(await cli(home.root, saving)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('--replace'),
    });
    await first.session.close();
    const folder = join(home.root, 'profiles');
    const file = join(folder, readdirSync(folder)[0]);
    expect([statSync(folder).mode & 0o777, statSync(file).mode & 0o777]).toEqual([0o700, 0o600]);
    expect(readFileSync(file, 'latin1')).not.toMatch(/\.\/\.cache\/|\/\.parentlock\0|\/lock\0/);

    const { session, seen } = await visit('/account', { profile: 'work', copy: [server] });
    expect(seen).toMatch(/^\/account .*lasting=hunter2/);
    expect(seen).toMatch(/^\/account .*passing=hunter3/);
    await session.close();
    const [{ version }] = (await cli(home.root, ['profile', 'list', '--json'])).json;
    const exported = JSON.stringify(await gather(session.journal.folder, home, []));
    expect(exported).toContain('profile_loaded');
    expect(exported).not.toMatch(new RegExp(`hunter|${version}`));
    expect(readdirSync(join(session.journal.folder, 'supplies'))).toHaveLength(1);

    expect(await cli(home.root, ['profile', 'delete', 'Work'])).toMatchObject({ code: 0 });
    const fork = await sessions.fork(session.journal.header.id, { turn: 1 });
    await until(() => ofType(fork, 'rebuilt').length > 0);
    expect(ofType(fork, 'rebuilt')[0].problems[0]).toContain('"Work" has been deleted');
  }, 300_000);
});
