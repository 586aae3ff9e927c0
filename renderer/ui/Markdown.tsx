import './markdown.css';
import markdownIt, { type Token } from 'markdown-it';
import { createElement, Fragment, memo, type ReactNode } from 'react';
import { withoutFiller } from '#shared/log/left-out';
import { clipped } from './clipped';

/** Text past any of these is shown as it was written: formatting it could take long, or leave no room to read. */
const MOST = { characters: 20_000, lines: 500, columns: 12, tokens: 5000, depth: 12 };

// A reference would hide its definition, and could repeat one long address thousands of times.
// Escapes and entities would change a path or a piece of HTML that the model quotes.
const parser = markdownIt({ html: false, linkify: false }).disable(['reference', 'escape', 'entity']);

const PHRASES = new Set(['em', 'strong', 's']);
const BLOCKS = new Set(['p', 'ul', 'ol', 'li', 'blockquote', 'table', 'thead', 'tbody', 'tr', 'th', 'td']);

/** A token with all that stands between it and the one that closes it. */
interface Branch {
  token: Token;
  children: Branch[];
}

/** Undefined for text that is past a limit. */
function parse(text: string): Branch[] | undefined {
  if (text.length > MOST.characters) return undefined;
  const lines = text.split(/\r\n?|\n/);
  // Short rows are filled up to the width of a table, so a few characters could make millions of cells.
  const isWide = (line: string): boolean => (line.match(/-:?\s*\|/g)?.length ?? 0) > MOST.columns;
  if (lines.length > MOST.lines || lines.some(isWide)) return undefined;
  const tokens = parser
    .parse(text, {})
    .flatMap((token) => (token.type === 'inline' ? (token.children ?? []) : token));
  if (tokens.length > MOST.tokens) return undefined;

  const root: Branch[] = [];
  const open: Branch[] = [];
  for (const token of tokens) {
    const branch: Branch = { token, children: [] };
    if (token.nesting < 0) open.pop();
    else (open.at(-1)?.children ?? root).push(branch);
    if (token.nesting > 0 && open.push(branch) > MOST.depth) return undefined;
  }
  return root;
}

/** A link or an image is only ever text, with its whole address in sight. */
function addressed(label: ReactNode, token: Token): ReactNode {
  const address = String(token.attrGet('href') ?? token.attrGet('src') ?? '');
  const shown = <bdi className="markdown-address">{address}</bdi>;
  if (token.markup === 'autolink') return shown;
  return (
    <>
      {label} ({shown})
    </>
  );
}

/** In `__init__.py` and `2*3*4` the marks are part of what is said. */
function isLiteral({ markup }: Token, before: Token | undefined): boolean {
  return markup.startsWith('_') || (before?.type === 'text' && /\w$/.test(before.content));
}

function draw({ token, children }: Branch, before: Token | undefined, inline: boolean): ReactNode {
  const { type, tag, content, markup } = token;
  const inner = drawAll(children, inline);
  if (type === 'text') return content;
  if (tag === 'br') return inline ? ' ' : <br />;
  if (type === 'link_open') return addressed(inner, token);
  if (type === 'image') return addressed(`Image: ${content}`, token);
  if (type === 'code_inline') return <code>{content}</code>;
  if (tag === 'code') return inline ? <code>{content}</code> : <pre>{content.replace(/\n$/, '')}</pre>;
  if (PHRASES.has(tag))
    return isLiteral(token, before) ? joined(markup, inner, markup) : createElement(tag, null, inner);
  if (inline) return joined(tag === 'li' ? `${token.info ? `${token.info}.` : '•'} ` : '', inner, ' ');
  if (tag === 'hr') return <hr />;
  // The page's outline is the app's own.
  if (type === 'heading_open') return <p className="markdown-heading">{inner}</p>;
  if (tag === 'ol') return <ol start={Number(token.attrGet('start') ?? 1)}>{inner}</ol>;
  return BLOCKS.has(tag) && !token.hidden ? createElement(tag, null, inner) : inner;
}

function joined(...parts: ReactNode[]): ReactNode {
  return createElement(Fragment, null, ...parts);
}

function drawAll(branches: Branch[], inline: boolean): ReactNode {
  return joined(...branches.map((branch, index) => draw(branch, branches[index - 1]?.token, inline)));
}

interface MarkdownProps {
  text: string;
  /** Runs the blocks together, for a caption or a table's cell. */
  inline?: boolean;
  /** Shows all of a very long text, where the user has asked for that. */
  uncut?: boolean;
}

/** A model's prose. It becomes elements from a fixed list and never HTML, so nothing in it can load or run. */
export const Markdown = memo(function Markdown({ text, inline = false, uncut }: MarkdownProps): ReactNode {
  const shown = uncut ? withoutFiller(text) : clipped(text);
  const branches = parse(shown);
  const Box = inline ? 'span' : 'div';
  return (
    <Box className={branches ? 'markdown' : 'markdown as-written'}>
      {branches ? drawAll(branches, inline) : shown}
    </Box>
  );
});
