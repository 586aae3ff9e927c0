import { useEffect, useEffectEvent, useState } from 'react';

/** Takes files that are dropped anywhere in the window. Returns whether some are held over it now. */
export function useFileDrop(onDrop: (files: FileList) => void): boolean {
  const [hovering, setHovering] = useState(false);
  const onDrag = useEffectEvent((event: DragEvent): void => {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    setHovering(event.type === 'dragover');
    if (event.type === 'drop') onDrop(event.dataTransfer.files);
  });

  useEffect(() => {
    const listening = new AbortController();
    for (const type of ['dragover', 'dragleave', 'drop'] as const) {
      addEventListener(type, (event) => onDrag(event), { signal: listening.signal });
    }
    return () => listening.abort();
  }, []);

  return hovering;
}
