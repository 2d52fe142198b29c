# Up to 3.13 a classic queue can be mirrored, and then outlives one node's power cut or lost disk.
# With --max-faults 2, a mirror that has come back empty takes over, and messages are lost.
broker: {version: "3.13", nodes: 2}
queues:
  payments: {durable: true, ha-mode: all}
producers:
  till: {keys: [payments], persistent: true, confirm: single}
consumers:
  clearing: {queue: payments, ack: manual, prefetch: 1}
check:
  faults: [power-loss, node-loss]
  max-faults: 1
