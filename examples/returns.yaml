# The broker confirms a message that matches no queue, and drops it. Only the return that comes
# with mandatory tells the producer: try --set producers.shop.mandatory=false.
exchanges:
  mail: {type: direct, durable: true}
queues:
  receipts:
    durable: true
    bindings: [{exchange: mail, key: receipt}]
producers:
  shop: {exchange: mail, keys: [receipt], confirm: async, mandatory: true}
consumers:
  mailer: {queue: receipts, ack: manual, prefetch: 1}
check:
  faults: [unroutable-key]
