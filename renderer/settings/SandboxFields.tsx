import { type ChangeEvent, type ReactNode, useState } from 'react';
import { ENGINE_NAMES, EngineKind, type Settings } from '#shared/app/settings';
import type { ImageReport, Requirements } from '#shared/desktop/image-check';
import { parsePackages } from '#shared/desktop/packages';
import { useApp } from '../state/app';
import { service } from '../state/link';
import { Checklist } from '../ui/Checklist';
import { Fold } from '../ui/forms/Fold';
import { Field, Problem, useSubmit } from '../ui/forms/fields';

const LISTS = [
  { name: 'programs', label: 'Programs' },
  { name: 'modules', label: 'Python modules' },
  { name: 'files', label: 'Files' },
] as const;

const WORDS = {
  docker: {
    field: 'dockerHost',
    label: 'Docker engine',
    placeholder: 'Found automatically',
    hint: 'A unix://, ssh:// or tcp:// address. Leave it empty to find the engine.',
    imagePlaceholder: 'Afterimage’s own',
    imageHint: 'Build your own FROM afterimage-sandbox:latest.',
    packagesHint: 'Added to that image, which is built once and reused.',
  },
  kubernetes: {
    field: 'namespace',
    label: 'Namespace',
    placeholder: 'The context’s own',
    hint: 'The cluster is the current context of KUBECONFIG, or of ~/.kube/config.',
    imagePlaceholder: 'registry.example.com/afterimage:1',
    imageHint: 'Push afterimage-sandbox:latest to a registry that the cluster can read.',
    packagesHint: 'A cluster builds no image. Leave this empty, and push one that has them.',
  },
} as const;

interface SandboxFieldsProps {
  draft: SandboxDraft;
  onChange(draft: SandboxDraft): void;
  /** A field that stands beside the packages. */
  children: ReactNode;
}

interface Binding {
  value: string;
  spellCheck: false;
  onChange(event: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>): void;
}

export function SandboxFields({ draft, onChange, children }: SandboxFieldsProps): ReactNode {
  const { image, requires, ...engine } = settingsOf(draft);
  const engineIsSaved = useApp((app) => isSameEngine(app.settings, engine));
  const words = WORDS[draft.engine];
  const docker = useApp((app) => app.readiness?.docker);
  const engineHint =
    docker?.ready && engineIsSaved
      ? `Using ${docker.product} at ${docker.address}, from ${docker.source}.`
      : words.hint;
  // A report is shown only beside the draft that it is about.
  const [checked, setChecked] = useState<{ draft: SandboxDraft; report: ImageReport }>();
  const check = useSubmit(async () => {
    setChecked(undefined);
    setChecked({
      draft,
      report: await service.call('checkImage', { image, requires, packages: parsePackages(draft.packages) }),
    });
  });
  const bind = (name: keyof SandboxDraft): Binding => ({
    value: draft[name],
    spellCheck: false,
    onChange: (event) => onChange({ ...draft, [name]: event.target.value }),
  });

  return (
    <>
      <div className="field-pair">
        <Field label="Desktops run on">
          {(control) => (
            <select
              {...control}
              value={draft.engine}
              onChange={(event) => onChange({ ...draft, engine: EngineKind.parse(event.target.value) })}
            >
              {EngineKind.options.map((kind) => (
                <option key={kind} value={kind}>
                  {ENGINE_NAMES[kind]}
                </option>
              ))}
            </select>
          )}
        </Field>
        <Field label={words.label} hint={engineHint}>
          {(control) => <input {...control} {...bind(words.field)} placeholder={words.placeholder} />}
        </Field>
      </div>
      <Field
        label="Desktop image"
        hint={engineIsSaved ? words.imageHint : 'Save the new engine before you check an image on it.'}
      >
        {(control) => (
          <div className="control-row">
            <input {...control} {...bind('image')} placeholder={words.imagePlaceholder} />
            <button
              type="button"
              className="button"
              disabled={check.busy || !engineIsSaved}
              onClick={check.submit}
            >
              {check.busy ? 'Checking…' : 'Check'}
            </button>
          </div>
        )}
      </Field>
      <div className="field-pair">
        <Field label="Extra Debian packages" hint={words.packagesHint}>
          {(control) => <input {...control} {...bind('packages')} placeholder="jq libreoffice-calc" />}
        </Field>
        {children}
      </div>
      <Fold title="What the image must have" startsOpen={Object.values(requires).flat().length > 0}>
        <div className="required-names">
          {LISTS.map(({ name, label }) => (
            <Field key={name} label={label}>
              {(control) => <textarea {...control} {...bind(name)} />}
            </Field>
          ))}
          <p className="hint">One to a line. A session starts only if all are there.</p>
        </div>
      </Fold>
      <Problem text={check.problem} />
      <div aria-live="polite">{checked?.draft === draft && <Checklist report={checked.report} />}</div>
    </>
  );
}

type EngineSettings = Pick<Settings, 'engine' | 'dockerHost' | 'namespace'>;
type SandboxSettings = EngineSettings & Pick<Settings, 'image' | 'requires'>;

export function isSameEngine(a: EngineSettings, b: EngineSettings): boolean {
  const { field } = WORDS[a.engine];
  return a.engine === b.engine && a[field] === b[field];
}

/** The sandbox's settings as they are typed: each list is one name to a line. */
export type SandboxDraft = EngineSettings & Record<'image' | 'packages' | keyof Requirements, string>;

function namesIn(lines: string): string[] {
  return lines.split('\n').flatMap((line) => line.trim() || []);
}

export function sandboxDraftOf({
  packages,
  engine,
  namespace,
  dockerHost,
  image,
  requires,
}: SandboxSettings & Pick<Settings, 'packages'>): SandboxDraft {
  const { programs, modules, files } = requires;
  return {
    engine,
    namespace,
    dockerHost,
    image,
    packages: packages.join(' '),
    programs: programs.join('\n'),
    modules: modules.join('\n'),
    files: files.join('\n'),
  };
}

export function settingsOf(draft: SandboxDraft): SandboxSettings {
  const { engine, namespace, dockerHost, image, programs, modules, files } = draft;
  const requires = { programs: namesIn(programs), modules: namesIn(modules), files: namesIn(files) };
  return {
    engine,
    namespace: namespace.trim(),
    dockerHost: dockerHost.trim(),
    image: image.trim(),
    requires,
  };
}
