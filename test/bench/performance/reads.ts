import { measureExport } from "./reads-export";
import { measureOverview, measureUnderIngest } from "./reads-overview";
import { measureDeepPages, measureScreens } from "./reads-screens";
import { measureWatching } from "./watching";

/** Every figure is taken over HTTP. The last two add rows, and so must stay last. */
export async function measureReads(context) {
  await measureOverview(context);
  await measureExport(context);
  await measureScreens(context);
  await measureDeepPages(context);
  await measureUnderIngest(context);
  await measureWatching(context);
}
