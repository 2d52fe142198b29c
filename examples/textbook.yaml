# The five usual protections: confirms, mandatory, persistent messages, a durable queue and manual
# acks. Together they hold under these four faults. Switch any one off to see what it is for:
#
#   ackcheck check examples/textbook.yaml --set producers.checkout.mandatory=false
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
