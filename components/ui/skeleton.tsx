import clsx from "clsx";

export function Skeleton({ className }: { className: string }) {
  return <div aria-busy className={clsx("animate-pulse rounded-md bg-wash", className)} />;
}
