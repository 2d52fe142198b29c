# Celery, with its defaults. Change each line to what your settings say.
exchanges:
  celery: {type: direct, durable: true}
queues:
  celery:
    durable: true
    bindings: [{exchange: celery, key: celery}]
producers:
  sender:
    exchange: celery
    keys: [celery]
    persistent: true
    mandatory: false
    confirm: none  # single with the transport option confirm_publish
consumers:
  worker:
    queue: celery
    ack: manual
    prefetch: 4  # for each process of the pool
    handler: [ack, process]  # the ack comes first; [process, ack] with task_acks_late
    on-failure: []  # with task_acks_late write [ack]: a task that raises is still acked
check:
  guarantees: [no-silent-loss]
  faults: all
