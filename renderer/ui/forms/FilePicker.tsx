import { type ReactNode, useRef } from 'react';

interface FilePickerProps {
  takes: 'file' | 'files' | 'folder';
  accept?: string;
  className?: string;
  onPick(files: File[]): void;
  children: string;
}

export function FilePicker({
  takes,
  accept,
  className = 'button',
  onPick,
  children,
}: FilePickerProps): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <button type="button" className={className} onClick={() => input.current?.click()}>
        {children}
      </button>
      <input
        ref={input}
        type="file"
        hidden
        accept={accept}
        multiple={takes === 'files'}
        {...(takes === 'folder' && { webkitdirectory: '' })}
        onChange={({ target }) => {
          onPick([...(target.files ?? [])]);
          // Or choosing the same file again, once it is corrected, would do nothing.
          target.value = '';
        }}
      />
    </>
  );
}
