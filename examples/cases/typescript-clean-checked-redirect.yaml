# It looks like an open redirect, but the parsed address must be on this site, and that is the one that is used.
version: 1
origin: model-written
bugs: []
patch: |
  diff --git a/src/redirect.ts b/src/redirect.ts
  --- a/src/redirect.ts
  +++ b/src/redirect.ts
  @@ -3,5 +3,11 @@
   const SITE = "https://app.example.com";

   export function afterLogin(req: Request, res: Response): void {
  -  res.redirect(`${SITE}/dashboard`);
  +  res.redirect(onThisSite(req.query.next) ?? `${SITE}/dashboard`);
   }
  +
  +function onThisSite(next: unknown): string | undefined {
  +  if (typeof next !== "string" || next === "" || !URL.canParse(next, SITE)) return undefined;
  +  const url = new URL(next, SITE);
  +  return url.href.startsWith(`${SITE}/`) ? url.href : undefined;
  +}
files:
  src/redirect.ts: |
    import type { Request, Response } from "express";

    const SITE = "https://app.example.com";

    export function afterLogin(req: Request, res: Response): void {
      res.redirect(`${SITE}/dashboard`);
    }
