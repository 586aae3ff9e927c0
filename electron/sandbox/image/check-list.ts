import type { CheckResult, Requirements } from '#shared/desktop/image-check';
import { HELPER, RUNTIME, VNC_SOCKET } from '../programs';
import { DESKTOP_WAIT_SECONDS, type Question, type Status } from './check-script';
import { STABLE_IMAGE } from './image';

type Messages = Partial<Record<Status, string>>;

/** A question for the image, and what each answer means. Any answer not listed is a failure. */
export interface Check extends Question {
  /** What is checked, as the start of a sentence. */
  title: string;
  passes: Messages;
  fails: Messages;
}

export const BUILD_FROM_OURS = `Build the image FROM ${STABLE_IMAGE}`;

const CREATE_XAUTHORITY =
  "Have the image's command write the display's cookie to ~/.Xauthority with `xauth add`, or start the X server without -auth.";

/** Quotes a name that could pass for part of the message, or for another line. */
function shown(name: string): string {
  return /^[\p{L}\p{N}_.+~/-]+$/u.test(name) ? name : JSON.stringify(name);
}

function program(tag: string, subject: string, fix: string): Check {
  const title = `The program ${shown(subject)}`;
  const fails = { missing: `${title} is missing, or cannot be run. ${fix}` };
  return { tag, probe: 'program', subject, title, passes: { ok: `${title} is installed.` }, fails };
}

function pythonModule(tag: string, subject: string, probe: 'module' | 'runtime_module', fix: string): Check {
  const title = `The Python module ${shown(subject)}`;
  const python = probe === 'module' ? 'python3' : RUNTIME;
  const fails = {
    missing: `${title} is missing. ${fix}`,
    broken: `${title} fails when imported. Import it with ${python} in the image to see why.`,
    untested: `${title} cannot be imported without ${python}. Add that to the image first.`,
  };
  return { tag, probe, subject, title, passes: { ok: `${title} imports.` }, fails };
}

function file(tag: string, subject: string, fix: string): Check {
  const title = `The file ${shown(subject)}`;
  const fails = {
    missing: `${title} is missing, or in a folder that uid 1000 cannot enter. ${fix}`,
    refused: `${title} cannot be read by uid 1000. Run chmod a+r on it in the Dockerfile.`,
  };
  return { tag, probe: 'file', subject, title, passes: { ok: `${title} is there.` }, fails };
}

const CONTENTS: Check[] = [
  program('bash', 'bash', "Claude's shell needs it: install the package bash."),
  program('socat', 'socat', 'It carries the screen: install the package socat.'),
  program('runtime', RUNTIME, `Install python3, and run: ln -s /usr/bin/python3 ${RUNTIME}`),
  pythonModule('xlib', 'Xlib', 'runtime_module', 'Mouse and keyboard need it: install python3-xlib.'),
  file('helper', `${HELPER}/__main__.py`, `Copy ${HELPER} from ${STABLE_IMAGE}.`),
];

const DESKTOP: Check[] = [
  {
    tag: 'vnc',
    probe: 'socket',
    subject: VNC_SOCKET,
    title: 'The VNC server',
    passes: { ok: `VNC listens on ${VNC_SOCKET}.` },
    fails: {
      missing: `Nothing listens on ${VNC_SOCKET} after ${DESKTOP_WAIT_SECONDS} s. ${BUILD_FROM_OURS} and keep its CMD, or start Xtigervnc with -rfbunixpath ${VNC_SOCKET}.`,
    },
  },
  {
    tag: 'display',
    probe: 'display',
    subject: '',
    title: 'The X display',
    passes: { ok: 'The X display takes input.' },
    fails: {
      refused: `The X display refuses uid 1000. ${CREATE_XAUTHORITY}`,
      broken: 'No X server with XTEST answers at DISPLAY. Set ENV DISPLAY to the one that the image starts.',
      untested: `The X display cannot be tried without ${RUNTIME} and Xlib. Add those first.`,
    },
  },
  {
    tag: 'xauthority',
    probe: 'xauthority',
    subject: '',
    title: 'The file .Xauthority',
    passes: {
      ok: 'The file .Xauthority is there.',
      unneeded:
        'There is no .Xauthority, and the display needs none. If a program insists on one, run: touch ~/.Xauthority',
      untested: 'There is no .Xauthority. That matters only if the display, once it works, asks for one.',
    },
    fails: { missing: `The file .Xauthority is missing, and this display needs it. ${CREATE_XAUTHORITY}` },
  },
];

function fileAdvice(path: string): string {
  return /(^|\/)\.Xauthority$/.test(path)
    ? 'An empty one satisfies most programs: as uid 1000, RUN touch ~/.Xauthority in the Dockerfile.'
    : 'COPY it there in the Dockerfile.';
}

/** The user's come last, since a module may need the display when it is imported. */
export function checksFor({ programs, modules, files }: Requirements): Check[] {
  return [
    ...CONTENTS,
    ...DESKTOP,
    ...[...new Set(programs)].map((name, index) =>
      program(`program-${index + 1}`, name, 'Install it in the Dockerfile, in a folder on PATH.'),
    ),
    ...[...new Set(modules)].map((name, index) =>
      pythonModule(`module-${index + 1}`, name, 'module', 'Install it in the Dockerfile, with apt or pip.'),
    ),
    ...[...new Set(files)].map((path, index) => file(`file-${index + 1}`, path, fileAdvice(path))),
  ];
}

/** A last line with no newline may have been cut short, and does not count. */
function statusesOf(tag: string, output: string): string[] {
  const prefix = `CHECK:${tag}:`;
  const wholeLines = output.split('\n').slice(0, -1);
  return wholeLines.filter((line) => line.startsWith(prefix)).map((line) => line.slice(prefix.length));
}

function messageFor(status: string, messages: Check['passes']): string | undefined {
  return new Map(Object.entries(messages)).get(status);
}

/** A check passes only if it is reported exactly once, with a status that it lists as a pass. */
export function readResults(checks: Check[], output: string, whySilent: string): CheckResult[] {
  return checks.map(({ tag, title, passes, fails }) => {
    const [status, ...repeats] = statusesOf(tag, output);
    if (status === undefined)
      return { tag, passed: false, message: `${title} was not checked: ${whySilent}` };
    const unclear = `${title} got no clear answer. Make sure that the image's /bin/sh is a POSIX shell.`;
    if (repeats.length > 0) return { tag, passed: false, message: unclear };
    const pass = messageFor(status, passes);
    return { tag, passed: pass !== undefined, message: pass ?? messageFor(status, fails) ?? unclear };
  });
}
