# The RabbitMQ Java client, with its defaults. Change each line to what your code does.
queues:
  work:
    # queueDeclare makes you choose. With no arguments it also is exclusive and auto-delete.
    durable: false
producers:
  sender:
    keys: [work]
    persistent: false  # true with MessageProperties.PERSISTENT_BASIC or delivery mode 2
    mandatory: false  # true with the flag of basicPublish and a ReturnListener that acts
    confirm: none  # after confirmSelect: single or batch with waitForConfirms, async with a listener
consumers:
  worker:
    queue: work
    ack: manual  # the short form of basicConsume; auto with autoAck=true
    prefetch: 0  # no limit until basicQos
    handler: [process, ack]
    on-failure: [close]  # an exception that escapes the consumer closes its channel
    stale-acks: drop  # after recovery the client drops acks for the old channel
check:
  guarantees: [no-silent-loss]
  faults: all
