const grouped = new Intl.NumberFormat('en-US');
const threeDigits = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 3 });

export function formatCount(count: number): string {
  return grouped.format(count);
}

export function plural(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

function scaled(value: number, units: readonly string[]): string {
  const [unit, ...larger] = units;
  if (value >= 999.5 && larger.length > 0) return scaled(value / 1000, larger);
  return `${threeDigits.format(value)}${unit}`;
}

export function formatTokens(tokens: number): string {
  return scaled(tokens, ['', 'k', 'M']);
}

export function formatBytes(bytes: number): string {
  return scaled(bytes, [' B', ' kB', ' MB', ' GB']);
}

export function formatDollars(dollars: number): string {
  return `$${dollars.toFixed(dollars > 0 && dollars < 0.1 ? 4 : 2)}`;
}

/** For a whole session, where parts of a cent are noise, unless they are all that there is. */
export function formatSum(dollars: number): string {
  return dollars < 0.01 ? formatDollars(dollars) : `$${dollars.toFixed(2)}`;
}

export function formatPercent(share: number): string {
  return `${Math.round(100 * share)}%`;
}

export function oneLine(text: string, length = 200): string {
  const line = text.replace(/\s+/g, ' ').trim();
  if (line.length <= length) return line;
  // A character is at most two code units.
  const characters = [...line.slice(0, 2 * length + 1)];
  return characters.length > length ? `${characters.slice(0, length - 1).join('')}…` : line;
}

/** The first `length` characters, none cut in half, and an ellipsis if there are more. */
export function truncate(text: string, length: number): string {
  const characters = [...text.slice(0, 2 * length + 1)];
  return characters.slice(0, length).join('') + (characters.length > length ? '…' : '');
}
