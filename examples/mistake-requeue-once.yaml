# "Requeue once, then reject" trusts the redelivered flag, which a crash sets too. So one crash and
# one passing error discard a good message. A dead-letter exchange would keep it.
queues:
  events: {durable: true}
producers:
  tracker: {keys: [events], persistent: true, confirm: single}
consumers:
  indexer:
    queue: events
    ack: manual
    prefetch: 1
    on-failure: [requeue]
    on-redelivered-failure: [reject]
check:
  faults: [consumer-crash, handler-error]
