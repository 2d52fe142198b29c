# Resends and redeliveries bring duplicates. The consumer records each message's id in the same
# transaction as its effect, so each takes effect exactly once. Two steps are not enough: try
# --set consumers.cashier.deduplicate=mark-last, or mark-first.
queues:
  charges: {durable: true}
producers:
  shop: {keys: [charges], persistent: true, confirm: single, retries: forever}
consumers:
  cashier: {queue: charges, ack: manual, prefetch: 1, deduplicate: atomic}
check:
  guarantees: [at-least-once, no-duplicates]
  faults: [network-drop, consumer-crash]
