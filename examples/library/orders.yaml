exchanges:
  orders: {type: topic, durable: true}
queues:
  billing:
    durable: true
    bindings: [{exchange: orders, key: order.*}]
producers:
  checkout:
    exchange: orders
    keys: [order.created]
    confirm: async
    mandatory: true
    persistent: true
consumers:
  biller: {queue: billing, ack: manual, prefetch: 10}
check:
  faults: [broker-crash, network-drop, unroutable-key, consumer-crash]
