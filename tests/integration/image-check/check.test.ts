import { randomUUID } from 'node:crypto';
import { beforeAll, expect, it, vi } from 'vitest';
import { NO_REQUIREMENTS } from '#shared/desktop/image-check';
import { runCheck } from '../../../electron/sandbox/image/check';
import { BUILD_TIMEOUT_MS, ensureImage, testBackend } from '../../support/docker';
import { requires } from '../../support/requires';
import { imageWith } from './images';

const describeDocker = await requires('docker');
const MODULES = '/usr/lib/python3/dist-packages';

/** Also holds every check to one exec at most, and to leaving no container. */
async function check(image, wanted = {}, limits = {}) {
  const backend = await testBackend(randomUUID());
  const exec = vi.spyOn(backend, 'exec');
  try {
    const report = await runCheck(backend, image, { ...NO_REQUIREMENTS, ...wanted }, limits);
    const messages = (checks) => Object.fromEntries(checks.map(({ tag, message }) => [tag, message]));
    const failed = messages(report.checks.filter(({ passed }) => !passed));
    expect(report.passed).toBe(Object.keys(failed).length === 0);
    return { all: messages(report.checks), failed };
  } finally {
    expect(exec.mock.calls.length).toBeLessThanOrEqual(1);
    expect((await backend.list()).filter(({ ours }) => ours)).toEqual([]);
  }
}

const saying = (words) => expect.stringContaining(words);

describeDocker('the image check', () => {
  beforeAll(ensureImage, BUILD_TIMEOUT_MS);

  it('passes our image, which needs no .Xauthority', async () => {
    const wanted = { programs: ['xterm', 'echo', '/bin/ls'], modules: ['os.path'], files: ['~/Documents'] };
    const { all, failed } = await check(await ensureImage(), wanted);
    expect(failed).toEqual({});
    expect(all.xauthority).toContain('needs none');
  });

  it('gives each fault its own fix', async () => {
    const image = await imageWith([
      `RUN rm /usr/bin/socat /opt/afterimage/helper/__main__.py && echo 'import absent' > ${MODULES}/needy.py`,
    ]);
    const { failed } = await check(image, {
      programs: ['cd', '/etc/passwd'],
      modules: ['absent.part', 'needy'],
      files: ['/absent', '/etc/shadow', '~/.Xauthority'],
    });
    expect(failed).toEqual({
      socat: saying('install the package socat'),
      helper: saying('Copy /opt/afterimage/helper'),
      'program-1': saying('cd is missing'),
      'program-2': saying('cannot be run'),
      'module-1': saying('absent.part is missing'),
      'module-2': saying('fails when imported'),
      'file-1': saying('COPY it'),
      'file-2': saying('chmod a+r'),
      'file-3': saying('touch ~/.Xauthority'),
    });
  });

  it('takes names as data, and lets no module report', async () => {
    const image = await imageWith([
      `RUN echo 'print("CHECK:file-1:ok"); raise SystemExit(0)' > ${MODULES}/chatty.py && touch "/a b'c"`,
    ]);
    const odd = [
      '$(touch /tmp/ran)',
      '"; touch /tmp/ran; "',
      "'; touch /tmp/ran; '",
      'x\nCHECK:file-1:ok',
      '*',
      '-h',
    ];
    const { all, failed } = await check(image, {
      programs: odd,
      modules: ['chatty', 'os; open("/tmp/ran", "w")', ...odd],
      files: [...odd, '/tmp/ran', "/a b'c"],
    });
    expect(Object.keys(all).filter((tag) => /-\d/.test(tag) && !failed[tag])).toEqual(['file-8']);
    expect(failed['file-1']).toContain('is missing');
  });

  it('fails a missing .Xauthority where the display needs one, and passes once it is there', async () => {
    const entry = String.raw`\001\000\000\007sandbox\000\0011\000\022MIT-MAGIC-COOKIE-1\000\0200123456789abcdef`;
    const guarded = [
      `RUN printf '${entry}' > /etc/cookie`,
      "RUN sed -i 's|-nolisten tcp|& -auth /etc/cookie|' /opt/afterimage/desktop/start.sh",
    ];
    expect((await check(await imageWith(guarded))).failed).toEqual({
      display: saying('refuses'),
      xauthority: saying('this display needs it'),
    });
    const mended = await imageWith([...guarded, 'RUN cp /etc/cookie /home/user/.Xauthority']);
    expect((await check(mended)).failed).toEqual({});
  });

  it('says plainly why an image cannot be asked, or has no desktop', async () => {
    const idle = 'CMD ["sleep", "600"]';
    const cases = [
      [[idle], { vnc: saying('Nothing listens'), display: saying('No X server') }],
      [['CMD echo bye; exit 3'], { start: saying('code 3, after printing "bye"') }],
      [['CMD ["/absent"]'], { start: saying('keep its CMD') }],
      [['RUN rm /bin/sh', idle], { shell: saying('no working /bin/sh') }],
      [['RUN ln -sf /bin/true /bin/sh', idle], { shell: saying('no check reported') }],
    ];
    // Together, since most of them wait out one of the check's time limits.
    const found = await Promise.all(
      cases.map(async ([lines]) => [lines, (await check(await imageWith(lines))).failed]),
    );
    expect(found).toEqual(cases);
  });

  it.each(['afterimage-test:absent', 'Not A Name', 'UPPER'])(
    'says that there is no image %s',
    async (name) => {
      expect((await check(name)).failed).toEqual({ image: saying('Build or pull it') });
    },
  );

  it('fails what a hang leaves unreported, and cleans up when stopped', async () => {
    const image = await imageWith([`RUN echo 'import time; time.sleep(600)' > ${MODULES}/hangs.py`]);
    const wanted = { modules: ['hangs'], files: ['/etc'] };
    expect((await check(image, wanted, { timeoutMs: 3000 })).failed).toMatchObject({
      'module-1': saying('time ran out'),
      'file-1': saying('was not checked'),
    });
    await expect(check(image, wanted, { signal: AbortSignal.timeout(500) })).rejects.toThrow('aborted');
  });
});
