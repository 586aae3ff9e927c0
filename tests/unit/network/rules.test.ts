import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { InputError } from '#shared/errors';
import { covers, formatHostRule, type HostRule, parseHostRule } from '#shared/network/hosts';
import { describeReach, flagsFor, readReach } from '#shared/network/reach';
import { isPublic } from '../../../electron/sandbox/network/addresses';
import { forwardedPorts, proxyEnvironment } from '../../../electron/sandbox/network/environment';
import { admit } from '../../../electron/sandbox/network/policy';

// Nothing here opens a connection or asks a name server.

describe('an allowed host', () => {
  test.each([
    [' Example.COM. ', 'example.com'],
    ['https://Example.com:8443/', 'example.com:8443'],
    ['*.Bücher.example', '*.xn--bcher-kva.example'],
    ['0x7f.1', '127.0.0.1'],
    ['2130706433:80', '127.0.0.1:80'],
    ['0:0::1', '[::1]'],
  ])('%j is %s', (input, spelled) => expect(formatHostRule(parseHostRule(input))).toBe(spelled));

  test.each([
    ['*', /turn the network on/],
    ['https://example.com/docs', /no path: example.com\./],
    ['10.0.0.0/8', /each address by itself/],
    ['3000', /forward 3000 instead/],
    ...['', 'a b', 'ex*.com', '*.10.0.0.1', 'ann@example.com', 'a.com:0', 'a.com,b.com', 'a..b'].map(
      (input) => [input, /Give one host/],
    ),
  ])('%j is refused', (input, advice) => expect(() => parseHostRule(input)).toThrow(advice));

  test('is refused, or spelled so that it reads back the same', () => {
    const pieces = fc.constantFrom(
      '*.',
      'a',
      'Ü',
      '.',
      ':',
      '80',
      '[',
      ']',
      '::1',
      '/',
      'http://',
      '0x',
      '%41',
      '。',
    );
    const inputs = fc.oneof(
      fc.string(),
      fc.array(pieces, { maxLength: 6 }).map((parts) => parts.join('')),
    );
    const readsBack = fc.property(inputs, (input) => {
      let rule: HostRule;
      try {
        rule = parseHostRule(input);
      } catch (error) {
        return error instanceof InputError;
      }
      expect(parseHostRule(formatHostRule(rule))).toEqual(rule);
    });
    fc.assert(readsBack, { seed: 16, numRuns: 2000 });
  });

  test.each([
    ['*.example.com', 'a.b.example.com', 443, true],
    ['*.example.com', 'example.com', 443, false],
    ['*.example.com', 'evilexample.com', 443, false],
    ['example.com', 'www.example.com', 443, false],
    ['example.com:443', 'example.com', 22, false],
  ])('%s covers %s:%d: %s', (rule, host, port, covered) =>
    expect(covers(parseHostRule(rule), { host, port })).toBe(covered),
  );
});

test('only addresses on the internet are public', () => {
  const others = `0.0.0.0 10.1.2.3 100.64.0.1 127.9.9.9 169.254.1.1 172.31.0.1 192.168.1.1 198.18.0.1 224.0.0.1
    255.255.255.255 :: ::1 fe80::1%eth0 fd00::1 ff02::1 ::ffff:10.0.0.1 ::ffff:7f00:1 ::10.0.0.1 64:ff9b::a00:1
    2002:a00:1::1 2001::1 0x7f.1 name`;
  expect(others.split(/\s+/).filter(isPublic)).toEqual([]);
  const open = ['11.0.0.1', '172.32.0.1', '2600::1', '::ffff:11.0.0.1', '64:ff9b::b00:1'];
  expect(open.filter(isPublic)).toEqual(open);
});

describe('a request', () => {
  const judge = (host, allow, lookup) => admit({ host, port: 443 }, allow.map(parseHostRule), lookup);

  test('for a name that is not allowed is blocked without a look-up', async () => {
    const lookup = vi.fn();
    expect(await judge('b.test', ['a.test'], lookup)).toEqual({ host: 'b.test' });
    expect(await judge('10.0.0.5', ['a.test'], lookup)).toEqual({
      host: '10.0.0.5',
      privateAddress: '10.0.0.5',
    });
    expect(lookup).not.toHaveBeenCalled();
  });

  test('is blocked if any address of its name is private, unless that address is allowed too', async () => {
    const found = ['11.0.0.1', '10.0.0.5'];
    const lookup = async () => found;
    const blocked = { host: 'a.test', privateAddress: '10.0.0.5' };
    expect(await judge('a.test', ['a.test'], lookup)).toEqual(blocked);
    expect(await judge('a.test', ['a.test', '10.0.0.5:80'], lookup)).toEqual(blocked);
    expect(await judge('a.test', ['a.test', '10.0.0.5'], lookup)).toEqual(found);
  });
});

test('allowing a host turns the rest of the network off, and contradicts turning it on', () => {
  const reach = readReach({ allow: ['A.test', 'a.test.'], forward: [3000, 3000] }, true);
  expect(describeReach(reach)).toBe('only a.test, localhost:3000 forwarded');
  expect(readReach({ forward: [3000] }, true).network).toBe(true);
  expect(() => readReach({ network: true, allow: ['a.test'] })).toThrow(/Leave out one of the two/);
  expect(() => readReach({ forward: [61_080] })).toThrow(/proxy has that port/);
});

test("an allowed loopback host means the user's machine", () => {
  expect(forwardedPorts({ network: false, allow: ['localhost:3000', 'a.test:81'] })).toEqual([3000]);
  expect(proxyEnvironment({ network: false, allow: ['127.0.0.1'] }).no_proxy).toBe(
    'localhost,::1,0.0.0.0,sandbox',
  );
  expect(proxyEnvironment({ network: false, forward: [3000] })).toBeUndefined();
});

test("the flags that are offered for a stranger's session hold only hosts", () => {
  const reach = { network: false, forward: [3000], allow: ['*.a.test', "'$(date)'"] };
  expect(flagsFor(reach)).toBe("--forward 3000 --allow '*.a.test'");
});
