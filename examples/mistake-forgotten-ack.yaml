# The consumer uses manual acks and never sends one. Nothing is lost, but its deliveries stay
# unacked, and all come again with its next connection. The fix is handler: [process, ack].
queues:
  reports: {durable: true}
producers:
  portal: {keys: [reports], persistent: true, confirm: single}
consumers:
  renderer: {queue: reports, ack: manual, prefetch: 10, handler: [process]}
check:
  guarantees: [progress]
  faults: []
