# A quorum queue confirms once a majority of its nodes has synced the message to disk, so it
# outlives power cuts and a lost node. Compare with --set queues.payments.type=classic.
broker: {nodes: 3}
queues:
  payments: {type: quorum, durable: true}
producers:
  till: {keys: [payments], persistent: true, confirm: single}
consumers:
  clearing: {queue: payments, ack: manual, prefetch: 1}
check:
  faults: [broker-crash, power-loss, node-loss]
