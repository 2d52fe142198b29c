queues:
  jobs: {durable: true, dead-letter-exchange: "", dead-letter-routing-key: jobs.delay}
  jobs.delay:
    durable: true
    message-ttl: 30000
    dead-letter-exchange: ""
    dead-letter-routing-key: jobs
  jobs.parked: {durable: true}
producers:
  scheduler: {keys: [jobs], persistent: true, confirm: single}
consumers:
  worker:
    queue: jobs
    ack: manual
    prefetch: 1
    on-failure: [reject]
    max-attempts: 3
    on-exhausted:
      - publish: {key: jobs.parked, persistent: true, mandatory: true, confirm: single}
      - ack
check:
  guarantees: [no-silent-loss, progress]
  faults: [handler-error, poison-message, consumer-crash]
  max-faults: 1
