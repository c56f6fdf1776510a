version: 1
origin: model-written
bugs:
  - at:
      - src/main/java/com/example/orders/OrderService.java:18
    description: >-
      The boxed Long customer ids are compared by reference with != instead of equals, so customers with an id above
      127 cannot cancel their own orders.
patch: |
  diff --git a/src/main/java/com/example/orders/OrderService.java b/src/main/java/com/example/orders/OrderService.java
  --- a/src/main/java/com/example/orders/OrderService.java
  +++ b/src/main/java/com/example/orders/OrderService.java
  @@ -12,4 +12,14 @@
       public List<Order> history(Long customerId) {
           return orders.findByCustomerId(customerId);
       }
  +
  +    public void cancel(Long orderId, Long customerId) {
  +        Order order = orders.findById(orderId).orElseThrow(() -> new OrderNotFoundException(orderId));
  +        if (order.customerId() != customerId) {
  +            throw new OrderNotFoundException(orderId);
  +        }
  +        if (!orders.changeStatus(orderId, Order.Status.PLACED, Order.Status.CANCELLED)) {
  +            throw new IllegalStateException("Order " + orderId + " can no longer be cancelled");
  +        }
  +    }
   }
files:
  src/main/java/com/example/orders/Order.java: |
    package com.example.orders;

    public record Order(Long id, Long customerId, Status status) {
        public enum Status { PLACED, SHIPPED, CANCELLED }
    }
  src/main/java/com/example/orders/OrderService.java: |
    package com.example.orders;

    import java.util.List;

    public class OrderService {
        private final OrderRepository orders;

        public OrderService(OrderRepository orders) {
            this.orders = orders;
        }

        public List<Order> history(Long customerId) {
            return orders.findByCustomerId(customerId);
        }
    }
