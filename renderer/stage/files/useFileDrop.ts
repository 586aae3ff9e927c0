import { useEffect, useEffectEvent, useState } from 'react';

/**
 * Takes files that are dropped on the window, ahead of the import of logs, which keeps only the places marked
 * for it. Returns whether some are held over it now.
 */
export function useFileDrop(onDrop: (files: FileList) => void): boolean {
  const [hovering, setHovering] = useState(false);
  const onDrag = useEffectEvent((event: DragEvent): void => {
    if (!event.dataTransfer?.types.includes('Files')) return;
    if (event.target instanceof Element && event.target.closest('.takes-logs')) return;
    event.preventDefault();
    setHovering(event.type === 'dragover');
    if (event.type === 'drop') onDrop(event.dataTransfer.files);
  });

  useEffect(() => {
    const listening = new AbortController();
    for (const type of ['dragover', 'dragleave', 'drop'] as const) {
      addEventListener(type, (event) => onDrag(event), { capture: true, signal: listening.signal });
    }
    return () => listening.abort();
  }, []);

  return hovering;
}
