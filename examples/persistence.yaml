# To survive a restart the queue must be durable and the message persistent. Without confirms the
# producer cannot know whether the broker has written it yet. Take any of the three away.
queues:
  invoices: {durable: true}
producers:
  billing: {keys: [invoices], persistent: true, confirm: single}
consumers:
  printer: {queue: invoices, ack: manual, prefetch: 1}
check:
  faults: [broker-crash]
