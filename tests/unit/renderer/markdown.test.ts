import fc from 'fast-check';
import { createElement } from 'react';
import { renderToStaticMarkup } from 'react-dom/server';
import { describe, expect, it } from 'vitest';
import { Markdown } from '../../../renderer/ui/Markdown';
import { SEED } from '../../support/arbitraries';

const whole = (text, inline) => renderToStaticMarkup(createElement(Markdown, { text, inline }));
const html = (text, inline) => whole(text, inline).replace(/^<[^>]+>|<[^>]+>$/g, '');
const address = (url) => `<bdi class="markdown-address">${url}</bdi>`;

describe('a model’s Markdown', () => {
  it.each([
    ['**Paid** with `4827`', '<p><strong>Paid</strong> with <code>4827</code></p>'],
    ['one\r\ntwo\n\nthree', '<p>one<br/>two</p><p>three</p>'],
    ['3. a\n4. b', '<ol start="3"><li>a</li><li>b</li></ol>'],
    ['# Plan', '<p class="markdown-heading">Plan</p>'],
    ['```sh\nls *.a *.b', '<pre>ls *.a *.b</pre>'],
    ['|a|\n|-|\n|b|', '<table><thead><tr><th>a</th></tr></thead><tbody><tr><td>b</td></tr></tbody></table>'],
    ['__init__.py, 2*3*4 and *this*', '<p>__init__.py, 2*3*4 and <em>this</em></p>'],
    ['C:\\Users\\_x\\.git &amp;', '<p>C:\\Users\\_x\\.git &amp;amp;</p>'],
    ['**still arriv', '<p>**still arriv</p>'],
    ['<b onclick=x>a</b>', '<p>&lt;b onclick=x&gt;a&lt;/b&gt;</p>'],
    ['[bank.test](https://other.test/a)', `<p>bank.test (${address('https://other.test/a')})</p>`],
    ['![logo](https://other.test/a.png)', `<p>Image: logo (${address('https://other.test/a.png')})</p>`],
    ['<https://other.test/\u202Ea>', `<p>${address('https://other.test/%E2%80%AEa')}</p>`],
    ['[a](javascript:alert(1))', '<p>[a](javascript:alert(1))</p>'],
    ['[a]: https://other.test', '<p>[a]: https://other.test</p>'],
  ])('draws %j', (text, drawn) => expect(html(text)).toBe(drawn));

  it('runs together in a caption', () => {
    expect(html('# Done\n- **a**\n- b\n\n2. c', true).replace(/ +/g, ' ').trim()).toBe(
      'Done • <strong>a</strong> • b 2. c',
    );
  });

  it.each([
    ['long', '*a* '.repeat(6000)],
    ['many lines', '- a\n'.repeat(600)],
    ['many elements', '*a* '.repeat(4000)],
    ['deep lists', `${'- '.repeat(2000)}a`],
    ['deep emphasis', `${'*'.repeat(2000)}a${'*'.repeat(2000)}`],
    ['a wide table', `${'a|'.repeat(300)}\n${'-|'.repeat(300)}\n${'a\n'.repeat(300)}`],
  ])('stays whole and as written past a limit: %s', (_, text) => {
    expect(whole(text)).toBe(`<div class="markdown as-written">${text}</div>`);
  });

  it('never makes an element or an attribute that could load or run anything', () => {
    const pieces = ['[a](', '![a](', 'https://a.test', ')', '<', '>', '<img src=x>', '&lt;', '"', '\n', '- '];
    const marks = ['*', '`', '```', '|a|\n|:-|\n', '# ', '1. ', '~~', ' ', 'a'];
    const allowed =
      /^<\/?(div|span|p|br|hr|em|strong|s|code|pre|bdi|ul|ol|li|blockquote|table|thead|tbody|tr|th|td)( class="[a-z -]+"| start="\d+")?\/?>$/;
    fc.assert(
      fc.property(
        fc.array(fc.constantFrom(...pieces, ...marks), { size: 'medium' }),
        fc.boolean(),
        (parts, inline) => {
          for (const tag of whole(parts.join(''), inline).match(/<[^>]*>/g)) expect(tag).toMatch(allowed);
        },
      ),
      SEED,
    );
  });
});
