# The broker keeps a message until the consumer has processed it and says so. If the consumer dies,
# the message is delivered again. Compare with --set consumers.resizer.ack=auto.
queues:
  images: {durable: true}
producers:
  uploader: {keys: [images], persistent: true, confirm: single}
consumers:
  resizer: {queue: images, ack: manual, prefetch: 1, handler: [process, ack]}
check:
  guarantees: [no-silent-loss, at-least-once]
  faults: [consumer-crash]
