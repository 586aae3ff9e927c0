import { Argument, Option } from 'commander';
import { InputError } from '#shared/errors';

export function sourceArgument(syntax = '<source>'): Argument {
  return new Argument(
    syntax,
    `a session id ("sample" is bundled), a session folder, a .zip export, or another agent's log`,
  );
}

export function jsonOption(): Option {
  return new Option('--json', 'print the result as one JSON value');
}

export function wholeNumberOption(
  flags: string,
  description: string,
  least = 1,
  most = Number.MAX_SAFE_INTEGER,
): Option {
  const option = new Option(flags, description);
  const range = most === Number.MAX_SAFE_INTEGER ? `${least} or more` : `from ${least} to ${most}`;
  return option.argParser((input) => {
    const number = /^\d+$/.test(input) ? Number(input) : Number.NaN;
    if (number >= least && number <= most) return number;
    throw new InputError(`${option.long} is ${JSON.stringify(input)}. Give a whole number, ${range}.`);
  });
}
