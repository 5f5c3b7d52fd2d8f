export function TextCell({ text }: { text: string | null }) {
  return (
    <span className="block max-w-56 truncate text-soft" title={text ?? undefined}>
      {text}
    </span>
  );
}
