version: 1
origin: model-written
bugs:
  - at:
      - src/components/CustomerPanel.tsx:10-19
    description: >-
      customerId is missing from the useEffect dependency array, so selecting another ticket keeps showing the
      previous customer's stale orders.
patch: |
  diff --git a/src/components/CustomerPanel.tsx b/src/components/CustomerPanel.tsx
  --- a/src/components/CustomerPanel.tsx
  +++ b/src/components/CustomerPanel.tsx
  @@ -1,9 +1,32 @@
  +import { useEffect, useState } from "react";
  +import { fetchOrders, type Order } from "../api";
  +
   type Props = { customerId: string; name: string };

   export function CustomerPanel({ customerId, name }: Props) {
  +  const [orders, setOrders] = useState<Order[]>([]);
  +  const [failed, setFailed] = useState(false);
  +
  +  useEffect(() => {
  +    let current = true;
  +    fetchOrders(customerId).then(
  +      (found) => current && setOrders(found),
  +      () => current && setFailed(true),
  +    );
  +    return () => {
  +      current = false;
  +    };
  +  }, []);
  +
     return (
       <aside>
         <a href={`/customers/${customerId}`}>{name}</a>
  +      {failed && <p role="alert">The orders could not be loaded.</p>}
  +      <ul>
  +        {orders.map((order) => (
  +          <li key={order.id}>{order.summary}</li>
  +        ))}
  +      </ul>
       </aside>
     );
   }
files:
  package.json: |
    { "name": "helpdesk", "dependencies": { "react": "^19.0.0" } }
  src/components/Inbox.tsx: |
    import { useState } from "react";
    import { CustomerPanel } from "./CustomerPanel";
    import { TicketList, type Ticket } from "./TicketList";

    export function Inbox({ tickets }: { tickets: Ticket[] }) {
      const [selected, setSelected] = useState<Ticket>();
      return (
        <main>
          <TicketList tickets={tickets} onSelect={setSelected} />
          {selected && <CustomerPanel customerId={selected.customerId} name={selected.customerName} />}
        </main>
      );
    }
  src/components/CustomerPanel.tsx: |
    type Props = { customerId: string; name: string };

    export function CustomerPanel({ customerId, name }: Props) {
      return (
        <aside>
          <a href={`/customers/${customerId}`}>{name}</a>
        </aside>
      );
    }
