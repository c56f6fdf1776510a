# The locks are gone, but the map and its counters are safe without them.
version: 1
origin: model-written
bugs: []
patch: |
  diff --git a/src/main/java/com/example/metrics/HitCounter.java b/src/main/java/com/example/metrics/HitCounter.java
  --- a/src/main/java/com/example/metrics/HitCounter.java
  +++ b/src/main/java/com/example/metrics/HitCounter.java
  @@ -1,17 +1,19 @@
   package com.example.metrics;

  -import java.util.HashMap;
   import java.util.Map;
  +import java.util.concurrent.ConcurrentHashMap;
  +import java.util.concurrent.atomic.LongAdder;

   /** Approximate hits for each of the application's fixed route templates. */
   public class HitCounter {
  -    private final Map<String, Long> hits = new HashMap<>();
  +    private final Map<String, LongAdder> hits = new ConcurrentHashMap<>();

  -    public synchronized void record(Route route) {
  -        hits.merge(route.template(), 1L, Long::sum);
  +    public void record(Route route) {
  +        hits.computeIfAbsent(route.template(), template -> new LongAdder()).increment();
       }

  -    public synchronized long hitsOf(Route route) {
  -        return hits.getOrDefault(route.template(), 0L);
  +    public long hitsOf(Route route) {
  +        LongAdder count = hits.get(route.template());
  +        return count == null ? 0 : count.sum();
       }
   }
files:
  src/main/java/com/example/metrics/HitCounter.java: |
    package com.example.metrics;

    import java.util.HashMap;
    import java.util.Map;

    /** Approximate hits for each of the application's fixed route templates. */
    public class HitCounter {
        private final Map<String, Long> hits = new HashMap<>();

        public synchronized void record(Route route) {
            hits.merge(route.template(), 1L, Long::sum);
        }

        public synchronized long hitsOf(Route route) {
            return hits.getOrDefault(route.template(), 0L);
        }
    }
