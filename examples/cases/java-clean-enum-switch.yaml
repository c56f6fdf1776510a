# The switch needs no default, since it covers the enum, and the constructor keeps null out.
version: 1
origin: model-written
bugs: []
patch: |
  diff --git a/src/main/java/com/example/tickets/Ticket.java b/src/main/java/com/example/tickets/Ticket.java
  --- a/src/main/java/com/example/tickets/Ticket.java
  +++ b/src/main/java/com/example/tickets/Ticket.java
  @@ -11,11 +11,10 @@
       }

       public Duration responseTime() {
  -        if (urgency == Urgency.OUTAGE) {
  -            return Duration.ofMinutes(15);
  -        } else if (urgency == Urgency.HIGH) {
  -            return Duration.ofHours(4);
  -        }
  -        return Duration.ofDays(2);
  +        return switch (urgency) {
  +            case OUTAGE -> Duration.ofMinutes(15);
  +            case HIGH -> Duration.ofHours(4);
  +            case NORMAL, LOW -> Duration.ofDays(2);
  +        };
       }
   }
files:
  src/main/java/com/example/tickets/Ticket.java: |
    package com.example.tickets;

    import java.time.Duration;
    import java.util.Objects;

    public record Ticket(String subject, Urgency urgency) {
        public enum Urgency { LOW, NORMAL, HIGH, OUTAGE }

        public Ticket {
            Objects.requireNonNull(urgency, "urgency");
        }

        public Duration responseTime() {
            if (urgency == Urgency.OUTAGE) {
                return Duration.ofMinutes(15);
            } else if (urgency == Urgency.HIGH) {
                return Duration.ofHours(4);
            }
            return Duration.ofDays(2);
        }
    }
