import type { Stroke } from './solver';

/** A stroke in words. */
function phrase({ line, first, last }: Stroke) {
  const across = line.kind === 'row' ? 'column' : 'row';
  const [from, to] = [first[across] + 1, last[across] + 1];
  const name = `${line.kind} ${line.index + 1}`;
  return {
    name,
    Name: name.charAt(0).toUpperCase() + name.slice(1),
    clue: line.clue.join(' '),
    size: to - from + 1,
    span: from === to ? `${across} ${from}` : `${across}s ${from} to ${to}`,
  };
}

function cells(count: number): string {
  return count === 1 ? 'one cell' : `${count} cells`;
}

function evidence({ seen: { painted, ruledOut } }: Stroke): string {
  if (painted && ruledOut)
    return `${cells(painted)} painted and ${ruledOut === 1 ? 'one' : ruledOut} ruled out`;
  if (painted) return `${cells(painted)} painted`;
  return ruledOut ? `${cells(ruledOut)} ruled out` : 'nothing marked yet';
}

function reasons(stroke: Stroke): string[] {
  const { name, Name, clue, span } = phrase(stroke);
  const { layouts } = stroke;
  const seen = evidence(stroke);
  if (!stroke.paints) {
    return [
      `No line gives me anything to paint just now. But ${name}, clue ${clue}, has ${seen}, and none of its runs can reach ${span}.`,
      `I need an empty cell to make progress. ${Name} reads ${clue} and has ${seen}; every layout that fits leaves ${span} blank.`,
      `Nothing more is forced to be painted, so I look for gaps. With ${seen}, the ${clue} in ${name} cannot cover ${span}.`,
    ];
  }
  if (layouts === 1) {
    return [
      `${Name} reads ${clue} and has ${seen}. Only one layout still fits, and it covers ${span}.`,
      `There is no slack left in ${name}. With ${seen}, the clue ${clue} can sit in just one way, which takes in ${span}.`,
      `Checking ${name} against its clue, ${clue}: I see ${seen}. That pins everything down, so ${span} must be filled.`,
      `The board now shows ${seen} in ${name}. Its clue is ${clue}, which leaves no choice about ${span}.`,
    ];
  }
  return [
    `${Name} reads ${clue} and has ${seen}. That allows ${layouts} layouts, and every one of them covers ${span}.`,
    `I cannot finish ${name} yet, but I can add to it. With ${seen}, the clue ${clue} overlaps ${span} however far it slides.`,
    `Looking at ${name}: clue ${clue}, ${seen}. Pushed to either end, it still covers ${span}, so that much is safe.`,
    `With ${seen}, ${name} has ${layouts} ways left to fit ${clue}. They all agree on ${span}.`,
  ];
}

function remarks(stroke: Stroke): string[] {
  const { name, Name, span, size } = phrase(stroke);
  if (!stroke.paints)
    return [`Ruling out ${span} in ${name}.`, `${Name} must be empty at ${span}. I'll mark that with Shift.`];
  if (stroke.completesLine) {
    return [
      `Painting ${span} finishes ${name}.`,
      `${Name} needs only ${span} now.`,
      `Completing ${name} with ${span}.`,
      `${stroke.percent}% painted. Next I'll close off ${name} at ${span}.`,
      `The last of ${name} goes in at ${span}.`,
    ];
  }
  return [
    `${size > 1 ? 'Dragging over' : 'Clicking'} ${span} in ${name}.`,
    `${Name} is certain at ${span}.`,
    `Next is ${name}: ${span}.`,
    `The board is at ${stroke.percent}%. Adding ${cells(size)} to ${name}.`,
    `I can safely paint ${span} of ${name}.`,
  ];
}

/** What the model thinks and says. Wordings rotate with `number`, so every recording reads the same. */
export function narrate(stroke: Stroke, number: number): { thinking?: string; text?: string } {
  const pick = (wordings: string[]) => wordings[number % wordings.length];
  return { thinking: pick(reasons(stroke)), text: pick(remarks(stroke)) };
}
