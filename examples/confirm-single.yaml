# Wait for each confirm, and send again until it comes. It is the simplest way to confirm, and the
# slowest. Nothing is lost, but a confirm that goes missing brings a duplicate.
queues:
  readings: {durable: true}
producers:
  sensor: {keys: [readings], confirm: single, retries: forever, persistent: true}
consumers:
  recorder: {queue: readings, ack: manual, prefetch: 1}
check:
  guarantees: [no-silent-loss, at-least-once]
  faults: [network-drop, broker-nack, confirm-timeout]
  max-faults: 1
