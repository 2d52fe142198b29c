# The producer names an exchange that does not exist. The broker returns nothing, even with
# mandatory: it closes the channel. Only a producer that waits for confirms learns what was lost.
exchanges:
  orders: {type: fanout, durable: true}
queues:
  billing:
    durable: true
    bindings: [{exchange: orders}]
producers:
  checkout: {exchange: ordres, expects: [billing], persistent: true, mandatory: true}
consumers:
  biller: {queue: billing, ack: manual, prefetch: 1}
check:
  faults: []
