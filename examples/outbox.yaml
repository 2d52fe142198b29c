# The producer stores each message with its own data, and removes it once it is confirmed. After a
# crash it sends what is left. Compare with --set producers.shop.outbox=false.
queues:
  shipments: {durable: true}
producers:
  shop: {keys: [shipments], persistent: true, confirm: single, retries: forever, outbox: true}
consumers:
  warehouse: {queue: shipments, ack: manual, prefetch: 1}
check:
  guarantees: [no-silent-loss, at-least-once]
  faults: [producer-crash, network-drop]
