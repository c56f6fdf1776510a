# The loose comparison with null and the remaining || are both meant, as the test shows.
version: 1
origin: model-written
bugs: []
patch: |
  diff --git a/src/catalog/settings.test.ts b/src/catalog/settings.test.ts
  --- a/src/catalog/settings.test.ts
  +++ b/src/catalog/settings.test.ts
  @@ -4,3 +4,8 @@
   test("falls back to the defaults", () => {
     expect(resolveSettings(null).pageSize).toBe(24);
   });
  +
  +test("keeps zero and false, except for an empty page", () => {
  +  const settings = resolveSettings({ pageSize: 0, lowStockAt: 0, showSoldOut: false });
  +  expect(settings).toEqual({ pageSize: 24, lowStockAt: 0, showSoldOut: false });
  +});
  diff --git a/src/catalog/settings.ts b/src/catalog/settings.ts
  --- a/src/catalog/settings.ts
  +++ b/src/catalog/settings.ts
  @@ -4,10 +4,10 @@
   const DEFAULTS: Settings = { pageSize: 24, lowStockAt: 5, showSoldOut: true };

   export function resolveSettings(overrides?: Overrides | null): Settings {
  -  if (overrides === undefined || overrides === null) return { ...DEFAULTS };
  +  if (overrides == null) return { ...DEFAULTS };
     return {
       pageSize: overrides.pageSize || DEFAULTS.pageSize,
  -    lowStockAt: overrides.lowStockAt || DEFAULTS.lowStockAt,
  -    showSoldOut: overrides.showSoldOut || DEFAULTS.showSoldOut,
  +    lowStockAt: overrides.lowStockAt ?? DEFAULTS.lowStockAt,
  +    showSoldOut: overrides.showSoldOut ?? DEFAULTS.showSoldOut,
     };
   }
files:
  src/catalog/settings.ts: |
    export type Settings = { pageSize: number; lowStockAt: number; showSoldOut: boolean };
    export type Overrides = { [Key in keyof Settings]?: Settings[Key] | null };

    const DEFAULTS: Settings = { pageSize: 24, lowStockAt: 5, showSoldOut: true };

    export function resolveSettings(overrides?: Overrides | null): Settings {
      if (overrides === undefined || overrides === null) return { ...DEFAULTS };
      return {
        pageSize: overrides.pageSize || DEFAULTS.pageSize,
        lowStockAt: overrides.lowStockAt || DEFAULTS.lowStockAt,
        showSoldOut: overrides.showSoldOut || DEFAULTS.showSoldOut,
      };
    }
  src/catalog/settings.test.ts: |
    import { expect, test } from "vitest";
    import { resolveSettings } from "./settings";

    test("falls back to the defaults", () => {
      expect(resolveSettings(null).pageSize).toBe(24);
    });
