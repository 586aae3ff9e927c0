import { invalid } from './errors';
import { isThought, type Request } from './request';
import type { Block, Mark, Tool } from './schema';

const MAX_MARKS = 4;

export type Ttl = NonNullable<Mark['ttl']>;

export const ttlOf = (mark: Mark): Ttl => mark.ttl ?? '5m';

/** The lifetimes that an item's cache marks ask for. A mark inside a tool result marks the whole result. */
export function marksOn(item: Block | Tool): Ttl[] {
  const inner = item.type === 'tool_result' ? (item.content ?? []).flatMap(marksOn) : [];
  return 'cache_control' in item && item.cache_control ? [...inner, ttlOf(item.cache_control)] : inner;
}

export function validateMarks({ params, parts }: Request) {
  const cacheable = parts.map(({ block }) => block).filter((block) => !isThought(block));
  const marksByItem = [...params.tools, ...params.system, ...cacheable].map(marksOn);
  const marks = marksByItem.flat();

  if (params.cache_control) {
    const automatic = ttlOf(params.cache_control);
    if (marksByItem.at(-1)?.some((ttl) => ttl !== automatic)) {
      throw invalid('cache_control: the last cacheable block is already marked with a different `ttl`');
    }
    marks.push(automatic);
  }
  if (marks.length > MAX_MARKS) {
    throw invalid(
      `A maximum of ${MAX_MARKS} blocks with cache_control may be provided. Found ${marks.length}.`,
    );
  }
  if (marks.includes('5m') && marks.indexOf('5m') < marks.lastIndexOf('1h')) {
    throw invalid("A ttl='1h' cache_control block must not come after a ttl='5m' cache_control block.");
  }
}
