# The RabbitMQ transport of NestJS, with its defaults. Change each line to what your options say.
queues:
  work:
    durable: true  # unless queueOptions says otherwise
producers:
  sender:
    keys: [work]
    persistent: false  # true with the option persistent: true
    mandatory: false
    confirm: single  # as long as the code awaits what emit returns
consumers:
  worker:
    queue: work
    ack: auto  # with noAck: false write manual, and handler: [process, ack] if the code acks
    prefetch: 0
    handler: [process]
    stale-acks: send  # the connection wrapper puts an ack on whichever channel is current
check:
  guarantees: [no-silent-loss]
  faults: all
