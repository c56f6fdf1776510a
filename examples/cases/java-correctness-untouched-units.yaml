version: 1
origin: model-written
bugs:
  - at:
      - src/main/java/com/example/sessions/SessionSettings.java:13
      - src/main/java/com/example/sessions/SessionReaper.java:14
    description: >-
      idleTimeout now returns seconds, but SessionReaper still subtracts it from milliseconds, so sessions expire a
      thousand times too early and users are logged out.
patch: |
  diff --git a/src/main/java/com/example/sessions/SessionCookie.java b/src/main/java/com/example/sessions/SessionCookie.java
  --- a/src/main/java/com/example/sessions/SessionCookie.java
  +++ b/src/main/java/com/example/sessions/SessionCookie.java
  @@ -7,7 +7,7 @@
           Cookie cookie = new Cookie("session", sessionId);
           cookie.setHttpOnly(true);
           cookie.setSecure(true);
  -        cookie.setMaxAge(Math.toIntExact(settings.idleTimeout() / 1000));
  +        cookie.setMaxAge(Math.toIntExact(settings.idleTimeout()));
           return cookie;
       }
   }
  diff --git a/src/main/java/com/example/sessions/SessionSettings.java b/src/main/java/com/example/sessions/SessionSettings.java
  --- a/src/main/java/com/example/sessions/SessionSettings.java
  +++ b/src/main/java/com/example/sessions/SessionSettings.java
  @@ -10,6 +10,6 @@
       }

       public long idleTimeout() {
  -        return idle.toMillis();
  +        return idle.toSeconds();
       }
   }
files:
  src/main/java/com/example/sessions/SessionSettings.java: |
    package com.example.sessions;

    import java.time.Duration;

    public class SessionSettings {
        private final Duration idle;

        public SessionSettings(Duration idle) {
            this.idle = idle;
        }

        public long idleTimeout() {
            return idle.toMillis();
        }
    }
  src/main/java/com/example/sessions/SessionCookie.java: |
    package com.example.sessions;

    import jakarta.servlet.http.Cookie;

    public final class SessionCookie {
        public static Cookie of(String sessionId, SessionSettings settings) {
            Cookie cookie = new Cookie("session", sessionId);
            cookie.setHttpOnly(true);
            cookie.setSecure(true);
            cookie.setMaxAge(Math.toIntExact(settings.idleTimeout() / 1000));
            return cookie;
        }
    }
  src/main/java/com/example/sessions/SessionReaper.java: |
    package com.example.sessions;

    public class SessionReaper implements Runnable {
        private final SessionStore store;
        private final SessionSettings settings;

        public SessionReaper(SessionStore store, SessionSettings settings) {
            this.store = store;
            this.settings = settings;
        }

        @Override
        public void run() {
            long cutoff = System.currentTimeMillis() - settings.idleTimeout();
            store.deleteLastSeenBefore(cutoff);
        }
    }
