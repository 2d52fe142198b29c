# One producer, one queue and one consumer, with every protection on. The other queues are there to
# be dead-lettered to: `park` keeps what it gets, and `wait` sends it back to `q`.
exchanges:
  x: {type: topic, durable: true}
  dead: {type: fanout, durable: true}
  retry: {type: fanout, durable: true}
queues:
  q: {durable: true, bindings: [{exchange: x, key: k}]}
  park: {durable: true, bindings: [{exchange: dead}]}
  wait:
    durable: true
    bindings: [{exchange: retry}]
    message-ttl: 1000
    dead-letter-exchange: x
producers:
  p: {exchange: x, keys: [k], confirm: async, mandatory: true, persistent: true}
consumers:
  c: {queue: q, ack: manual}
