export const EXIT = { ok: 0, failed: 1, usage: 2 } as const;

/** Text from a model or a log must not be able to drive the terminal. */
function printable(text: string): string {
  return text.replace(/(?!\n)[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, '\ufffd');
}

export function oneLine(text: string, length = 200): string {
  const characters = [...text.replace(/\s+/g, ' ').trim()];
  return characters.length > length ? `${characters.slice(0, length - 1).join('')}…` : characters.join('');
}

/** Progress and warnings. Standard output is kept for the result. */
export function note(text: string): void {
  process.stderr.write(`${printable(text.replace(/\t/g, '  ').replace(/\r\n/g, '\n'))}\n`);
}

export function print(text: string): void {
  process.stdout.write(`${printable(text)}\n`);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value)}\n`);
}

export interface Column<Row> {
  title: string;
  cell(row: Row): string;
  align?: 'right';
}

export function printTable<Row>(columns: Column<Row>[], rows: Row[]): void {
  const padded = columns.map(({ title, cell, align }) => {
    const cells = [title, ...rows.map(cell)];
    const width = cells.reduce((widest, each) => Math.max(widest, each.length), 0);
    return cells.map((each) => (align ? each.padStart(width) : each.padEnd(width)));
  });
  for (let line = 0; line <= rows.length; line++) {
    print(
      padded
        .map((cells) => cells[line])
        .join('  ')
        .trimEnd(),
    );
  }
}
