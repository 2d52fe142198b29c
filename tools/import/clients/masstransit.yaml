# MassTransit, with its defaults. Change each line to what your configuration says.
exchanges:
  work: {type: fanout, durable: true}
  work_error: {type: fanout, durable: true}
queues:
  work:
    durable: true
    bindings: [{exchange: work}]
  work_error:
    durable: true
    bindings: [{exchange: work_error}]
producers:
  sender:
    exchange: work
    persistent: true
    mandatory: false  # true if the send context sets Mandatory
    confirm: single  # as long as the code awaits Publish or Send
consumers:
  worker:
    queue: work
    ack: manual
    prefetch: 16  # or twice the number of processors, if that is more
    concurrency: 2  # deliveries overlap, up to the prefetch; two at once show the races
    handler: [process, ack]
    on-failure:  # a message that faults is moved to the error queue
      - publish: {exchange: work_error, persistent: true, confirm: single}
      - ack
    requeue-method: basic.nack
check:
  guarantees: [no-silent-loss]
  faults: all
