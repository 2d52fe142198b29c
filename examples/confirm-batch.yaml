# Send a batch, then wait for all of its confirms. One failure sends the whole batch again, so
# nothing is lost but some messages come twice: try --guarantees no-duplicates.
queues:
  readings: {durable: true}
producers:
  sensor: {keys: [readings], confirm: batch, window: 2, retries: forever, persistent: true}
consumers:
  recorder: {queue: readings, ack: manual, prefetch: 1}
check:
  guarantees: [no-silent-loss, at-least-once]
  faults: [network-drop, broker-nack]
  max-faults: 1
