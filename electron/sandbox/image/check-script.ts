import { RUNTIME } from '../programs';

export const DESKTOP_WAIT_SECONDS = 10;

/** The name of a function in the script. */
type Probe = 'program' | 'module' | 'runtime_module' | 'file' | 'socket' | 'display' | 'xauthority';

export interface Question {
  /** Always our own text, and with the status all that the script prints. */
  tag: string;
  probe: Probe;
  subject: string;
}

/** What a probe's exit code means. Any other code is `broken`. */
const EXIT = { ok: 0, missing: 10, unneeded: 11, refused: 12, untested: 13 } as const;
export type Status = keyof typeof EXIT | 'broken';

const IMPORT_MODULE = `
import importlib, os, sys
name = sys.argv[1]
try:
    importlib.import_module(name)
except ModuleNotFoundError as error:
    os._exit(${EXIT.missing} if (name + ".").startswith(str(error.name) + ".") else 1)
except BaseException:
    os._exit(1)
os._exit(0)
`;

const OPEN_DISPLAY = `
import re, sys
try:
    from Xlib.display import Display
except ImportError:
    sys.exit(${EXIT.untested})
try:
    sys.exit(0 if Display().has_extension("XTEST") else 1)
except Exception as error:
    sys.exit(${EXIT.refused} if re.search("auth|no protocol specified", repr(error), re.I) else 1)
`;

/** POSIX sh. A probe's own output is discarded, so that nothing it runs can report for another. */
const SCRIPT = `
# Not "command -v", which also accepts builtins and files that cannot be run.
probe_program() {
  case $1 in */*) [ -f "$1" ] && [ -x "$1" ] && return; return ${EXIT.missing} ;; esac
  set -f; IFS=:
  for folder in $PATH; do [ -f "$folder/$1" ] && [ -x "$folder/$1" ] && return; done
  return ${EXIT.missing}
}
with_python() {
  (probe_program "$1") || return ${EXIT.untested}
  "$@"
}
probe_module() { with_python python3 -c '${IMPORT_MODULE}' "$1"; }
probe_runtime_module() { with_python ${RUNTIME} -c '${IMPORT_MODULE}' "$1"; }
probe_file() {
  case $1 in "~") set -- "$HOME" ;; "~/"*) set -- "$HOME/\${1#??}" ;; esac
  [ -e "$1" ] || return ${EXIT.missing}
  [ -r "$1" ] || return ${EXIT.refused}
}
probe_socket() {
  tries=${DESKTOP_WAIT_SECONDS * 50}
  until [ -S "$1" ]; do
    [ $((tries -= 1)) -gt 0 ] || return ${EXIT.missing}
    sleep 0.02
  done
}
probe_display() { with_python ${RUNTIME} -c '${OPEN_DISPLAY}'; }
# Only the display can say whether the file is needed.
probe_xauthority() {
  [ -f "\${XAUTHORITY:-$HOME/.Xauthority}" ] && return
  probe_display
  case $? in
    ${EXIT.ok}) return ${EXIT.unneeded} ;;
    ${EXIT.refused}) return ${EXIT.missing} ;;
    *) return ${EXIT.untested} ;;
  esac
}

while [ $# -gt 0 ]; do
  ("probe_$2" "$3") </dev/null >/dev/null 2>&1
  case $? in
    ${Object.entries(EXIT)
      .map(([status, code]) => `${code}) status=${status} ;;`)
      .join(' ')}
    *) status=broken ;;
  esac
  echo "CHECK:$1:$status"
  shift 3
done
`;

/** Names travel as arguments, so the shell never reads them as code. */
export function checkCommand(questions: Question[]): string[] {
  const words = questions.flatMap(({ tag, probe, subject }) => [tag, probe, subject]);
  return ['/bin/sh', '-c', SCRIPT, 'check', ...words];
}
