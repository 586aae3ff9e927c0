import { type ReactNode, useEffect, useState } from 'react';
import { formatBytes } from '#shared/format';
import type { ImageRef } from '#shared/log/content';
import type { Budget } from '#shared/log/options';
import { service } from '../../state/link';
import { takeAnswer } from '../../ui/hooks';

interface FormatWeightProps {
  session: string;
  image: ImageRef;
  budget: Budget;
}

/** What a screenshot would weigh in the chosen format. The service really encodes it. */
export function FormatWeight({ session, image, budget: { format, quality } }: FormatWeightProps): ReactNode {
  const [verdict, setVerdict] = useState<string>();

  useEffect(() => {
    const asked = service
      .call('measureFormat', { session, image, format, quality })
      .then((bytes) => describe(formatBytes(bytes), formatBytes(image.bytes)))
      .catch(() => 'The latest cannot be read, so it cannot be weighed.');
    return takeAnswer(asked, setVerdict);
  }, [session, image, format, quality]);

  return <output>{verdict}</output>;
}

function describe(tried: string, actual: string): string {
  return `The latest would weigh ${tried}${tried === actual ? ', as it does now' : `; it is ${actual}`}.`;
}
