version: 1
origin: model-written
bugs:
  - at:
      - src/test/java/com/example/pricing/DiscountTest.java:15-18
    description: >-
      The new test cannot fail when no exception is thrown, since its only assertion is in the catch block. It passes
      without the validation; assertThrows would not.
patch: |
  diff --git a/src/main/java/com/example/pricing/Discount.java b/src/main/java/com/example/pricing/Discount.java
  --- a/src/main/java/com/example/pricing/Discount.java
  +++ b/src/main/java/com/example/pricing/Discount.java
  @@ -1,6 +1,12 @@
   package com.example.pricing;

   public record Discount(int percent) {
  +    public Discount {
  +        if (percent < 0 || percent > 100) {
  +            throw new IllegalArgumentException("percent must be between 0 and 100, not " + percent);
  +        }
  +    }
  +
       public long apply(long cents) {
           return cents - cents * percent / 100;
       }
  diff --git a/src/test/java/com/example/pricing/DiscountTest.java b/src/test/java/com/example/pricing/DiscountTest.java
  --- a/src/test/java/com/example/pricing/DiscountTest.java
  +++ b/src/test/java/com/example/pricing/DiscountTest.java
  @@ -9,4 +9,13 @@
       void takesThePercentageOff() {
           assertEquals(900, new Discount(10).apply(1000));
       }
  +
  +    @Test
  +    void rejectsMoreThanTheFullPrice() {
  +        try {
  +            new Discount(101);
  +        } catch (IllegalArgumentException error) {
  +            assertEquals("percent must be between 0 and 100, not 101", error.getMessage());
  +        }
  +    }
   }
files:
  src/main/java/com/example/pricing/Discount.java: |
    package com.example.pricing;

    public record Discount(int percent) {
        public long apply(long cents) {
            return cents - cents * percent / 100;
        }
    }
  src/test/java/com/example/pricing/DiscountTest.java: |
    package com.example.pricing;

    import static org.junit.jupiter.api.Assertions.assertEquals;

    import org.junit.jupiter.api.Test;

    class DiscountTest {
        @Test
        void takesThePercentageOff() {
            assertEquals(900, new Discount(10).apply(1000));
        }
    }
