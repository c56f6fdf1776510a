# The empty dependency array is right here: the effect uses no prop, and it clears its timer.
version: 1
origin: model-written
bugs: []
patch: |
  diff --git a/src/components/Clock.tsx b/src/components/Clock.tsx
  --- a/src/components/Clock.tsx
  +++ b/src/components/Clock.tsx
  @@ -1,4 +1,13 @@
  +import { useEffect, useState } from "react";
  +
   export function TimeLeft({ endsAt }: { endsAt: number }) {
  -  const seconds = Math.max(0, Math.ceil((endsAt - Date.now()) / 1000));
  +  const [now, setNow] = useState(() => Date.now());
  +
  +  useEffect(() => {
  +    const timer = setInterval(() => setNow(Date.now()), 1000);
  +    return () => clearInterval(timer);
  +  }, []);
  +
  +  const seconds = Math.max(0, Math.ceil((endsAt - now) / 1000));
     return <span role="timer">{seconds > 0 ? `${seconds} s left` : "Ended"}</span>;
   }
files:
  package.json: |
    { "name": "auctions", "dependencies": { "react": "^19.0.0", "vite": "^6.0.0" } }
  src/components/Clock.tsx: |
    export function TimeLeft({ endsAt }: { endsAt: number }) {
      const seconds = Math.max(0, Math.ceil((endsAt - Date.now()) / 1000));
      return <span role="timer">{seconds > 0 ? `${seconds} s left` : "Ended"}</span>;
    }
