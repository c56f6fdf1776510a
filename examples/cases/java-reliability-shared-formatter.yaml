version: 1
origin: model-written
bugs:
  - at:
      - src/main/java/com/example/shipping/LabelController.java:10
      - src/main/java/com/example/shipping/LabelController.java:21-22
    description: >-
      SimpleDateFormat is not thread-safe, and the static instance is shared by concurrent requests, so labels get
      corrupted or wrong dates.
patch: |
  diff --git a/src/main/java/com/example/shipping/LabelController.java b/src/main/java/com/example/shipping/LabelController.java
  --- a/src/main/java/com/example/shipping/LabelController.java
  +++ b/src/main/java/com/example/shipping/LabelController.java
  @@ -7,6 +7,8 @@

   @RestController
   public class LabelController {
  +    private static final SimpleDateFormat DAY = new SimpleDateFormat("yyyy-MM-dd");
  +
       private final Shipments shipments;

       public LabelController(Shipments shipments) {
  @@ -16,8 +18,8 @@
       @GetMapping("/labels/{code}")
       public Label label(@PathVariable String code) {
           Shipment shipment = shipments.byCode(code);
  -        String sent = new SimpleDateFormat("yyyy-MM-dd").format(shipment.sentAt());
  -        String due = new SimpleDateFormat("yyyy-MM-dd").format(shipment.dueAt());
  +        String sent = DAY.format(shipment.sentAt());
  +        String due = DAY.format(shipment.dueAt());
           return new Label(code, sent, due);
       }
   }
files:
  pom.xml: |
    <project>
      <modelVersion>4.0.0</modelVersion>
      <parent>
        <groupId>org.springframework.boot</groupId>
        <artifactId>spring-boot-starter-parent</artifactId>
        <version>3.4.0</version>
      </parent>
      <artifactId>shipping</artifactId>
    </project>
  src/main/java/com/example/shipping/LabelController.java: |
    package com.example.shipping;

    import java.text.SimpleDateFormat;
    import org.springframework.web.bind.annotation.GetMapping;
    import org.springframework.web.bind.annotation.PathVariable;
    import org.springframework.web.bind.annotation.RestController;

    @RestController
    public class LabelController {
        private final Shipments shipments;

        public LabelController(Shipments shipments) {
            this.shipments = shipments;
        }

        @GetMapping("/labels/{code}")
        public Label label(@PathVariable String code) {
            Shipment shipment = shipments.byCode(code);
            String sent = new SimpleDateFormat("yyyy-MM-dd").format(shipment.sentAt());
            String due = new SimpleDateFormat("yyyy-MM-dd").format(shipment.dueAt());
            return new Label(code, sent, due);
        }
    }
