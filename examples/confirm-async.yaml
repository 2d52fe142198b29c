# Keep sending while confirms come in. The producer must keep a record of what is outstanding, and
# act on it when the channel closes: try --set 'producers.sensor.ignores=[disconnect]'.
queues:
  readings: {durable: true}
producers:
  sensor: {keys: [readings], confirm: async, window: 100, retries: forever, persistent: true}
consumers:
  recorder: {queue: readings, ack: manual, prefetch: 1}
check:
  guarantees: [no-silent-loss, at-least-once]
  faults: [network-drop, broker-nack]
  max-faults: 1
