import { type Diagnostic, diagnosticsOf, warning } from "../../../syntax/diagnostic.js";
import { messageOf } from "../../../system/faults.js";
import type { Bucket, ObjectVersion } from "./bucket.js";

interface Search {
  /** A bucket without versions needs no right to list them, so only for the others is a refusal a failure. */
  readonly mustList: boolean;
  /** Whether to stop after a page that holds only living objects. */
  readonly stopsAtLiving?: boolean;
  readonly onlyKey?: string;
}

async function hiddenVersions(bucket: Bucket, prefix: string, search: Search): Promise<ObjectVersion[]> {
  const versions: ObjectVersion[] = [];
  const hiddenKeys = new Set<string>();
  try {
    for await (const page of bucket.versions(prefix)) {
      versions.push(...page.filter(({ key }) => key === (search.onlyKey ?? key)));
      for (const { key, isLatest, isMarker } of page) if (isLatest && isMarker) hiddenKeys.add(key);
      if (search.stopsAtLiving && !page.some(({ key }) => hiddenKeys.has(key))) break;
    }
  } catch (caught) {
    if (search.mustList) throw caught;
    diagnosticsOf(caught);
  }
  return versions.filter(({ key }) => hiddenKeys.has(key));
}

/** Erases all that delete markers hide under a prefix. The markers go last, so that nothing comes back to life. */
export async function eraseHidden(bucket: Bucket, prefix: string, search: Search): Promise<void> {
  const versions = await hiddenVersions(bucket, prefix, search);
  for (const { key, id } of versions.toSorted((a, b) => Number(a.isLatest) - Number(b.isLatest))) {
    await bucket.remove(key, id);
  }
}

/** Removes an object with its earlier versions. Whatever the store refuses stays behind a marker, for `sweepJournal`. */
export async function erase(bucket: Bucket, key: string): Promise<void> {
  if (await bucket.remove(key)) await eraseHidden(bucket, key, { mustList: true, onlyKey: key });
}

/** Finishes what earlier runs could not erase. Pruning takes the first batches, so the others need no listing. */
export async function sweepJournal(bucket: Bucket, folder: string, isVersioned: boolean): Promise<Diagnostic[]> {
  const results = await Promise.allSettled([
    eraseHidden(bucket, `${folder}side/`, { mustList: isVersioned }),
    eraseHidden(bucket, `${folder}batches/`, { mustList: isVersioned, stopsAtLiving: true }),
  ]);
  const failure = results.find((result) => result.status === "rejected");
  if (!failure) return [];
  const detail = `${messageOf(failure.reason)}.\nAllow s3:ListBucketVersions and s3:DeleteObjectVersion on ${folder}*. The next run tries again.`;
  return [warning("Earlier runs' secrets or pruned history may not be erased yet", detail)];
}
