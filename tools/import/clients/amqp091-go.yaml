# amqp091-go, with Go's zero values where it makes you choose. Change each line to what your code
# does.
queues:
  work:
    durable: false  # an argument of QueueDeclare
producers:
  sender:
    keys: [work]
    persistent: false  # true with DeliveryMode: amqp.Persistent
    mandatory: false  # true with the argument of Publish and a reader of NotifyReturn
    confirm: none  # after Confirm: single if you wait for each, async with NotifyPublish
consumers:
  worker:
    queue: work
    ack: manual  # auto if the autoAck argument of Consume is true
    prefetch: 0  # no limit until Qos
    handler: [process, ack]
    on-failure: []  # the library does nothing on an error; [requeue] or [reject] if you call Nack
check:
  guarantees: [no-silent-loss]
  faults: all
