import { useEffect, useState } from 'react';
import type { ShownComparison } from '#shared/compare/shown';
import { messageOf } from '#shared/errors';
import { useApp } from '../state/app';
import { service } from '../state/link';
import { takeAnswer } from '../ui/hooks';

interface Answer {
  comparison?: ShownComparison;
  problem?: string;
}

/** Empty until the first answer about this pair. It asks again whenever one of the runs gets further. */
export function useComparison(session: string | undefined, others: string[]): Answer {
  const [answer, setAnswer] = useState<Answer & { others?: string[] }>({});
  const progress = useApp((app) =>
    app.sessions
      .filter(({ id }) => id === session || others.includes(id))
      .map(({ turns, state, cost, check, verdict }) => [turns, state, cost, check?.result, verdict?.result])
      .join(),
  );
  useEffect(() => {
    const [first, ...rest] = others;
    if (!session || !first) return;
    const asked = service.call('compare', { session, others: [first, ...rest] }).then(
      (comparison): Answer => ({ comparison }),
      (error: unknown): Answer => ({ problem: messageOf(error) }),
    );
    return takeAnswer(asked, (given) => setAnswer({ ...given, others }));
  }, [session, others, progress]);
  return answer.others === others ? answer : {};
}
