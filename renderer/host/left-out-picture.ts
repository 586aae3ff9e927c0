// It has no size of its own, so it fills a tile or the stage alike, and says as much as it has room for.
const SVG = `<svg xmlns="http://www.w3.org/2000/svg" style="background:#8b93a11f">
  <style>
    :root { color: #5b6472; font: 500 clamp(11px, 2.6vw, 24px) Inter, system-ui, sans-serif }
    @media (prefers-color-scheme: dark) { :root { color: #98a1b0 } }
    g { fill: none; stroke: currentColor; stroke-width: 1.4; stroke-linecap: round; transform: scale(.75) }
    text { display: none; fill: currentColor; text-anchor: middle }
    @media (min-width: 200px) { g { transform: translateY(-1.2em) scale(1.6) } text { display: block } }
  </style>
  <svg x="50%" y="50%" overflow="visible">
    <g><rect x="-10" y="-7" width="20" height="14" rx="2.5" /><path d="M-11 9 11-9" /></g>
    <text y="1.5em">Screenshot left out</text>
  </svg>
</svg>`;

/** Stands for any picture that an export left out. */
export const LEFT_OUT_PICTURE = `data:image/svg+xml,${encodeURIComponent(SVG)}`;
