// Draws icon.png from icon.svg. Run it after changing the drawing: `npx tsx packaging/icon.ts`.
import { readFile, writeFile } from 'node:fs/promises';
import { Transformer } from '@napi-rs/image';
import { appPaths } from '../electron/paths';

const drawing = await readFile(appPaths.icon.replace(/png$/, 'svg'));
await writeFile(appPaths.icon, await Transformer.fromSvg(drawing).png());
