/** The shape of a figure over the range. An unknown value leaves a gap, and is never drawn as zero. */
export function Sparkline({ values }: { values: readonly (number | null)[] }) {
  const highest = Math.max(...values.filter((value) => value !== null), Number.MIN_VALUE);
  const steps = values.map((value, index) => {
    if (value === null) return "";
    const point = `${index} ${(1 - value / highest).toFixed(3)}`;
    return values[index - 1] == null ? `M${point}h0` : `L${point}`;
  });
  return (
    <svg
      aria-hidden="true"
      viewBox={`0 0 ${Math.max(1, values.length - 1)} 1`}
      preserveAspectRatio="none"
      className="h-6 w-full overflow-visible fill-none stroke-cancelled"
    >
      <path
        d={steps.join("")}
        vectorEffect="non-scaling-stroke"
        strokeWidth="1.25"
        strokeLinecap="round"
        strokeLinejoin="round"
      />
    </svg>
  );
}
