const WIDTHS = [58, 14, 14, 9];

/** The nearest-rank percentile, for a share from 0 to 1. */
export function percentile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.max(0, Math.ceil(share * values.length) - 1)];
}

export const median = (values) => percentile(values, 0.5);

const ROUNDS = 3;

/** The median of each figure that `round` gives. Its figures take turns, so a slow spell falls on all alike. */
export async function medians(round) {
  const results = [];
  for (let number = 1; number <= ROUNDS; number += 1) results.push(await round(number));
  return Object.fromEntries(Object.keys(results[0]).map((key) => [key, median(results.map((each) => each[key]))]));
}

export function rounded(value) {
  return value.toLocaleString("en", value < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });
}

/** Prints each figure as it is measured. A target is `{ atLeast }` or `{ atMost }`, and may be left out. */
export function printer() {
  const verdicts = [];

  function row([label, ...cells], last = "") {
    const padded = cells.map((cell, index) => cell.padStart(WIDTHS[index + 1]));
    console.log(`${label.padEnd(WIDTHS[0])}${padded.join("")}   ${last}`.trimEnd());
  }

  function judge(label, value, { atLeast, atMost }, unit) {
    if (atLeast === undefined && atMost === undefined) return "";
    const met = atLeast === undefined ? value <= atMost : value >= atLeast;
    verdicts.push({ label, met });
    const target = atLeast === undefined ? `at most ${atMost}` : `at least ${atLeast}`;
    return `${target}${unit}: ${met ? "met" : "MISSED"}`;
  }

  return {
    heading(title) {
      console.log();
      row([title, "Measured", "Baseline", "Ratio"], "Target");
    },
    note: (text) => console.log(text),
    /** A figure alone. The target is for the figure. */
    figure(label, { value, unit, ...target }) {
      row([`  ${label}`, `${rounded(value)} ${unit}`, "", ""], judge(label, value, target, ` ${unit}`));
    },
    /** A figure beside its baseline. The target is for the ratio, which is `value / baseline` unless it is given. */
    compare(label, { value, baseline, unit, ratio = value / baseline, ...target }) {
      const figures = [value, baseline].map((figure) => `${rounded(figure)} ${unit}`);
      row([`  ${label}`, ...figures, `${rounded(ratio)}×`], judge(label, ratio, target, "×"));
    },
    /** Prints the tally, and says whether every target was met. */
    finish() {
      const missed = verdicts.filter(({ met }) => !met);
      console.log(`\n${verdicts.length - missed.length} of ${verdicts.length} targets met.`);
      for (const { label } of missed) console.log(`  Missed: ${label}`);
      return missed.length === 0;
    },
  };
}
