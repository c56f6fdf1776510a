version: 1
origin: model-written
bugs:
  - at:
      - src/jobs/archive.ts:10-14
    description: >-
      forEach does not await its async callback, so the reports are deleted before the uploads finish. A failed upload
      is an unhandled rejection, and its data is lost.
patch: |
  diff --git a/src/jobs/archive.ts b/src/jobs/archive.ts
  --- a/src/jobs/archive.ts
  +++ b/src/jobs/archive.ts
  @@ -1,11 +1,16 @@
  +import { promisify } from "node:util";
  +import { gzip } from "node:zlib";
   import { db } from "../db";
   import { storage } from "../storage";

  +const compress = promisify(gzip);
  +
   export async function archiveProject(projectId: string): Promise<number> {
     const reports = await db.report.findMany({ where: { projectId }, take: 100 });
  -  for (const report of reports) {
  -    await storage.put(`archive/${projectId}/${report.id}.json`, JSON.stringify(report));
  -  }
  +  reports.forEach(async (report) => {
  +    const body = await compress(JSON.stringify(report));
  +    await storage.put(`archive/${projectId}/${report.id}.json.gz`, body);
  +  });
     await db.report.deleteMany({ where: { id: { in: reports.map((report) => report.id) } } });
     return reports.length;
   }
files:
  src/jobs/archive.ts: |
    import { db } from "../db";
    import { storage } from "../storage";

    export async function archiveProject(projectId: string): Promise<number> {
      const reports = await db.report.findMany({ where: { projectId }, take: 100 });
      for (const report of reports) {
        await storage.put(`archive/${projectId}/${report.id}.json`, JSON.stringify(report));
      }
      await db.report.deleteMany({ where: { id: { in: reports.map((report) => report.id) } } });
      return reports.length;
    }
