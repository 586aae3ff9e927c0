import { z } from 'zod';
import { type Json, objectsIn } from '../budget/json';
import { formatSize, type Size } from '../geometry';
import { Action } from './calls';
import { BASH_TIMEOUT_SECONDS, BashInput, EDITOR_NAME, EditorInput } from './inputs';

// The built-in tools as ordinary ones, for servers that lack them. Each schema is made from the one that
// checks the calls. Such servers turn a schema into a grammar or another maker's format, and many take
// neither unions nor tuples, so it is one flat object, and the description says which fields go together.

interface Field extends Json {
  anyOf?: Field[];
  prefixItems?: Field[];
  enum?: string[];
  const?: string;
  description?: string;
}

interface Shape {
  description?: string;
  properties: Record<string, Field>;
  required?: string[];
}

/** zod bounds every integer by what JavaScript can hold, which tells a model nothing. */
function boundsOf({ minimum, maximum }: Field): Json {
  const bounds = Object.entries({ minimum, maximum });
  return Object.fromEntries(bounds.filter(([, bound]) => Math.abs(Number(bound)) < Number.MAX_SAFE_INTEGER));
}

/** Null is left out: the checks take it only as another way to omit a field. */
function simplified(field: Field): Json {
  const value = field.anyOf?.find(({ type }) => type !== 'null') ?? field;
  const { prefixItems: items, enum: choices } = value;
  const description = field.description ?? value.description;
  return {
    type: [value.type].flat()[0],
    ...(choices && { enum: choices }),
    ...(items?.[0] && { items: simplified(items[0]), minItems: items.length, maxItems: items.length }),
    ...boundsOf(value),
    ...(description && { description }),
  };
}

function shapesOf(input: z.ZodType): Shape[] {
  const schema = z.toJSONSchema(input, { io: 'input' });
  return objectsIn(schema.oneOf ?? [schema]) as unknown as Shape[];
}

/** Where two shapes have a field of one name, the first with a description speaks for both. */
function fieldsOf(shapes: Shape[]): Record<string, Json> {
  const fields: Record<string, Json> = {};
  for (const [name, field] of shapes.flatMap(({ properties }) => Object.entries(properties)))
    if (!fields[name]?.description) fields[name] = simplified(field);
  return fields;
}

function choicesOf({ properties }: Shape, key: string): string[] {
  return properties[key]?.enum ?? [String(properties[key]?.const)];
}

/** Such as `key(text, repeat?): Presses a key.` */
function usageOf(shape: Shape, key: string): string {
  const names = Object.keys(shape.properties).filter((name) => name !== key);
  const fields = names.map((name) => (shape.required?.includes(name) ? name : `${name}?`));
  return `- ${choicesOf(shape, key).join(', ')}(${fields.join(', ')}): ${shape.description}`;
}

function toolWithChoices(name: string, purpose: string, input: z.ZodDiscriminatedUnion): Json {
  const key = input.def.discriminator;
  const shapes = shapesOf(input);
  const properties = {
    ...fieldsOf(shapes),
    [key]: { type: 'string', enum: shapes.flatMap((shape) => choicesOf(shape, key)) },
  };
  const required = Object.keys(properties).filter((field) =>
    shapes.every((shape) => shape.required?.includes(field)),
  );
  const usage = shapes.map((shape) => usageOf(shape, key));
  return {
    name,
    description: [purpose, `Each ${key} takes these fields, where ? marks an optional one:`, ...usage].join(
      '\n',
    ),
    input_schema: { type: 'object', properties, required },
  };
}

export function plainComputer(view: Size): Json {
  const purpose =
    `Uses the desktop's mouse, keyboard and screen. The screen is ${formatSize(view)} pixels: [0, 0] is its top ` +
    `left, and [${view.width - 1}, ${view.height - 1}] its bottom right. Give positions in those pixels, never as ` +
    'fractions or on another scale. Take a screenshot first, and aim at the middle of what you click.';
  return toolWithChoices('computer', purpose, Action);
}

export function plainBash(): Json {
  return {
    name: 'bash',
    description:
      'Runs a command in a bash shell on the desktop, without root, and returns what it printed. The folder and ' +
      `variables last from call to call. A command is ended after ${BASH_TIMEOUT_SECONDS} s, so start long jobs and ` +
      'graphical programs in the background, with &.',
    input_schema: { type: 'object', properties: fieldsOf(shapesOf(BashInput)) },
  };
}

export function plainEditor(): Json {
  return toolWithChoices(EDITOR_NAME, "Views, creates and edits the desktop's files.", EditorInput);
}
