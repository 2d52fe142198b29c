# The consumer does its work and closes its channel before it acks, as a script does that exits too
# early. The broker delivers the message again, and the work is done twice.
queues:
  mail: {durable: true}
producers:
  shop: {keys: [mail], persistent: true, confirm: single}
consumers:
  mailer: {queue: mail, ack: manual, prefetch: 1, handler: [process, close]}
check:
  guarantees: [no-duplicates]
  faults: []
