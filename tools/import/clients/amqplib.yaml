# amqplib for Node.js, with its defaults. Change each line to what your code does.
queues:
  work:
    durable: true  # assertQueue's default
producers:
  sender:
    keys: [work]
    persistent: false  # true with {persistent: true}
    # true with {mandatory: true} and a listener for "return": the confirm reports success anyway
    mandatory: false
    confirm: none  # async with createConfirmChannel and a callback that acts
consumers:
  worker:
    queue: work
    ack: manual  # auto with {noAck: true}
    prefetch: 0  # no limit until channel.prefetch
    concurrency: 1  # an async callback is not awaited: write 2, since deliveries then overlap
    handler: [process, ack]
    on-failure: []  # nothing settles the delivery after a throw; [requeue] if you call nack
check:
  guarantees: [no-silent-loss]
  faults: all
