version: 1
origin: model-written
bugs:
  - at:
      - src/users/repository.ts:4
      - src/admin/guard.ts:5
    description: >-
      isAdmin is now async, but requireAdmin does not await it. A promise is always truthy, so the guard is bypassed
      and every user gets admin access.
patch: |
  diff --git a/src/users/profile.ts b/src/users/profile.ts
  --- a/src/users/profile.ts
  +++ b/src/users/profile.ts
  @@ -2,5 +2,5 @@
   import type { User } from "./types";

   export async function profile(user: User) {
  -  return { name: displayName(user), admin: isAdmin(user) };
  +  return { name: displayName(user), admin: await isAdmin(user) };
   }
  diff --git a/src/users/repository.ts b/src/users/repository.ts
  --- a/src/users/repository.ts
  +++ b/src/users/repository.ts
  @@ -1,7 +1,9 @@
  +import { directory } from "./directory";
   import type { User } from "./types";

  -export function isAdmin(user: User): boolean {
  -  return user.roles.includes("admin");
  +export async function isAdmin(user: User): Promise<boolean> {
  +  const groups = await directory.groupsOf(user.id);
  +  return user.roles.includes("admin") || groups.includes("administrators");
   }

   export function displayName(user: User): string {
files:
  src/users/repository.ts: |
    import type { User } from "./types";

    export function isAdmin(user: User): boolean {
      return user.roles.includes("admin");
    }

    export function displayName(user: User): string {
      return user.nickname ?? user.email;
    }
  src/users/profile.ts: |
    import { displayName, isAdmin } from "./repository";
    import type { User } from "./types";

    export async function profile(user: User) {
      return { name: displayName(user), admin: isAdmin(user) };
    }
  src/admin/guard.ts: |
    import type { NextFunction, Request, Response } from "express";
    import { isAdmin } from "../users/repository";

    export function requireAdmin(req: Request, res: Response, next: NextFunction) {
      if (!isAdmin(req.user)) {
        res.sendStatus(403);
        return;
      }
      next();
    }
