# A commit tells the producer that the broker has the messages. If the connection dies first, the
# producer knows that they may be missing. With confirm: none they are lost unnoticed.
queues:
  ledger: {durable: true}
producers:
  till: {keys: [ledger], confirm: transaction, window: 2, persistent: true}
consumers:
  bookkeeper: {queue: ledger, ack: manual, prefetch: 1}
check:
  faults: [network-drop, broker-crash]
