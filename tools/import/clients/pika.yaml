# pika's BlockingConnection, with its defaults. Change each line to what your code does.
queues:
  work:
    durable: false  # true with queue_declare(durable=True)
producers:
  sender:
    keys: [work]
    persistent: false  # true with BasicProperties(delivery_mode=2)
    mandatory: false  # true with mandatory=True; with confirms a return then raises
    confirm: none  # single after confirm_delivery()
consumers:
  worker:
    queue: work
    ack: manual  # auto with auto_ack=True
    prefetch: 0  # no limit until basic_qos
    handler: [process, ack]
    on-failure: [crash]  # an exception leaves start_consuming, and no nack is sent
check:
  guarantees: [no-silent-loss]
  faults: all
