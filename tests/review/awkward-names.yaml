exchanges:
  "<img src=x onerror=console.error(1)>": {type: topic, durable: true}
queues:
  "<script>":
    bindings: [{exchange: "<img src=x onerror=console.error(1)>", key: "#"}]
  订单队列.华东:
    durable: true
    bindings: [{exchange: "<img src=x onerror=console.error(1)>", key: "a|b`c"}]
producers:
  "*shop* | &amp;":
    {exchange: "<img src=x onerror=console.error(1)>", keys: ["a|b`c"], confirm: single, persistent: true}
consumers:
  "</svg></pre>": {queue: "<script>", ack: manual}
check: {faults: [broker-crash], max-faults: 1, messages: 1}
