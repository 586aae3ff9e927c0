import { type ReactNode, useEffect, useState } from 'react';
import { messageOf } from '#shared/errors';
import { formatBytes } from '#shared/format';
import { type ExampleFile, SWEEP_LIMITS } from '#shared/sweeps/order';
import { service } from '../state/link';
import { FilePicker } from '../ui/forms/FilePicker';
import { Field, Problem } from '../ui/forms/fields';

/** What tasks are called that came from no file. */
export const PASTED = 'tasks.yaml';

export const EXAMPLE_TASK = `instructions: Write "hello" into hello.txt in Documents.
check: grep -q hello ~/Documents/hello.txt`;

async function textOf(file: File): Promise<string> {
  if (file.size > SWEEP_LIMITS.fileBytes)
    throw new Error(
      `${file.name} is over ${formatBytes(SWEEP_LIMITS.fileBytes)}. Split it into smaller files.`,
    );
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = { '255,254': 'utf-16le', '254,255': 'utf-16be' }[bytes.subarray(0, 2).join()] ?? 'utf-8';
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`${file.name} is not UTF-8 text. Save it as UTF-8.`);
  }
}

interface TaskFileFieldProps {
  source: string;
  onSource(source: string): void;
  onName(file: string): void;
  children: ReactNode;
}

export function TaskFileField({ source, onSource, onName, children }: TaskFileFieldProps): ReactNode {
  const [examples, setExamples] = useState<ExampleFile[]>([]);
  const [problem, setProblem] = useState<string>();
  useEffect(() => {
    service.call('listExamples', {}).then(setExamples, (error: unknown) => setProblem(messageOf(error)));
  }, []);

  function take(chosen: ExampleFile | undefined): void {
    if (!chosen) return;
    setProblem(undefined);
    onName(chosen.file);
    onSource(chosen.source);
  }

  function read([file]: File[]): void {
    if (!file) return;
    textOf(file).then(
      (text) => take({ file: file.name, source: text }),
      (error: unknown) => setProblem(messageOf(error)),
    );
  }

  return (
    <div className="task-file">
      <Field label="Tasks, in YAML or JSON">
        {(control) => (
          <textarea
            {...control}
            required
            spellCheck={false}
            placeholder={EXAMPLE_TASK}
            value={source}
            onChange={({ target }) => {
              if (!source || !target.value) onName(PASTED);
              onSource(target.value);
            }}
          />
        )}
      </Field>
      <div className="control-row">
        <FilePicker takes="file" accept=".yaml,.yml,.json" onPick={read}>
          Choose a file…
        </FilePicker>
        <select
          aria-label="Example"
          value=""
          onChange={({ target }) => take(examples.find(({ file }) => file === target.value))}
        >
          <option value="">Use an example…</option>
          {examples.map(({ file }) => (
            <option key={file}>{file}</option>
          ))}
        </select>
      </div>
      <Problem text={problem} />
      {children}
    </div>
  );
}
