import type { Excerpt } from '#shared/excerpt';
import type { Change, Fix } from '#shared/fixes/fix';
import { formatSaving, type Ranking } from '#shared/fixes/ranking';
import { describeChange } from '#shared/fixes/steady-prompt';
import { oneLine } from '#shared/format';

function indented(text: string): string[] {
  return text.split('\n').map((line) => line && `   ${line}`);
}

function excerptLine(sign: string, { before, changed, after }: Excerpt): string {
  return `${sign} ${oneLine(before + changed + after)}`;
}

function changeLines(change: Change): string[] {
  return [
    describeChange(change),
    ...indented(`${excerptLine('-', change.was)}\n${excerptLine('+', change.now)}`),
  ];
}

function fixLines(fix: Fix, index: number): string[] {
  const { title, changes = [], loses, how, command, code } = fix;
  const saving = formatSaving(fix);
  const body = [
    ...changes.flatMap(changeLines),
    loses,
    how,
    ...(command ? indented(command) : []),
    ...(code ? [...(command ? [''] : []), ...indented(code)] : []),
  ];
  return [`${index + 1}. ${title}${saving ? `: saves about ${saving}` : ''}.`, ...body.flatMap(indented), ''];
}

export function rankingLines({ fixes, verdict }: Ranking): string[] {
  return [...fixes.flatMap(fixLines), verdict];
}
