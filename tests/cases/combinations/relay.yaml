# Consumer `c` passes each message from `q` on to `r`, where `d` processes it.
exchanges:
  x: {type: topic, durable: true}
  y: {type: topic, durable: true}
  dead: {type: fanout, durable: true}
queues:
  q: {durable: true, bindings: [{exchange: x, key: k}]}
  r: {durable: true, bindings: [{exchange: y, key: k}]}
  park: {durable: true, bindings: [{exchange: dead}]}
producers:
  p: {exchange: x, keys: [k], confirm: single, mandatory: true, persistent: true}
consumers:
  c:
    queue: q
    ack: manual
    prefetch: 1
    handler:
      - publish: {exchange: y, confirm: single, mandatory: true, persistent: true}
      - ack
    on-failure: [requeue]
  d: {queue: r, ack: manual, prefetch: 1, on-failure: [requeue]}
