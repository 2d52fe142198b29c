# No confirms, no persistence and auto-ack, for speed. Afterwards the two ends compare their
# records, and what is missing is sent again. Compare with --set producers.meter.reconcile=false.
queues:
  usage: {durable: true}
producers:
  meter: {keys: [usage], reconcile: true, retries: forever}
consumers:
  rating: {queue: usage, ack: auto}
check:
  guarantees: [no-silent-loss, at-least-once]
  faults: [broker-crash, network-drop, consumer-crash]
  max-faults: 1
