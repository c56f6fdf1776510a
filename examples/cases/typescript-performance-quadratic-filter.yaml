version: 1
origin: model-written
bugs:
  - at:
      - src/import/subscribers.ts:10
    description: >-
      Every row scans the whole array of opt-outs, which is quadratic: with 200,000 rows the filter blocks the event
      loop for minutes, where a Set lookup would not.
patch: |
  diff --git a/src/import/subscribers.ts b/src/import/subscribers.ts
  --- a/src/import/subscribers.ts
  +++ b/src/import/subscribers.ts
  @@ -4,7 +4,10 @@

   /** Called from the upload request. A list has up to 200,000 rows. */
   export async function importSubscribers(listId: string, rows: Row[]): Promise<number> {
  -  const data = rows.map((row) => ({ listId, email: row.email.toLowerCase(), name: row.name }));
  +  const optOuts = await db.optOut.findMany({ where: { listId }, select: { email: true } });
  +  const data = rows
  +    .map((row) => ({ listId, email: row.email.toLowerCase(), name: row.name }))
  +    .filter((row) => !optOuts.some((optOut) => optOut.email.toLowerCase() === row.email));
     const { count } = await db.subscriber.createMany({ data, skipDuplicates: true });
     return count;
   }
files:
  src/import/subscribers.ts: |
    import { db } from "../db";

    export type Row = { email: string; name: string };

    /** Called from the upload request. A list has up to 200,000 rows. */
    export async function importSubscribers(listId: string, rows: Row[]): Promise<number> {
      const data = rows.map((row) => ({ listId, email: row.email.toLowerCase(), name: row.name }));
      const { count } = await db.subscriber.createMany({ data, skipDuplicates: true });
      return count;
    }
