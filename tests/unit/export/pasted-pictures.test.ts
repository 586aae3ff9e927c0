import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { stringify } from 'yaml';
import { base64Length } from '#shared/findings/pasted-base64';
import { jsonLength } from '#shared/log/wire';
import { gather } from '../../../electron/export/contents';
import { withoutScreenshots } from '../../../electron/export/without-screenshots';
import { findHome } from '../../../electron/store/home';
import { SEED } from '../../support/arbitraries';
import { writeWordy } from '../../support/sessions/exported';
import { tempFolder } from '../../support/temp';

const STARTS = ['89504e470d0a1a0a00', 'ffd8ffe0', 'ffd8ffdb', '474946383961', '52494646'];

function base64Of(start, seed, outputLength) {
  const noise = createHash('shake256', { outputLength }).update(String(seed)).digest();
  return Buffer.concat([Buffer.from(start, 'hex'), noise]).toString('base64');
}

const cut = (text, width) => text.match(new RegExp(`.{1,${width}}`, 'g'));
const joined = (glue) => (data, width) => cut(data, width).join(glue);
const prefixed = (prefix) => (data, width) =>
  cut(data, width)
    .map((line, index) => prefix(index + 1) + line)
    .join('\n');

const LAYOUTS = {
  line: (data) => data,
  url: (data) => `<img src="data:image/png;base64,${data}">`,
  lf: joined('\n'),
  crlf: joined('\r\n'),
  spaces: joined(' '),
  indented: joined('\n            '),
  tabs: joined('\n\t\t'),
  continued: joined('\\\n    '),
  added: joined('" +\n  "'),
  bytes: joined("'\n  b'"),
  list: (data, width) => JSON.stringify(cut(data, width), null, 2),
  yaml: (data, width) => stringify({ a: { b: cut(data, width).join('\n') } }),
  folded: (data, width) => cut(`${'x'.repeat(width - 3)} ${data}`, width).join('\n'),
  quoted: prefixed(() => '> '),
  comment: prefixed(() => '// '),
  numbered: prefixed((number) => `${String(number).padStart(6)}\t`),
  logged: prefixed((number) => `12:00:${number} INFO agent: `),
};
const slashed = (text) => JSON.stringify(text).replaceAll('/', '\\/');
const ESCAPINGS = {
  none: (text) => text,
  json: JSON.stringify,
  slashed,
  twice: (text) => slashed(slashed(text)),
  unicode: (text) => JSON.stringify(text).replaceAll('+', '\\u002B').replaceAll('=', '\\u003d'),
  percent: (text) => text.replace(/[/+=\n]/g, encodeURIComponent),
  html: (text) => text.replaceAll('/', '&#x2F;').replaceAll('+', '&#43;'),
  urlSafe: (text) => text.replaceAll('/', '_').replaceAll('+', '-'),
};

const pasted = fc.record({
  start: fc.constantFrom(...STARTS),
  seed: fc.nat(),
  bytes: fc.integer({ min: 900, max: 1500 }),
  width: fc.constantFrom(60, 64, 72, 76, 80, 120),
  layout: fc.constantFrom(...Object.keys(LAYOUTS)),
  escaping: fc.constantFrom(...Object.keys(ESCAPINGS)),
});
const blank = (text) => withoutScreenshots([{ type: 'notice', text }])[0].text;
const stretchesIn = (text, data) =>
  cut(data.slice(16), 8).filter((part) => part.length === 8 && text.includes(part));

it('blanks and counts a picture however it is wrapped and escaped, and keeps its weight and the words around it', () => {
  fc.assert(
    fc.property(pasted, ({ start, seed, bytes, width, layout, escaping }) => {
      const data = base64Of(start, seed, bytes);
      const text = `Here it is: ${ESCAPINGS[escaping](LAYOUTS[layout](data, width))}\nThat was the picture.`;
      const blanked = blank(text);
      // After a logger's words, a short last line with no padding cannot be told from more words.
      const pixels = layout === 'logged' ? data.slice(0, -56) : data;
      expect(stretchesIn(text, pixels).length).toBeGreaterThan(50);
      expect(stretchesIn(blanked, pixels)).toEqual([]);
      expect(blanked).toMatch(/^Here it is: .*\nThat was the picture\.$/s);
      expect(jsonLength(blanked)).toBe(jsonLength(text));
      expect(base64Length(text)).toBeGreaterThanOrEqual(pixels.length - 2);
    }),
    { ...SEED, numRuns: 600 },
  );
});

it('counts long base64 that is no picture, escaped or indented', () => {
  const data = base64Of('00', 1, 1499);
  for (const text of [slashed(data), LAYOUTS.indented(data, 64)]) {
    expect(base64Length(text)).toBeGreaterThanOrEqual(data.length);
    expect(blank(text)).toBe(text);
  }
});

it.each(['', '/9j/4AAQ\n'])('measures a line of 20 MB after %j', (start) => {
  const text = start + 'AbC1'.repeat(5e6);
  expect(base64Length(text)).toBe(text.length);
});

it.each([
  '/var/folders/9j/k2x8_1qd5fz7v3m0w6t4hn9r0000gn/T/some-tool-of-ours/and-its-output-folder/shot.png',
  'A PNG starts with iVBORw0KGgo, and a JPEG with /9j/.',
  `${createHash('sha256').digest('hex')}\n`.repeat(40),
  '/usr/lib/Python3/site-packages/a_package_with_a_long_name/and/its/modules\n'.repeat(40),
])('finds none in ordinary text: %#', (text) => {
  expect([base64Length(text), blank(text)]).toEqual([0, text]);
});

it('hands a page or a zip no JPEG that a tool printed', async () => {
  const data = base64Of('ffd8ffe0', 1, 1200);
  const root = tempFolder();
  const folder = await writeWordy(root, 'wordy', { words: `${slashed(data)} and ${LAYOUTS.yaml(data, 76)}` });
  const exported = async (leaveOut) =>
    JSON.stringify((await gather(folder, findHome(root), leaveOut)).sessions);
  expect(stretchesIn(await exported([]), data)).not.toEqual([]);
  expect(stretchesIn(await exported(['screenshots']), data)).toEqual([]);
});
