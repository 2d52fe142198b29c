# The system of rabbit.pml and rabbit.m as a design. Their parameters N W C F K R are messages,
# window, instances, prefetch, max-faults and retries.
exchanges:
  work: {type: direct, durable: true}
queues:
  jobs: {durable: true, bindings: [{exchange: work, key: job}]}
producers:
  app: {exchange: work, keys: [job], confirm: async, window: 2, retries: 1, mandatory: true, persistent: true}
consumers:
  worker: {queue: jobs, ack: manual, prefetch: 1, instances: 2}
check:
  faults: [broker-crash, network-drop, unroutable-key, consumer-crash]
  max-faults: 1
  messages: 4
