# Every usual protection is on, but a classic queue confirms before it syncs to disk, and has no
# mirror. A power cut loses confirmed messages. The fix is --set queues.payments.type=quorum.
queues:
  payments: {durable: true}
producers:
  till: {keys: [payments], persistent: true, mandatory: true, confirm: single}
consumers:
  clearing: {queue: payments, ack: manual, prefetch: 1}
check:
  faults: [power-loss]
