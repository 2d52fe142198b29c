# Wait for each confirm, and send again until it comes. It is the slowest way to confirm, and
# a resend can never be overtaken by a later message.
queues:
  readings: {durable: true}
producers:
  sensor: {keys: [readings], confirm: single, retries: forever, persistent: true}
consumers:
  recorder: {queue: readings, ack: manual, prefetch: 1}
check:
  guarantees: [no-silent-loss, at-least-once, in-order]
  faults: [network-drop, broker-nack, confirm-timeout]
  max-faults: 1
