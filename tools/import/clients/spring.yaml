# Spring Boot with Spring AMQP, with its defaults. Change each line to what your code does, or let
# `ackcheck import application.yml` read your settings.
queues:
  work:
    durable: true  # new Queue(name); an AnonymousQueue is exclusive, auto-delete and not durable
producers:
  sender:
    keys: [work]
    persistent: true
    mandatory: false  # true with publisher-returns and a ReturnsCallback that acts
    confirm: none  # async with publisher-confirm-type: correlated and a ConfirmCallback that acts
consumers:
  worker:
    queue: work
    ack: manual  # Spring's AUTO and MANUAL; its NONE is auto
    prefetch: 250
    handler: [process, ack]
    on-failure: [requeue]  # [reject] with default-requeue-rejected: false
    requeue-method: basic.nack
check:
  guarantees: [no-silent-loss]
  faults: all
